"""The method of the overflight, as a table of contents. Each level is made in a module of its own name."""

from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.high import make_high
from farshore.baking.overflight.medium import make_medium
from farshore.baking.overflight.photographs import open_camera
from farshore.baking.overflight.results import CellImpostors
from farshore.baking.overflight.tile import make_tile
from farshore.baking.overflight.visibility import photograph_from_outside


def bake_impostors(cell: BuiltCell) -> CellImpostors:
    """Photograph a built-up cell from outside, and make and store its three impostors from what showed."""
    with open_camera(cell) as camera:
        visibility = photograph_from_outside(cell, camera)
        tile = make_tile(cell, visibility, camera)
    high = make_high(cell, visibility)
    medium = make_medium(cell, visibility)
    return CellImpostors(high, medium, tile)
