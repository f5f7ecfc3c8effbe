"""A second thread for a long job, since a world with one built-up cell has no other job to give to a second core."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from farshore.common.allocator import release_free_memory

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADS = 2  # numpy and Pillow release the interpreter's lock. Each further thread would add to a worker's memory.


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return `work(item)` for each item, in order."""
    with ThreadPoolExecutor(_THREADS) as pool:
        results = list(pool.map(work, items))
    release_free_memory()  # One thread cannot use what another has freed.
    return results
