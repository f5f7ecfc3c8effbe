"""Processes that work for this one."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from typing import TypeVar

from farshore.common.progress import track

T = TypeVar("T")
R = TypeVar("R")

CORES = min(os.cpu_count() or 1, 61)  # the most that Windows can wait on
_WORTH_A_POOL = 40  # fewer items are done before the workers have started


def worker_pool(processes: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), start_worker)


def start_worker() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def each(work: Callable[[T], R], items: Sequence[T], label: str) -> Iterator[R]:
    """In order, on every core, and never far ahead of whoever takes the results."""
    tracked, ahead = track(items, label, len(items)), deque[Future[R]]()
    if len(items) < _WORTH_A_POOL:
        yield from map(work, tracked)
        return
    with worker_pool(processes := min(CORES, 8)) as pool:
        for item in tracked:
            ahead.append(pool.submit(work, item))
            if len(ahead) > 3 * processes:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)
