"""The running of jobs. Their results are kept, so that a bake is incremental and can be resumed."""

import hashlib
import importlib
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import msgspec

from farshore.baking.cluster import cluster_executor
from farshore.baking.job import Job, Result, Stores
from farshore.common.allocator import reuse_freed_blocks
from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.common.workers import default_processes, map_in_order, worker_pool
from farshore.world.cells import Tile
from farshore.world.job_results import KEY_BYTES, read_job_result, save_job_results
from farshore.world.store import AssetId
from farshore.world.world import World, derived_store, source_store

Name = TypeVar("Name")

# A worker takes a batch at a time. Neighbours in one batch share their decoded heights.
_MIN_BATCH_WEIGHT = 6
_MAX_BATCH_WEIGHT = 192
_BATCHES_PER_PROCESS = 3  # in what is left of a stage, so that batches shrink and the workers end together
_SAVING_SECONDS = 1.0  # A kill loses no more work than this, and each saving waits for the disk.
_MIN_WEIGHT_FOR_A_POOL = 200  # Less work ends before the workers have started.


class WorkerOptions(NamedTuple):
    """Where the jobs of a bake run."""

    processes: int | None = None  # None means one for each core, as far as the memory allows
    scheduler: str | None = None  # the address of a Dask cluster, which is used in place of local processes
    pool: Executor | None = None  # local workers that have been started already, and that the caller stops


class Usage(NamedTuple):
    """The keys of some jobs, and the derived assets that their results name."""

    jobs: set[bytes]
    assets: set[AssetId]


class _PendingJob(NamedTuple):
    key: bytes
    version: int  # of the job's kind in the process that planned it
    job: Job[Any]


class Runner:
    """The runner of one bake's jobs, which skips each job whose result and assets the world already holds.

    Use it in a `with` block, whose end stops the workers.
    """

    def __init__(self, world: World, worker_options: WorkerOptions, present_assets: set[str] | None = None) -> None:
        """A caller that has just listed the derived store may pass those names."""
        self.built = 0  # how many jobs it has run
        self.present_assets = world.derived.names() if present_assets is None else present_assets  # at the start
        self._world = world
        self._scheduler = worker_options.scheduler
        self._processes = worker_options.processes or default_processes()
        self._pool = worker_options.pool
        self._closing = ExitStack()
        self._results: dict[bytes, Any] = {}  # of each job that this bake has asked for, by its key
        self._unsaved: dict[bytes, Any] = {}  # some of those
        self._saved_at = time.monotonic()
        self._keys_by_owner: dict[Tile, list[bytes]] = defaultdict(list)

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        with self._closing:
            if self._unsaved:
                self.save()

    def start_workers(self) -> None:
        """Have the workers start now, while the jobs are planned, and use them for even a few."""
        if self._pool is None and self._processes > 1 and not self._scheduler:
            load_baker_in(self._start_local_pool(), self._processes)

    def save(self) -> None:
        """Keep in the index the results that are not there yet."""
        save_job_results(self._world, {key: msgspec.msgpack.encode(result) for key, result in self._unsaved.items()})
        self._unsaved.clear()
        self._saved_at = time.monotonic()

    def run(self, jobs: Iterable[Job[Result]], label: str) -> list[Result]:
        """Return each job's result, in order. The progress bar shows `label`."""
        return [result for (result,) in self.run_sets(([job] for job in jobs), label)]

    def run_named(self, jobs: Mapping[Name, Job[Result]], label: str) -> dict[Name, Result]:
        """Return each job's result under the job's name, which may be a cell, a tile or anything else."""
        return dict(zip(jobs, self.run(jobs.values(), label), strict=True))

    def run_sets(
        self, job_sets: Iterable[Sequence[Job[Any] | None]], label: str, owners: Iterable[Tile] = ()
    ) -> list[list[Any]]:
        """Run sets of jobs, such as those of each cell, as one stage. Return each set's results, with None for None.

        A stage that plans only some of a world's tiles must name the one that owns each set.
        """
        key_sets = []
        pending = {}
        # The sets are read as they come, so that the jobs which need not run are never all in memory.
        for job_set in job_sets:
            keys = [_key_of(job) if job else None for job in job_set]
            key_sets.append(keys)
            for key, job in zip(keys, job_set, strict=True):
                if key and job and not self._recall(key, job):
                    pending[key] = _PendingJob(key, job.version, job)
        for owner, keys in zip(owners, key_sets, strict=False):
            self._keys_by_owner[owner] += filter(None, keys)
        self._build(list(pending.values()), label)
        return [[self._results[key] if key else None for key in keys] for keys in key_sets]

    def usage(self, owner: Tile | None = None) -> Usage:
        """Return what the jobs of one tile use, or all the jobs that were asked for."""
        keys = set(self._keys_by_owner[owner] if owner else self._results)
        return Usage(keys, {asset for key in keys for asset in self._results[key].assets()})

    def _recall(self, key: bytes, job: Job[Any]) -> bool:
        """Take the job's result from an earlier bake if none of its assets is lost. Return whether there is one."""
        if key not in self._results and (stored := read_job_result(self._world, key)):
            result: Any = msgspec.msgpack.decode(stored, type=job.result_type)
            if self.present_assets.issuperset(result.assets()):
                self._results[key] = result
        return key in self._results

    def _build(self, pending: Sequence[_PendingJob], label: str) -> None:
        """Run the jobs, and save their results now and then."""
        if not pending:
            return
        self._start_pool_if_needed([item.job for item in pending])
        batches = _in_batches(pending, self._processes)
        for results in track(self._run_batches(batches), label, len(batches)):
            self._results.update(results)
            self._unsaved.update(results)
            if time.monotonic() > self._saved_at + _SAVING_SECONDS:
                self.save()
        self.built += len(pending)

    def _start_pool_if_needed(self, jobs: Sequence[Job[Any]]) -> None:
        if self._pool is not None:
            return
        # An OpenGL context made in this process would be in the way of the game's window.
        draws = any(job.draws for job in jobs)
        is_worth_a_pool = self._processes > 1 and sum(job.weight for job in jobs) >= _MIN_WEIGHT_FOR_A_POOL
        if self._scheduler:
            self._pool = self._closing.enter_context(cluster_executor(self._scheduler, self._world.folder.absolute()))
        elif draws or is_worth_a_pool:
            self._start_local_pool()

    def _start_local_pool(self) -> Executor:
        self._pool = worker_pool(self._processes)
        self._closing.callback(self._pool.shutdown, cancel_futures=True)
        return self._pool

    def _run_batches(self, batches: Sequence[list[_PendingJob]]) -> Iterator[dict[bytes, Any]]:
        folder = self._world.folder.absolute()
        stores = Stores(source_store(folder), derived_store(folder))
        try:
            yield from map_in_order(partial(_run_batch, stores), batches, self._pool)
        except BrokenProcessPool as error:
            raise FarshoreError(
                f"{self._world.folder}: a bake worker was killed, perhaps for memory. "
                "Run `farshore bake` again, with fewer --jobs if need be; it goes on where it stopped."
            ) from error


def load_baker_in(pool: Executor, processes: int) -> None:
    """Have a pool start so many workers and load what they need, without waiting for that."""
    for _ in range(processes):
        pool.submit(_load_jobs)


def _load_jobs() -> None:
    importlib.import_module("farshore.baking.versions")


def _key_of(job: Job[Any]) -> bytes:
    """Return the hash of a job's kind, inputs and version."""
    return hashlib.sha256(msgspec.msgpack.encode((job, job.version))).digest()[:KEY_BYTES]


def _in_batches(pending: Sequence[_PendingJob], processes: int) -> list[list[_PendingJob]]:
    """Split the jobs, in order, into batches that grow lighter toward the end."""
    batches: list[list[_PendingJob]] = []
    weight_left = sum(item.job.weight for item in pending)
    room = 0
    for item in pending:
        if room <= 0:
            batches.append([])
            room = min(max(weight_left // (processes * _BATCHES_PER_PROCESS), _MIN_BATCH_WEIGHT), _MAX_BATCH_WEIGHT)
        batches[-1].append(item)
        room -= item.job.weight
        weight_left -= item.job.weight
    return batches


def _run_batch(stores: Stores, batch: list[_PendingJob]) -> dict[bytes, Any]:
    """Run a batch in whichever process was given it, and return the results by their keys."""
    if any(item.job.version != item.version for item in batch):
        raise FarshoreError("A worker has another version of Farshore. Install the same one on every machine.")
    reuse_freed_blocks()
    return {item.key: _run_job(stores, item.job) for item in batch}


def _run_job(stores: Stores, job: Job[Result]) -> Result:
    if job.draws and threading.current_thread() is not threading.main_thread():
        return _drawing_thread().submit(job.run, stores).result()
    return job.run(stores)


@cache
def _drawing_thread() -> Executor:
    """Return the one thread that draws. An OpenGL context belongs to a thread, and a cluster's worker has several."""
    return ThreadPoolExecutor(1)
