"""A job whose output changes must get a new version, and a new version must bake only what it affects.

After a wanted change, raise the job's `version`, and run `scripts/test tests/baking/test_job_versions.py --renew`.
"""

import importlib
import pkgutil
from collections import Counter
from concurrent.futures import Executor, Future

import numpy as np
import pytest

import farshore.baking
from farshore.baking import ground_jobs, runner
from farshore.baking.baker import bake
from farshore.baking.job import Job, Stores
from farshore.baking.overflight.jobs import Overflight
from farshore.baking.staleness import ensure_baked, is_stale
from farshore.baking.versions import JOB_KINDS, bake_version
from farshore.common.errors import FarshoreError
from farshore.world.world import World, derived_store, source_store
from tests.baking.job_record import RecordError, check_entry, differences, read_record, renewed_entry, write_record
from tests.baking.job_samples import sample_jobs
from tests.baking.job_summaries import Measure, summarise
from tests.support import terrains
from tests.support.archives import block, write_oar

each_kind = pytest.mark.parametrize("kind", JOB_KINDS, ids=lambda kind: kind.__name__)


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    return Stores(source_store(folder), derived_store(folder))


@pytest.fixture(scope="module")
def samples(stores):
    return sample_jobs(stores)


def summary_of(job, stores):
    return summarise(job, job.run(stores), stores.derived)


@each_kind
def test_a_job_gives_what_is_recorded_for_its_version(kind, samples, stores, request):
    name = kind.__name__
    summaries = {sample: summary_of(job, stores) for sample, job in samples.items() if type(job) is kind}
    record = read_record()
    if request.config.getoption("--renew"):
        record[name] = renewed_entry(name, kind.version, summaries, record.get(name))
        write_record({known.__name__: record[known.__name__] for known in JOB_KINDS if known.__name__ in record})
    check_entry(name, kind.version, summaries, read_record().get(name))


def test_every_kind_of_job_is_listed_and_has_a_version_of_its_own():
    for module in pkgutil.walk_packages(farshore.baking.__path__, "farshore.baking."):
        importlib.import_module(module.name)
    kinds = Job.__subclasses__()
    for kind in kinds:
        kinds += kind.__subclasses__()
    assert Counter(JOB_KINDS) == Counter(kinds), "List each kind of job once in versions.JOB_KINDS."
    assert len({kind.__name__ for kind in kinds}) == len(kinds), "A job's key holds its class's name."
    assert [kind for kind in kinds if "version" not in vars(kind)] == []


@pytest.mark.parametrize(
    ("sample", "constant", "value"),
    [
        ("meshes of hills", "ground_jobs.MAX_GROUND_TRIANGLES", 1000),
        ("walls on two sides", "walls._FOOTING", 1.1),
        ("a texture of glass", "objects.textures._SOLID", 100),
        ("prims of each sort", "objects.assembly._PLANAR_REPEATS", 3),
    ],
)
def test_the_summaries_notice_a_changed_constant(samples, stores, monkeypatch, sample, constant, value):
    before = {name: measure.values for name, measure in summary_of(samples[sample], stores).items()}
    assert not differences(summary_of(samples[sample], stores), before)
    monkeypatch.setattr(f"farshore.baking.{constant}", value)
    assert differences(summary_of(samples[sample], stores), before)


ENTRY = {"version": 2, "samples": {"hut": {"area": [10.0]}}}


def hut_of_area(area):
    return {"hut": {"area": Measure([area], tolerance=0.1)}}


@pytest.mark.parametrize("action", [check_entry, renewed_entry])
@pytest.mark.parametrize(
    ("version", "summaries", "advice"),
    [(2, hut_of_area(10.2), "Raise Roof.version"), (1, hut_of_area(10.0), "may only rise"), (2, {}, "has no sample")],
)
def test_what_neither_passes_nor_can_be_renewed(action, version, summaries, advice):
    with pytest.raises(RecordError, match=advice):
        action("Roof", version, summaries, ENTRY)


@pytest.mark.parametrize("entry", [ENTRY, None], ids=["a raised version", "a new kind"])
def test_a_new_version_fails_until_it_is_recorded(entry):
    with pytest.raises(RecordError, match="--renew"):
        check_entry("Roof", 3, hut_of_area(12.0), entry)
    renewed = renewed_entry("Roof", 3, hut_of_area(12.0), entry)
    assert renewed == {"version": 3, "samples": {"hut": {"area": [12.0]}}}
    check_entry("Roof", 3, hut_of_area(12.0), renewed)


def test_renewing_does_not_follow_a_drift_within_the_tolerance():
    assert renewed_entry("Roof", 2, hut_of_area(10.05), ENTRY) == ENTRY


@each_kind
def test_every_version_counts_in_that_of_the_bake(kind, monkeypatch):
    before = bake_version()
    monkeypatch.setattr(kind, "version", kind.version + 1)
    assert bake_version() != before


class CountingPool(Executor):
    """A pool that counts jobs by kind. It works in this process, where a test can change their versions."""

    def __init__(self):
        self.built = Counter()

    def submit(self, work, batch):
        self.built.update(type(pending.job).__name__ for pending in batch)
        future = Future()
        future.set_result(work(batch))
        return future


@pytest.fixture
def pool(monkeypatch):
    pool = CountingPool()
    monkeypatch.setattr(runner, "worker_pool", lambda _: pool)
    return pool


def test_a_change_to_the_overflight_bakes_no_bare_terrain_again(farshore, tmp_path, pool, monkeypatch):
    terrains.imported_world(tmp_path / "w", terrains.rough(1024)[:512] / 10 + 30).index.close()
    write_oar("a.oar", objects=[block((60, 60, 40), (30, 30, 20))])
    assert farshore("import", "a.oar", "-o", "w", "--cell", "0,0", "--replace", "--no-bake").code == 0
    with World(tmp_path / "w") as world:
        first = bake(world)
        assert not is_stale(world)

        pool.built.clear()
        monkeypatch.setattr(Overflight, "version", Overflight.version + 1)
        monkeypatch.setattr("farshore.terrain.flat_runs._MAX_FLAT_HEIGHT", 50)
        assert is_stale(world)
        second = bake(world)
        assert not is_stale(world)

    # The hut has gone from the structures into the picture on the ground. Nothing else has changed.
    assert pool.built == {"Overflight": 1}
    assert second.built == pool.built.total() < first.built / 4


def test_a_new_version_with_the_same_output_runs_only_its_own_jobs(tmp_path, monkeypatch):
    with terrains.baked_world(tmp_path, terrains.rough(768)[:512]) as world:
        monkeypatch.setattr(ground_jobs.CellRelief, "version", ground_jobs.CellRelief.version + 1)
        report = bake(world)
    assert (report.built, report.removed) == (6, 6)


def test_a_worker_with_another_version_is_refused(tmp_path, monkeypatch):
    """Workers are spawned, so they have the real version."""
    monkeypatch.setattr(runner, "_MIN_WEIGHT_FOR_A_POOL", 1)
    monkeypatch.setattr(ground_jobs.CellRelief, "version", ground_jobs.CellRelief.version + 1)
    with terrains.imported_world(tmp_path, np.zeros((256, 256), np.float32)) as world:
        with pytest.raises(FarshoreError, match="another version of Farshore"):
            ensure_baked(world, worker_options=runner.WorkerOptions(processes=2))
        assert is_stale(world)
