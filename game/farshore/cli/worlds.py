"""How commands open the world that the user names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import farshore
from farshore.api.cache import refuse_cached
from farshore.common.errors import FarshoreError

if TYPE_CHECKING:
    from farshore.world.world import World


def opened_to_change(folder: Path) -> "World":
    """Open a world that is to keep something of the user's. No demo, source or cached world can do that."""
    from farshore.world.world import is_world

    refuse_cached(folder)
    if not is_world(folder):
        raise FarshoreError(
            f"{folder}: not a world's folder, and a demo or a source file cannot be changed. "
            "Make a world with `farshore import SOURCE -o WORLD`, and name that."
        )
    return farshore.open_world(folder)


@contextmanager
def changed_then_baked(folder: Path) -> Iterator["World"]:
    """Open a world to change it, and bring its bake up to date afterwards. One that was never baked stays so."""
    from farshore.baking.staleness import BakeNeed, ensure_baked

    with opened_to_change(folder) as world:
        yield world
        ensure_baked(world, BakeNeed.CURRENT_IF_BAKED_BEFORE)
