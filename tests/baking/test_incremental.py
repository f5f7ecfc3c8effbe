"""After any series of changes, a bake that plans only what they reach ends as one from nothing does."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from farshore.baking import runner
from farshore.baking.baker import bake
from farshore.baking.runner import WorkerOptions
from farshore.common.errors import FarshoreError
from farshore.editing import regions
from farshore.importing.cutting import cells_source
from farshore.importing.importer import import_sources
from farshore.importing.source import GRID, Contents, ImportOptions, Source, SourceRegion
from farshore.world.cells import CELL, Block
from farshore.world.snapshot import Snapshot
from farshore.world.world import World

ONE_PROCESS = WorkerOptions(processes=1)
REACH = 2  # cells; a shadow's true reach would leave no cell of a small world out of it

places = st.tuples(st.integers(0, 10), st.integers(0, 5))
sizes = st.sampled_from([(1, 1), (1, 1), (2, 1), (1, 3)])
numbers = st.integers(0, 99)
imports = st.tuples(st.just("import"), places, sizes, st.sampled_from([0, 0, -15, 40]), st.sampled_from([20, 20, 33]))
edits = st.tuples(st.sampled_from(["remove", "remove", "separate", "join", "reset", "flood", "lose"]), numbers, numbers)
histories = st.lists(
    st.lists(imports | edits | st.tuples(st.just("dig"), places), min_size=1, max_size=2), min_size=2, max_size=3
)

# One row of cells with a varregion on it, and an island that a single cell can join to it.
FIRST_BLOCKS = [*(Block(col, 1, 1, 1) for col in range(8)), Block(2, 2, 2, 3), Block(9, 1, 1, 1), Block(9, 2, 1, 1)]


def import_blocks(folder, blocks, rise=0, water=20):
    """Import one slope, which meets that of any neighbour with the same rise."""

    def heights_of(block):
        def heights(col, row):
            y, x = np.mgrid[:CELL, :CELL].astype(np.float32) / CELL
            return 25 + rise + 3 * (x + block.col + col) + 2 * (y + block.row + row)

        return heights

    listed = [SourceRegion(f"at {block.col} {block.row}", block) for block in blocks]
    contents = [Contents(heights=heights_of(block), water=water) for block in blocks]
    import_sources(folder, [Source("test", listed, lambda _: contents, GRID)], ImportOptions(replace=True))


def change(world, kind, *details):
    blocks = {name: region.block for name, region in sorted(Snapshot.of(world).regions.items())}
    if kind == "import":
        place, size, rise, water = details
        import_blocks(world.folder, [Block(*place, *size)], rise, water)
        return
    if kind == "dig":  # A bare height file replaces one cell, even of a varregion.
        source = cells_source("pit", Block(0, 0, 1, 1), lambda *_: np.full((CELL, CELL), -30, np.float32))
        import_sources(world.folder, [source], ImportOptions(cell=details[0], replace=True))
        return
    first, second = (list(blocks)[number % len(blocks)] for number in details)
    if kind == "flood":
        import_blocks(world.folder, [blocks[first]], water=45)
    elif kind == "lose":
        world.derived.remove(sorted(world.derived.names())[details[0] % 20 :: 20])
    elif kind == "join":
        regions.join_groups(world, [first, second])
    else:
        edit = {"remove": regions.remove_regions, "separate": regions.separate_regions, "reset": regions.reset_groups}
        edit[kind](world, [first])


def all_that_is_derived(world):
    tables = {table: sorted(world.sql(f"SELECT * FROM {table}"), key=repr) for table in ("baked_cell", "impostor")}
    return tables, world.derived.names(), sorted(world.sql("SELECT * FROM job WHERE length(key) >= 20"))


def baked_from_nothing(folder, copy):
    shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("derived"))
    with World(copy) as world:
        for table in ("job", "impostor", "baked_cell"):
            world.sql(f"DELETE FROM {table}")
        return bake(world, ONE_PROCESS).built, all_that_is_derived(world)


@pytest.fixture(scope="module")
def first_world(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for module in ("baking.cells", "baking.changes", "terrain.horizons"):
            patch.setattr(f"farshore.{module}.HORIZON_REACH", REACH)
        patch.setattr("farshore.baking.cells._MIN_CELLS_TO_DEFER", 15)
        folder = tmp_path_factory.mktemp("first")
        import_blocks(folder, FIRST_BLOCKS)
        with World(folder) as world:
            bake(world, ONE_PROCESS)
        yield folder


@settings(
    max_examples=6,
    derandomize=True,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(histories)
@example([[("import", (8, 1), (1, 1), 40, 20)], [("remove", 7, 0)]])  # The groups merge, and then split elsewhere.
@example([[("import", (2, 2), (2, 3), 40, 20)], [("dig", (2, 4))]])  # The feet of walls three rows away sink.
def test_a_bake_after_any_changes_equals_one_from_nothing(first_world, history):
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(first_world, Path(name, "w"))
        for changes in history:
            with World(folder) as world:
                for details in changes:
                    try:
                        change(world, *details)
                    except FarshoreError as error:
                        assert "would cover a part" in str(error) or "two at the least" in str(error)
                report = bake(world, ONE_PROCESS)
                derived = all_that_is_derived(world)
        assert (report.built + report.reused, derived) == baked_from_nothing(folder, Path(name, "fresh"))


def test_only_what_a_change_reaches_is_planned(first_world, tmp_path, monkeypatch):
    planned = []
    key_of = runner._key_of
    monkeypatch.setattr(runner, "_key_of", lambda job: planned.append(type(job).__name__) or key_of(job))
    folder = shutil.copytree(first_world, tmp_path / "w")
    with World(folder) as world:
        assert bake(world).built == 0
        assert not planned
        import_blocks(folder, [Block(9, 2, 1, 1)], rise=1)
        assert bake(world, ONE_PROCESS).built
    assert planned.count("CellRelief") == 4  # of 16
