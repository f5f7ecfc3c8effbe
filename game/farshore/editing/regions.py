"""Changing a world's regions and groups by hand."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from farshore.common.errors import FarshoreError
from farshore.world.schema import Estate
from farshore.world.snapshot import Ledger
from farshore.world.world import World


@contextmanager
def _editing(world: World) -> Iterator[Ledger]:
    with world.writing():
        before = Ledger.of(world)
        yield (ledger := before.copy())
        with world.index.atomic():
            ledger.save(world, before)
        world.sweep()


def remove_regions(world: World, names: Sequence[str]) -> list[str]:
    """With their landmarks and models. Returns their names."""
    if world.properties.wrap:
        raise FarshoreError(f"{world.folder}: a wrapping world must stay a full rectangle. Import a new one instead.")
    with _editing(world) as ledger:
        found = list(dict.fromkeys(ledger.find(name, retired_too=True) for name in names))
        for name in found:
            if name in ledger.retired:
                del ledger.retired[name]
            else:
                ledger.lift(name)
    return found


def rename_region(world: World, old: str, new: str) -> None:
    with _editing(world) as ledger:
        if new in ledger.regions or new in ledger.retired or not new.strip():
            raise FarshoreError(
                f"{world.folder}: the name {new!r} is {'taken' if new.strip() else 'empty'}. Choose another."
            )
        deed = ledger.regions.pop(old := ledger.find(old))
        ledger.regions[new] = replace(deed, first_name=deed.first_name or old)


def join_groups(world: World, names: Sequence[str]) -> None:
    """These regions' groups become one, wherever they lie."""
    with _editing(world) as ledger:
        if len(found := set(map(ledger.find, names))) < 2:
            raise FarshoreError("Name a region of each group that is to be joined, two at the least.")
        bonds = {ledger.regions[name].bond for name in found} - {None}
        bond = max(deed.bond or 0 for _, deed in ledger.every_region()) + 1
        for name, deed in ledger.regions.items():
            if name in found or deed.bond in bonds:
                ledger.regions[name] = replace(deed, bond=bond)


def separate_regions(world: World, names: Sequence[str]) -> None:
    """These regions become a group of their own, whatever they touch."""
    with _editing(world) as ledger:
        fence = max(max(deed.bond or 0, deed.fence) for _, deed in ledger.every_region()) + 1
        for name in map(ledger.find, names):
            ledger.regions[name] = replace(ledger.regions[name], bond=fence, fence=fence)


def release_regions(world: World, names: Sequence[str]) -> None:
    """Undo what was done by hand to these regions' groups."""
    with _editing(world) as ledger:
        groups = {ledger.regions[ledger.find(name)].estate for name in names}
        for name, deed in ledger.regions.items():
            if deed.estate in groups:
                ledger.regions[name] = replace(deed, bond=None, fence=0)


def name_group(world: World, region: str, name: str) -> None:
    with world.writing():
        ledger = Ledger.of(world)
        group = ledger.regions[ledger.find(region)].estate
        if world.rows(Estate.select().where(Estate.name == name, Estate.id != group, Estate.cells > 0)):
            raise FarshoreError(f"Another group is named {name!r}. Choose another name, or `farshore group join` them.")
        world.run(Estate.update(name=name or None).where(Estate.id == group))
