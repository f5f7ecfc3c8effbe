"""Estate groups: the regions that touch."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from peewee import chunked

from farshore.world.cells import AROUND, SIDES, Block, Cell
from farshore.world.records import Rules
from farshore.world.schema import GroupTable, RegionTable, RetiredTable
from farshore.world.world import World

SMALLEST_WITH_IMPOSTORS = 5  # cells


def connected(
    owners: Mapping[Cell, int], rules: Rules, fences: Mapping[int, int], bonds: Mapping[int, int | None]
) -> Iterator[list[Cell]]:
    """Sets of cells joined by edges, under OpenSimulator's rules by corners too, and by hand."""
    steps, unseen, bonded = AROUND if rules == "opensim" else SIDES, set(owners), defaultdict(list)
    for cell, region in owners.items():
        if bonds[region] is not None:
            bonded[bonds[region]].append(cell)
    for seed in sorted(owners):
        if seed not in unseen:
            continue
        unseen.remove(seed)
        members = [seed]
        for col, row in members:
            region = owners[col, row]
            near = ((col + dx, row + dy) for dx, dy in steps)
            found = {cell for cell in near if cell in unseen and fences[owners[cell]] == fences[region]}
            found |= unseen.intersection(bonded.pop(bonds[region], ()))
            unseen -= found
            members += sorted(found)
        yield members


def regroup(world: World) -> None:
    """Give every region its group. Where groups meet, the larger keeps its id."""
    regions = world.rows(
        RegionTable.select(
            RegionTable.id, RegionTable.group, RegionTable.col, RegionTable.row, RegionTable.cols, RegionTable.rows
        )
    )
    before = {region: group for region, group, *_ in regions}
    owners = {cell: region for region, _, *block in regions for cell in Block(*block).cells()}
    fences, bonds = (
        dict(world.rows(RegionTable.select(RegionTable.id, column)))
        for column in (RegionTable.separated_as, RegionTable.joined_as)
    )
    names = dict(world.rows(GroupTable.select(GroupTable.id, GroupTable.name)))
    taken: set[int] = set()
    for cells in sorted(connected(owners, world.properties.rules, fences, bonds), key=len, reverse=True):
        votes = Counter(before[owners[cell]] for cell in cells)
        earlier = [group for group, _ in votes.most_common() if group is not None and group not in taken]
        group = earlier[0] if earlier else world.run(GroupTable.insert())
        taken.add(group)
        name = next(filter(None, (names.pop(old, None) for old in earlier)), None)
        world.run(GroupTable.update(cells=len(cells), name=name).where(GroupTable.id == group))
        moved = sorted({owners[cell] for cell in cells if before[owners[cell]] != group})
        for regions in chunked(moved, 500):
            world.run(RegionTable.update(group=group).where(RegionTable.id.in_(regions)))
    emptied = GroupTable.id.not_in(RegionTable.select(RegionTable.group))
    world.run(GroupTable.update(cells=0).where(emptied))
    # A group whose regions are all retired keeps its name, for when they come back.
    waiting = {retired.region.group for (retired,) in world.rows(RetiredTable.select(RetiredTable.content))}
    world.run(GroupTable.update(name=None).where(emptied, GroupTable.id.not_in(list(waiting))))
