"""Changing a world's regions and groups by hand.

Regions that touch are a group. Two numbers on a region overrule that: regions with the same `joined_as` are a group
wherever they lie, and regions with different `separated_as` are not made one by touching.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from farshore.common.errors import FarshoreError
from farshore.world.group_names import groups_named, set_group_name
from farshore.world.snapshot import Snapshot
from farshore.world.world import World


def remove_regions(world: World, names: Sequence[str]) -> list[str]:
    """Remove regions, retired or not, with their additions. Return their names as the world spelled them."""
    if world.properties.wrap:
        raise FarshoreError(f"{world.folder}: a wrapping world must stay a full rectangle. Import a new one instead.")
    with _editing(world) as snapshot:
        exact_names = list(dict.fromkeys(snapshot.find(name, retired_too=True) for name in names))
        for name in exact_names:
            if name in snapshot.retired:
                del snapshot.retired[name]
            else:
                snapshot.lift(name)
    return exact_names


def rename_region(world: World, old: str, new: str) -> None:
    """Rename a region. It remembers its name in its source, so that a later import still finds it."""
    with _editing(world) as snapshot:
        if not new.strip():
            raise FarshoreError(f"{world.folder}: the name {new!r} is empty. Choose another.")
        if new in snapshot.regions or new in snapshot.retired:
            raise FarshoreError(f"{world.folder}: the name {new!r} is taken. Choose another.")
        exact_name = snapshot.find(old)
        region = snapshot.regions.pop(exact_name)
        snapshot.regions[new] = replace(region, source_name=region.source_name or exact_name)


def join_groups(world: World, names: Sequence[str]) -> None:
    """Make these regions' groups one, wherever they lie."""
    with _editing(world) as snapshot:
        exact_names = {snapshot.find(name) for name in names}
        if len(exact_names) < 2:
            raise FarshoreError("Name a region of each group that is to be joined, two at the least.")
        earlier_joins = {snapshot.regions[name].joined_as for name in exact_names} - {None}
        new_join = max(region.joined_as or 0 for _, region in snapshot.every_region()) + 1
        for name, region in snapshot.regions.items():
            if name in exact_names or region.joined_as in earlier_joins:
                snapshot.regions[name] = replace(region, joined_as=new_join)


def separate_regions(world: World, names: Sequence[str]) -> None:
    """Make these regions a group of their own, whatever they touch."""
    with _editing(world) as snapshot:
        highest = max(max(region.joined_as or 0, region.separated_as) for _, region in snapshot.every_region())
        unused = highest + 1
        for name in map(snapshot.find, names):
            snapshot.regions[name] = replace(snapshot.regions[name], joined_as=unused, separated_as=unused)


def reset_groups(world: World, names: Sequence[str]) -> None:
    """Undo every join and separation in these regions' groups."""
    with _editing(world) as snapshot:
        groups = {snapshot.regions[snapshot.find(name)].group for name in names}
        for name, region in snapshot.regions.items():
            if region.group in groups:
                snapshot.regions[name] = replace(region, joined_as=None, separated_as=0)


def name_group(world: World, region: str, name: str) -> None:
    """Name the group that a region is in. An empty name takes its name away."""
    with world.writing():
        snapshot = Snapshot.of(world)
        group = snapshot.regions[snapshot.find(region)].group
        assert group is not None  # Saving a snapshot gives every region a group.
        if groups_named(world, name) - {group}:
            raise FarshoreError(f"Another group is named {name!r}. Choose another name, or `farshore group join` them.")
        set_group_name(world, group, name or None)


@contextmanager
def _editing(world: World) -> Iterator[Snapshot]:
    """Yield a snapshot to change. Unless the block fails, save it, and remove the assets that are left unused."""
    with world.writing():
        before = Snapshot.of(world)
        snapshot = before.copy()
        yield snapshot
        with world.index.atomic():
            snapshot.save(world, before)
        world.sweep()
