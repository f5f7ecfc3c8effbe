"""The first stages of a bake alone, for a caller that needs no impostor."""

from farshore.baking.baker import remove_unused
from farshore.baking.cells import CellJobs
from farshore.baking.notes import Notes
from farshore.baking.runner import Runner, WorkerOptions
from farshore.common.allocator import collecting_seldom
from farshore.world.bake_rows import BakedCellRow
from farshore.world.records import Draft
from farshore.world.world import World


def bake_cells_only(world: World) -> list[BakedCellRow]:
    """Return each cell's ground colour, relief and meshed objects, as a whole bake would make them.

    The jobs' results are kept for that bake, and for the next call. No row is written, so the world stays stale.
    """
    with world.writing(), collecting_seldom(), Runner(world, WorkerOptions()) as runner:
        rows = CellJobs(world).bake(runner, Notes(), groups=set(), draft=Draft.NONE).rows
        if not world.properties.bakes:  # No row needs what is left over, and there may never be a whole bake.
            runner.save()
            remove_unused(world, runner, runner.usage())
        return rows
