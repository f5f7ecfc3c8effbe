"""Changing a world's regions and groups by hand."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from farshore.common.errors import FarshoreError
from farshore.world.schema import GroupTable
from farshore.world.snapshot import Snapshot
from farshore.world.world import World


@contextmanager
def _editing(world: World) -> Iterator[Snapshot]:
    with world.writing():
        before = Snapshot.of(world)
        yield (snapshot := before.copy())
        with world.index.atomic():
            snapshot.save(world, before)
        world.sweep()


def remove_regions(world: World, names: Sequence[str]) -> list[str]:
    """With their landmarks and models. Returns their names."""
    if world.properties.wrap:
        raise FarshoreError(f"{world.folder}: a wrapping world must stay a full rectangle. Import a new one instead.")
    with _editing(world) as snapshot:
        found = list(dict.fromkeys(snapshot.find(name, retired_too=True) for name in names))
        for name in found:
            if name in snapshot.retired:
                del snapshot.retired[name]
            else:
                snapshot.lift(name)
    return found


def rename_region(world: World, old: str, new: str) -> None:
    with _editing(world) as snapshot:
        if new in snapshot.regions or new in snapshot.retired or not new.strip():
            raise FarshoreError(
                f"{world.folder}: the name {new!r} is {'taken' if new.strip() else 'empty'}. Choose another."
            )
        region_row = snapshot.regions.pop(old := snapshot.find(old))
        snapshot.regions[new] = replace(region_row, source_name=region_row.source_name or old)


def join_groups(world: World, names: Sequence[str]) -> None:
    """These regions' groups become one, wherever they lie."""
    with _editing(world) as snapshot:
        if len(found := set(map(snapshot.find, names))) < 2:
            raise FarshoreError("Name a region of each group that is to be joined, two at the least.")
        bonds = {snapshot.regions[name].joined_as for name in found} - {None}
        joined_as = max(region_row.joined_as or 0 for _, region_row in snapshot.every_region()) + 1
        for name, region_row in snapshot.regions.items():
            if name in found or region_row.joined_as in bonds:
                snapshot.regions[name] = replace(region_row, joined_as=joined_as)


def separate_regions(world: World, names: Sequence[str]) -> None:
    """These regions become a group of their own, whatever they touch."""
    with _editing(world) as snapshot:
        separated_as = (
            max(max(region_row.joined_as or 0, region_row.separated_as) for _, region_row in snapshot.every_region())
            + 1
        )
        for name in map(snapshot.find, names):
            snapshot.regions[name] = replace(snapshot.regions[name], joined_as=separated_as, separated_as=separated_as)


def release_regions(world: World, names: Sequence[str]) -> None:
    """Undo what was done by hand to these regions' groups."""
    with _editing(world) as snapshot:
        groups = {snapshot.regions[snapshot.find(name)].group for name in names}
        for name, region_row in snapshot.regions.items():
            if region_row.group in groups:
                snapshot.regions[name] = replace(region_row, joined_as=None, separated_as=0)


def name_group(world: World, region: str, name: str) -> None:
    with world.writing():
        snapshot = Snapshot.of(world)
        group = snapshot.regions[snapshot.find(region)].group
        if world.rows(GroupTable.select().where(GroupTable.name == name, GroupTable.id != group, GroupTable.cells > 0)):
            raise FarshoreError(f"Another group is named {name!r}. Choose another name, or `farshore group join` them.")
        world.run(GroupTable.update(name=name or None).where(GroupTable.id == group))
