"""Estate groups: the regions that touch."""

from collections import Counter
from collections.abc import Iterator, Mapping

from game.world.cells import AROUND, SIDES, Block, Cell
from game.world.records import Rules
from game.world.schema import Estate, Region
from game.world.world import World

SMALLEST_WITH_IMPOSTORS = 5  # cells


def connected(owners: Mapping[Cell, int], rules: Rules) -> Iterator[list[Cell]]:
    """Sets of cells joined by edges, and under OpenSimulator's rules by corners too."""
    steps = AROUND if rules == "opensim" else SIDES
    unseen = set(owners)
    for seed in sorted(owners):
        if seed not in unseen:
            continue
        unseen.remove(seed)
        members = [seed]
        for col, row in members:
            found = [cell for dx, dy in steps if (cell := (col + dx, row + dy)) in unseen]
            unseen.difference_update(found)
            members += found
        yield members


def regroup(world: World) -> None:
    """Give every region its group. Where groups meet, the larger keeps its id."""
    regions = world.rows(Region.select(Region.id, Region.estate, Region.col, Region.row, Region.cols, Region.rows))
    before = {region: estate for region, estate, *_ in regions}
    owners = {cell: region for region, _, *block in regions for cell in Block(*block).cells()}
    taken: set[int] = set()
    for cells in sorted(connected(owners, world.properties.rules), key=len, reverse=True):
        votes = Counter(before[owners[cell]] for cell in cells)
        earlier = [estate for estate, _ in votes.most_common() if estate is not None and estate not in taken]
        estate = earlier[0] if earlier else world.run(Estate.insert())
        taken.add(estate)
        world.run(Estate.update(cells=len(cells)).where(Estate.id == estate))
        moved = sorted({owners[cell] for cell in cells if before[owners[cell]] != estate})
        for start in range(0, len(moved), 500):
            world.run(Region.update(estate=estate).where(Region.id.in_(moved[start : start + 500])))
    world.run(Estate.update(cells=0).where(Estate.id.not_in(Region.select(Region.estate))))
