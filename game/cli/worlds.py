from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from game.world.world import World


@contextmanager
def then_baked(folder: Path) -> Iterator["World"]:
    """For a command that changes a world. One that had no bake yet is left without."""
    from game.bake.baker import bake_if_stale
    from game.world.world import World

    with World(folder) as world:
        yield world
        if world.properties.bakes:
            bake_if_stale(world)
