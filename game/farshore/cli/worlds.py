"""How commands open the world that the user names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from farshore.api.cache import refuse_cached
from farshore.common.errors import FarshoreError

if TYPE_CHECKING:
    from farshore.world.world import World


def opened(name: str) -> "World":
    """A world's folder opens without loading all the readers of other things."""
    from farshore.world.world import World, is_world

    if is_world(Path(name)):
        return World(Path(name))
    from farshore.api.opening import open_world

    return open_world(name)


def opened_to_change(folder: Path) -> "World":
    """Open a world that is to keep something of the user's. No demo, source or cached world can do that."""
    from farshore.world.world import World, is_world

    refuse_cached(folder)
    if not is_world(folder):
        raise FarshoreError(
            f"{folder}: not a world's folder, and a demo or a source file cannot be changed. "
            "Make a world with `farshore import SOURCE -o WORLD`, and name that."
        )
    return World(folder)


@contextmanager
def then_baked(folder: Path) -> Iterator["World"]:
    """For a command that changes a world. One that had no bake yet is left without."""
    from farshore.baking.baker import bake_if_stale

    with opened_to_change(folder) as world:
        yield world
        if world.properties.bakes:
            bake_if_stale(world)
