"""Opening an import's sources. Workers read the archives among them, while this process takes the results in order."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from farshore.common import progress
from farshore.common.errors import FarshoreError
from farshore.common.workers import default_processes, map_in_order, worker_pool
from farshore.importing.source import Contents, Source, TwoStepOpening
from farshore.world.asset_intake import AssetIntake
from farshore.world.asset_writer import AssetWriter

_MIN_BYTES_FOR_A_POOL = 1 << 20  # Packed archives of less than this are read before the workers have started.
_READS_AHEAD_PER_PROCESS = 2  # Small archives then keep the workers busy while a large one is awaited.

Opener = Callable[[Source], list[Contents]]


@contextmanager
def opening_in_order(sources: Sequence[Source], asset_writer: AssetWriter, processes: int | None) -> Iterator[Opener]:
    """Give a function that opens each of these sources, in their order. No worker writes once the block has ended.

    With None for `processes`, there are as many as the machine has room for.
    """
    openings = [source.open for source in sources if isinstance(source.open, TwoStepOpening)]
    processes = min(processes or default_processes(), len(openings))
    if processes < 2 or sum(opening.size for opening in openings) < _MIN_BYTES_FOR_A_POOL:
        yield lambda source: source.open(asset_writer)
        return

    work = partial(_read_in_worker, asset_writer.intake)
    reads = (opening.read for opening in openings)
    max_ahead = _READS_AHEAD_PER_PROCESS * processes
    with worker_pool(processes) as pool, closing(map_in_order(work, reads, pool, max_ahead)) as results:
        yield partial(_open_from, results, asset_writer)


def _open_from(results: Iterator[Any], asset_writer: AssetWriter, source: Source) -> list[Contents]:
    if not isinstance(source.open, TwoStepOpening):
        return source.open(asset_writer)
    try:
        result = next(results)
    except BrokenProcessPool as error:
        raise WorkerLostError(
            f"{source.origin}: a worker was killed while it or a later archive was read, perhaps for memory. "
            "Import again, with fewer --jobs if need be."
        ) from error
    if isinstance(result, FarshoreError):
        raise result
    return source.open.finish(result, asset_writer)


class WorkerLostError(FarshoreError):
    """A worker has died. That is no fault of a source, so no older file may take the source's place."""


def _read_in_worker(intake: AssetIntake, read: Callable[[AssetIntake], Any]) -> Any:
    """Return what was read, or else the error, since the import may go on without this source."""
    progress.listener = lambda label, share: None  # The bars of several workers would overwrite one another.
    try:
        return read(intake)
    except FarshoreError as error:
        return error
