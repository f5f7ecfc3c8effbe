"""Whether a world needs a bake, and the one policy for running it when it does."""

import logging
from enum import Enum, auto

from farshore.baking.baker import bake
from farshore.baking.runner import WorkerOptions
from farshore.baking.versions import bake_version
from farshore.world.export_queries import has_deferred_meshes
from farshore.world.records import Draft
from farshore.world.small_groups import has_small_group
from farshore.world.world import UnwritableError, World

log = logging.getLogger(__name__)


class BakeNeed(Enum):
    """What a caller of `ensure_baked` needs of a world's bake."""

    CURRENT = auto()  # It is up to date, or else there is an error.
    CURRENT_IF_WRITABLE = auto()  # It is up to date, but the last bake will do if the world cannot be written now.
    CURRENT_IF_BAKED_BEFORE = auto()  # It is up to date, but a world that was never baked stays so.
    CURRENT_WITH_SMALL_GROUPS = auto()  # It is up to date, and has impostors even for groups of a few cells.
    EVERY_IMPOSTOR = auto()  # The same for every group, but deferred meshes may stay so.
    OPENING_VIEW = auto()  # Any bake will do. A first one is a draft, and may leave the world stale.
    WHOLE_GROUND = auto()  # Any bake will do but a coarse draft, which gets all its ground.


def is_stale(world: World) -> bool:
    """Return whether the world's sources, or the version of any kind of job, have changed since its last bake."""
    return world.properties.baked != bake_version()


def has_every_impostor(world: World) -> bool:
    """Return whether the world meets the need EVERY_IMPOSTOR as it is."""
    return not is_stale(world) and not _lacks_small_groups(world, None)


def ensure_baked(
    world: World,
    need: BakeNeed = BakeNeed.CURRENT,
    *,
    group: int | None = None,
    worker_options: WorkerOptions | None = None,
) -> None:
    """Bake the world, unless its last bake already meets the caller's need.

    - A command that makes a world, or that must not read old results, needs CURRENT.
    - One that only shows a world needs CURRENT_IF_WRITABLE. It logs a warning when it settles for the last bake.
    - One that has edited a world needs CURRENT_IF_BAKED_BEFORE.
    - An export needs CURRENT_WITH_SMALL_GROUPS. It passes the id of its `group`, or None for the whole world. The
      whole world's deferred meshes are then baked too, if it can be written.
    - A site needs EVERY_IMPOSTOR. It makes only one grade of each deferred mesh, which is quicker than a bake.
    - The game needs OPENING_VIEW before it flies. If the world then `is_stale`, it asks for WHOLE_GROUND and then
      for CURRENT in the background, with `worker_options` that leave it some cores.
    """
    was_baked = world.properties.bakes > 0
    if need is BakeNeed.OPENING_VIEW:
        if not was_baked:
            bake(world, worker_options, draft=Draft.COARSE)
        return
    if need is BakeNeed.WHOLE_GROUND:
        if not was_baked or world.properties.draft is Draft.COARSE:
            bake(world, worker_options, draft=Draft.NO_OVERFLIGHTS)
        return
    if need is BakeNeed.CURRENT_IF_BAKED_BEFORE and not was_baked:
        return
    needs_small_groups = need in (BakeNeed.CURRENT_WITH_SMALL_GROUPS, BakeNeed.EVERY_IMPOSTOR)
    adds_small_groups = needs_small_groups and _lacks_small_groups(world, group)
    all_meshes = need is BakeNeed.CURRENT_WITH_SMALL_GROUPS and group is None
    will_do = not adds_small_groups and not is_stale(world)
    if will_do and not (all_meshes and has_deferred_meshes(world)):
        return
    try:
        bake(world, worker_options, small_groups=adds_small_groups, all_meshes=all_meshes)
    except UnwritableError as error:
        if will_do:
            return
        if need is not BakeNeed.CURRENT_IF_WRITABLE or not was_baked:
            raise
        log.warning("%s Showing it as it was last baked.", error)


def _lacks_small_groups(world: World, group: int | None) -> bool:
    return not world.properties.bakes_small and has_small_group(world, group)
