"""Estate groups: the regions that touch."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from peewee import chunked

from farshore.world.cells import AROUND, SIDES, Block, Cell
from farshore.world.records import Rules
from farshore.world.schema import Estate, Region, Retired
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
    regions = world.rows(Region.select(Region.id, Region.estate, Region.col, Region.row, Region.cols, Region.rows))
    before = {region: estate for region, estate, *_ in regions}
    owners = {cell: region for region, _, *block in regions for cell in Block(*block).cells()}
    fences, bonds = (dict(world.rows(Region.select(Region.id, column))) for column in (Region.fence, Region.bond))
    names = dict(world.rows(Estate.select(Estate.id, Estate.name)))
    taken: set[int] = set()
    for cells in sorted(connected(owners, world.properties.rules, fences, bonds), key=len, reverse=True):
        votes = Counter(before[owners[cell]] for cell in cells)
        earlier = [estate for estate, _ in votes.most_common() if estate is not None and estate not in taken]
        estate = earlier[0] if earlier else world.run(Estate.insert())
        taken.add(estate)
        name = next(filter(None, (names.pop(old, None) for old in earlier)), None)
        world.run(Estate.update(cells=len(cells), name=name).where(Estate.id == estate))
        moved = sorted({owners[cell] for cell in cells if before[owners[cell]] != estate})
        for regions in chunked(moved, 500):
            world.run(Region.update(estate=estate).where(Region.id.in_(regions)))
    emptied = Estate.id.not_in(Region.select(Region.estate))
    world.run(Estate.update(cells=0).where(emptied))
    # A group whose regions are all retired keeps its name, for when they come back.
    waiting = {retired.region.estate for (retired,) in world.rows(Retired.select(Retired.content))}
    world.run(Estate.update(name=None).where(emptied, Estate.id.not_in(list(waiting))))
