from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from game.world.world import World


def opened(name: str) -> "World":
    """A world's folder opens without loading all the readers of other things."""
    from game.world.world import World, is_world

    if is_world(Path(name)):
        return World(Path(name))
    from game.bake.library import open_world

    return open_world(name)


@contextmanager
def then_baked(folder: Path) -> Iterator["World"]:
    """For a command that changes a world. One that had no bake yet is left without."""
    from game.bake.baker import bake_if_stale
    from game.world.world import World

    with World(folder) as world:
        yield world
        if world.properties.bakes:
            bake_if_stale(world)
