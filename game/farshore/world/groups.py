"""Working out which regions form a group."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from peewee import chunked

from farshore.world.cells import AROUND, SIDES, Block, Cell
from farshore.world.records import Rules
from farshore.world.schema import MAX_VARIABLES, GroupTable, RegionTable, RetiredTable
from farshore.world.world import World

SMALLEST_WITH_IMPOSTORS = 5  # cells; ring 0 draws up to four in full


class _Member(NamedTuple):
    """What decides the group of one region."""

    id: int
    group: int | None  # the one that it has had until now
    joined_as: int | None
    separated_as: int


def regroup(world: World) -> None:
    """Give every region its group. Where groups meet, the larger keeps its id."""
    owners = _owners(world)
    names = dict(world.rows(GroupTable.select(GroupTable.id, GroupTable.name)))
    taken: set[int] = set()
    for cells in sorted(_connected(owners, world.properties.rules), key=len, reverse=True):
        members = [owners[cell] for cell in cells]
        former_groups = _former_groups(members, taken)
        group = former_groups[0] if former_groups else world.run(GroupTable.insert())
        taken.add(group)
        name = _take_name(names, former_groups)
        world.run(GroupTable.update(cells=len(cells), name=name).where(GroupTable.id == group))
        newcomers = sorted({member.id for member in members if member.group != group})
        for ids in chunked(newcomers, MAX_VARIABLES):
            world.run(RegionTable.update(group=group).where(RegionTable.id.in_(ids)))
    _clear_empty_groups(world)


def _owners(world: World) -> dict[Cell, _Member]:
    """Return the region of every cell."""
    columns = [getattr(RegionTable, name) for name in (*Block._fields, *_Member._fields)]
    owners: dict[Cell, _Member] = {}
    for col, row, cols, rows, *values in world.rows(RegionTable.select(*columns)):
        owners |= dict.fromkeys(Block(col, row, cols, rows).cells(), _Member(*values))
    return owners


def _connected(owners: dict[Cell, _Member], rules: Rules) -> Iterator[list[Cell]]:
    """Yield each set of cells that are joined: by edges, under OpenSimulator's rules by corners, or by the user."""
    offsets = AROUND if rules == "opensim" else SIDES
    joined_by_user: dict[int, list[Cell]] = defaultdict(list)
    for cell, region in owners.items():
        if region.joined_as is not None:
            joined_by_user[region.joined_as].append(cell)

    unseen = set(owners)
    for first in sorted(owners):
        if first not in unseen:
            continue
        unseen.remove(first)
        cells = [first]
        for col, row in cells:  # The list grows as it is walked.
            region = owners[col, row]
            neighbours = unseen.intersection((col + east, row + north) for east, north in offsets)
            found = {cell for cell in neighbours if owners[cell].separated_as == region.separated_as}
            if region.joined_as is not None:
                found |= unseen.intersection(joined_by_user.pop(region.joined_as, ()))
            unseen -= found
            cells += sorted(found)
        yield cells


def _former_groups(members: Sequence[_Member], taken: set[int]) -> list[int]:
    """Return the groups that these regions came from and that are still free, the commonest first."""
    counts = Counter(member.group for member in members)
    return [group for group, _ in counts.most_common() if group is not None and group not in taken]


def _take_name(names: dict[int, str | None], groups: Sequence[int]) -> str | None:
    """Return the first name that any of these groups has, and remove it from `names`."""
    for group in groups:
        name = names.pop(group, None)
        if name:
            return name
    return None


def _clear_empty_groups(world: World) -> None:
    is_empty = GroupTable.id.not_in(RegionTable.select(RegionTable.group))
    world.run(GroupTable.update(cells=0).where(is_empty))
    # A group whose regions are all retired keeps its name, for when they come back.
    waiting = {retired.region.group for (retired,) in world.rows(RetiredTable.select(RetiredTable.content))}
    world.run(GroupTable.update(name=None).where(is_empty, GroupTable.id.not_in(list(waiting))))
