"""The textures that come with Farshore, by the UUIDs under which prims name them."""

import uuid

from farshore.geometry.materials import PLYWOOD, TRANSPARENT, WHITE
from farshore.geometry.plants import LEAVES


def stock_uuid(name: str) -> str:
    """The UUID of a texture of ours."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"farshore {name}"))


LIT_FACADES = ("house", "office", "glass")  # their alpha marks the windows that shine

_OURS = (*LIT_FACADES, "roof", "road", "cobbles", "runway", "planks")

# By their names in models/. Every grid has the first three, so archives leave them out.
STOCK = {PLYWOOD: "plywood", WHITE: "white", TRANSPARENT: "white", LEAVES: "leaves"} | {stock_uuid(n): n for n in _OURS}
