"""Worker processes, and the one way to hand them work."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, TypeVar

from farshore.common.memory import usable_memory
from farshore.common.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_PROCESSES = 61  # Windows cannot wait on more.
_ALLOWED_CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
CORES = min(_ALLOWED_CORES, MAX_PROCESSES)
_WORKER_BYTES = 600 << 20  # what a worker takes for a dense region
_PARENT_BYTES = 300 << 20  # what the process that hands out the work takes

_BLAS_THREADS = "OPENBLAS_NUM_THREADS"
_MIN_ITEMS_FOR_A_POOL = 40  # Fewer items are done before the workers have started.
_MAX_STREAMING_PROCESSES = 8  # One process takes all their results, and cannot keep up with more.
_ITEMS_AHEAD_PER_PROCESS = 3  # This keeps a worker busy while few results wait in memory.


class _WorkerProcess(SpawnProcess):
    """A spawned process that does not run the user's script again, so that the script needs no `__main__` guard."""

    def start(self) -> None:
        script = sys.modules["__main__"]
        sys.modules["__main__"] = ModuleType("__main__")
        # The workers fill the cores already, and numpy's own threads would spin for a tenth of a second in each.
        limits_threads = _BLAS_THREADS not in os.environ
        os.environ.setdefault(_BLAS_THREADS, "1")
        try:
            super().start()
        finally:
            if limits_threads:
                del os.environ[_BLAS_THREADS]
            sys.modules["__main__"] = script


class WorkerContext(SpawnContext):
    """The source of processes that do not run the user's script again."""

    Process = _WorkerProcess


class _WorkerPool(ProcessPoolExecutor):
    """A pool that Ctrl-C cannot break while `submit` starts a worker."""

    def submit(self, work: Callable[..., Result], /, *arguments: Any, **keywords: Any) -> Future[Result]:
        with _ctrl_c_put_off(), _ctrl_c_blocked():
            return super().submit(work, *arguments, **keywords)


def default_processes(cores: int = CORES) -> int:
    """Return how many workers to start: one for each of these cores, or fewer if the memory would not hold them."""
    return max(min(cores, (usable_memory() - _PARENT_BYTES) // _WORKER_BYTES), 1)


def worker_pool(processes: int) -> ProcessPoolExecutor:
    """Return a pool of spawned processes, which inherit neither threads nor an OpenGL context."""
    return _WorkerPool(processes, WorkerContext(), start_worker)


def start_worker() -> None:
    """Make this child process leave Ctrl-C to its parent, and end with the parent even if that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def map_in_order(
    work: Callable[[Item], Result], items: Iterable[Item], pool: Executor | None, max_ahead: int | None = None
) -> Generator[Result, None, None]:
    """Yield `work(item)` for each item, in order. Without a pool, this process does the work.

    At most `max_ahead` items are started beyond the one whose result is awaited. With None, all start at once.
    """
    if pool is None:
        yield from map(work, items)
        return
    started: deque[Future[Result]] = deque()
    try:
        for item in items:
            started.append(pool.submit(work, item))
            if max_ahead is not None and len(started) > max_ahead:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        for future in started:
            future.cancel()


def map_with_progress(work: Callable[[Item], Result], items: Sequence[Item], label: str) -> Iterator[Result]:
    """Yield `work(item)` for each item, in order, under a progress bar. A long list gets a pool of its own."""
    tracked = track(items, label, len(items))
    if len(items) < _MIN_ITEMS_FOR_A_POOL:
        yield from map_in_order(work, tracked, pool=None)
        return
    processes = min(default_processes(), _MAX_STREAMING_PROCESSES)
    with worker_pool(processes) as pool:
        yield from map_in_order(work, tracked, pool, max_ahead=_ITEMS_AHEAD_PER_PROCESS * processes)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Act on Ctrl-C only after the block. A pool would never stop a worker whose start was cut short."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    presses: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: presses.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if presses:
            handler(signal.SIGINT, None)


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """Block Ctrl-C in this thread. A worker inherits that, and so survives until `start_worker` has run."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
