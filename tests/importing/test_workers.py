"""Archives that are read by several processes give what one process gives."""

import os
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import farshore as library
from farshore.common.errors import FarshoreError
from farshore.importing import reading_ahead
from farshore.importing.importer import import_sources
from farshore.importing.source import ImportOptions, Source, SourceRegion, TwoStepOpening
from farshore.world.cells import Block
from farshore.world.snapshot import Snapshot
from farshore.world.world import World
from tests.support.archives import block, jpeg2000, new_uuid, write_oar
from tests.support.files import contents


@pytest.fixture(autouse=True)
def pools(monkeypatch):
    """Let even tiny archives go to workers, and give the size of each pool that is started."""
    sizes = []
    start = reading_ahead.worker_pool
    monkeypatch.setattr(reading_ahead, "_MIN_BYTES_FOR_A_POOL", 0)
    monkeypatch.setattr(reading_ahead, "worker_pool", lambda size: sizes.append(size) or start(size))
    return sizes


def write_backup(path, name, shade, **settings):
    """Write a region with a texture of its own, a broken one, and one whose content differs in each region."""
    noise = np.random.default_rng(shade).integers(0, 255, (200, 200, 3))
    assets = {
        new_uuid(shade): jpeg2000(np.full((8, 8, 3), shade)),
        new_uuid(1): b"no picture",
        new_uuid(2): jpeg2000(noise),
    }
    objects = [block((9, 9, 40), (1, 1, 1), texture=uuid) for uuid in [*assets, new_uuid(3)]]
    return write_oar(path, name, assets=assets, objects=objects, **settings)


def cut_short(path):
    Path(path).write_bytes(Path(path).read_bytes()[:-2000])


def test_the_world_and_the_summary_are_the_same_with_any_number_of_jobs(farshore, pools):
    for shade, name in enumerate(["Ash", "Birch", "Cedar"], 10):
        write_backup(f"grid/{name}.oar", name, shade, saved=2000)
    write_backup("grid/old/Birch.oar", "Birch", 20, saved=1000)
    cut_short("grid/Birch.oar")

    results = []
    for jobs in (1, 3):
        outcome = farshore("import", "grid", "-o", "w", "--no-bake", "--jobs", jobs)
        with World(Path("w")) as world:
            results.append((outcome.out, Snapshot.of(world), world.grid_assets(), contents("w/assets/source")))
        shutil.rmtree("w")
    assert pools == [3]
    assert results[0] == results[1]
    assert all(words in outcome.out for words in ("Went back to", "1 broken", "1 missing", "the first copy stays"))


@pytest.mark.parametrize("extra", [[], ["--dry-run"]])
def test_a_failure_takes_back_what_the_workers_wrote(farshore, pools, extra):
    farshore("import", write_backup("first.oar", "First", 9), "-o", "w", "--no-bake")
    before = contents("w/assets")
    paths = [write_backup(f"{name}.oar", name, shade) for shade, name in enumerate(["Ash", "Birch", "Cedar"], 10)]
    cut_short("Birch.oar")
    outcome = farshore("import", *paths, "-o", "w", "--no-bake", "--jobs", 2, *extra)
    assert (outcome.code, pools) == (1, [2])
    assert "Birch.oar: it is truncated" in outcome.err
    assert contents("w/assets") == before


def _die(code, intake):
    intake.store.put(b"half of the work")
    os._exit(code)


def test_a_killed_worker_ends_the_import_and_no_older_file_is_taken(tmp_path):
    opening = TwoStepOpening(partial(_die, 9), finish=None, size=1)
    sources = [
        Source(name, [SourceRegion(name, Block(0, 0, 1, 1))], opening, fallback=lambda _: pytest.fail("went back"))
        for name in "AB"
    ]
    with pytest.raises(FarshoreError, match="fewer --jobs"):
        import_sources(tmp_path / "w", sources, ImportOptions(), processes=2)
    assert not [path for path in tmp_path.rglob("assets/**/*") if path.is_file()]


def test_the_bake_of_an_import_gets_its_jobs(farshore, monkeypatch):
    asked = []
    monkeypatch.setattr("farshore.api.imports.ensure_baked", lambda _, worker_options: asked.append(worker_options))
    farshore("import", write_oar("a.oar"), "-o", "w", "--jobs", 5)
    assert [options.processes for options in asked] == [5]


@pytest.mark.parametrize("jobs", [0, 62, 1.5, "2"])
def test_a_wrong_number_of_jobs_is_refused(tmp_path, jobs):
    with pytest.raises(FarshoreError, match="whole number from 1 to 61"):
        library.import_world(write_oar(tmp_path / "a.oar"), tmp_path / "w", jobs=jobs)
