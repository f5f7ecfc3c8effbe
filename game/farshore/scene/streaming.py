"""Loads on worker threads, and installs a little in each frame."""

import logging
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from farshore.common.errors import FarshoreError

_IN_FLIGHT = 6  # few, so that what has become stale is never started
_MOST_REPORTS = 5
_FRAME_BUDGET = 0.001  # seconds, after which no other install is begun

log = logging.getLogger(__name__)


class Task(NamedTuple):
    key: Hashable
    load: Callable[[], Any]  # runs on a worker
    # Runs on the main thread. A generator is advanced one step a frame, which spreads large uploads.
    install: Callable[[Any], Iterator[None] | None]


class Lane:
    """Tasks of one kind."""

    def __init__(self, width: int) -> None:
        self.width = width  # how many may be under way
        self.waiting: list[Task] = []  # the most urgent last
        self.loading: dict[Hashable, tuple[Task, Future[Any]]] = {}
        self.installing: dict[Hashable, Iterator[None]] = {}
        self.failures: set[Hashable] = set()

    @property
    def busy(self) -> bool:
        return bool(self.waiting or self.loading or self.installing)

    def want(self, tasks: Iterable[Task]) -> None:
        """Replace what is waiting. The most urgent comes first."""
        known = self.loading.keys() | self.installing.keys() | self.failures
        self.waiting = [task for task in tasks if task.key not in known][::-1]


class Streamer:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(2, "loader")
        self._lanes: list[Lane] = []
        self._reported: set[str] = set()

    def lane(self, width: int = _IN_FLIGHT) -> Lane:
        """Lanes that were made earlier go first."""
        self._lanes.append(Lane(width))
        return self._lanes[-1]

    @property
    def busy(self) -> bool:
        return any(lane.busy for lane in self._lanes)

    def report(self, faults: Iterable[FarshoreError]) -> None:
        for text in {str(fault) for fault in faults} - self._reported:
            if len(self._reported) < _MOST_REPORTS:
                log.warning("%s", text)
            self._reported.add(text)

    def step(self, blocking: bool) -> bool:
        """Do one frame's work, or in a hurry wait for some. Returns whether any task has ended."""
        self._start()
        if blocking and not any(lane.installing for lane in self._lanes):
            wait([future for lane in self._lanes for _, future in lane.loading.values()], return_when=FIRST_COMPLETED)
        deadline = time.perf_counter() + _FRAME_BUDGET
        ended = self._advance_one_upload()
        for lane in self._lanes:
            for key in [key for key, (_, future) in lane.loading.items() if future.done()]:
                if blocking or time.perf_counter() < deadline:
                    ended |= self._install(lane, *lane.loading.pop(key))
        self._start()
        return ended

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _start(self) -> None:
        for lane in self._lanes:
            while lane.waiting and len(lane.loading) + len(lane.installing) < lane.width:
                task = lane.waiting.pop()
                lane.loading[task.key] = task, self._pool.submit(task.load)

    def _advance_one_upload(self) -> bool:
        for lane in self._lanes:
            for key, steps in lane.installing.items():
                if ended := next(steps, True):
                    del lane.installing[key]
                return bool(ended)
        return False

    def _install(self, lane: Lane, task: Task, future: Future[Any]) -> bool:
        """After a failure, what stands in for it goes on being drawn."""
        try:
            loaded = future.result()
        except FarshoreError as error:
            self.report([error])
            lane.failures.add(task.key)
            return True
        if steps := task.install(loaded):
            lane.installing[task.key] = steps
        return not steps
