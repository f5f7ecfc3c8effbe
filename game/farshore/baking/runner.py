"""Runs jobs on every core, and remembers their results so that a bake is incremental and resumable."""

import hashlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from functools import cache, partial
from typing import Any, NamedTuple

import msgspec
from peewee import chunked

from farshore.baking.cluster import cluster_executor
from farshore.baking.jobs import BAKER_VERSION, Job, Stores
from farshore.baking.workers import CORES, worker_pool
from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.world import schema
from farshore.world.world import World, derived_store, source_store

_BATCH = 48  # in the weights of jobs; neighbours in one batch share decoded heights
_WORTH_A_POOL = 200  # less work ends before the workers have started


class WorkerOptions(NamedTuple):
    """Who does the jobs."""

    processes: int | None = None  # None: one a core
    scheduler: str | None = None  # a Dask cluster's address, in place of those


class Runner:
    def __init__(self, world: World, worker_options: WorkerOptions) -> None:
        self._world, self._scheduler = world, worker_options.scheduler
        self._processes = worker_options.processes or CORES
        self._pool: Executor | None = None
        self._closing = ExitStack()
        self._remembered: dict[bytes, bytes] = dict(
            world.rows(schema.JobTable.select(schema.JobTable.key, schema.JobTable.result))
        )
        self._stored = world.derived.names()
        self._results: dict[bytes, Any] = {}
        self.built = 0

    @property
    def reused(self) -> int:
        return len(self._results) - self.built

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def run(self, jobs: Iterable[Job[Any]], label: str) -> list[Any]:
        """Each job's result, in order."""
        keys, fresh = [], {}
        for job in jobs:
            keys.append(key := hashlib.sha256(msgspec.msgpack.encode((BAKER_VERSION, job))).digest()[:20])
            if not self._recall(key, job):
                fresh[key] = job
        batches: dict[int, list[bytes]] = {}
        weight = 0
        for key, job in fresh.items():
            batches.setdefault(weight // _BATCH, []).append(key)
            weight += job.weight
        done = self._execute([[fresh[key] for key in batch] for batch in batches.values()], weight)
        for results, batch in zip(track(done, label, len(batches)), batches.values(), strict=True):
            self._results.update(zip(batch, results, strict=True))
            rows = [(key, msgspec.msgpack.encode(self._results[key])) for key in batch]
            self._world.put_rows([schema.JobTable.key, schema.JobTable.result], rows)
        self.built += len(fresh)
        return [self._results[key] for key in keys]

    def forget_the_rest(self) -> int:
        """Drop every result and derived asset that this bake did not ask for. Returns how many results."""
        stale = [key for key in self._remembered if key not in self._results]
        with self._world.index.atomic():
            for keys in chunked(stale, 500):
                self._world.run(schema.JobTable.delete().where(schema.JobTable.key.in_(keys)))
        wanted = {asset for result in self._results.values() for asset in result.assets()}
        self._world.derived.remove(self._stored - wanted)
        return len(stale)

    def _recall(self, key: bytes, job: Job[Any]) -> bool:
        if key not in self._results and key in self._remembered:
            result: Any = msgspec.msgpack.decode(self._remembered[key], type=job.gives)
            if self._stored.issuperset(result.assets()):
                self._results[key] = result
        return key in self._results

    def _execute(self, batches: Sequence[list[Job[Any]]], weight: int) -> Iterator[list[Any]]:
        folder = self._world.folder.absolute()
        work = partial(_run_batch, BAKER_VERSION, Stores(source_store(folder), derived_store(folder)))
        # A context made here to draw in would be in the way of the game's window.
        draws = any(job.draws for batch in batches for job in batch)
        if self._pool is None and self._scheduler and batches:
            self._pool = self._closing.enter_context(cluster_executor(self._scheduler, folder))
        elif self._pool is None and (draws or (self._processes > 1 and weight >= _WORTH_A_POOL)):
            self._pool = worker_pool(self._processes)
            self._closing.callback(self._pool.shutdown, cancel_futures=True)
        try:
            yield from (self._pool.map if self._pool else map)(work, batches)
        except BrokenProcessPool as error:
            raise FarshoreError(
                f"{self._world.folder}: a bake worker was killed, perhaps for memory. "
                "Run `farshore bake` again, with fewer --jobs if need be; it goes on where it stopped."
            ) from error


def _run_batch(version: int, stores: Stores, jobs: list[Job[Any]]) -> list[Any]:
    if version != BAKER_VERSION:
        raise FarshoreError("A worker has another version of Farshore. Install the same one on every machine.")
    elsewhere = threading.current_thread() is not threading.main_thread()
    return [
        _drawing_thread().submit(job.run, stores).result() if job.draws and elsewhere else job.run(stores)
        for job in jobs
    ]


@cache
def _drawing_thread() -> Executor:
    """An OpenGL context belongs to one thread, and a cluster's worker has several."""
    return ThreadPoolExecutor(1)
