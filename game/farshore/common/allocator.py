"""What the C library's allocator, and Python's garbage collector, have to be told."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_MMAP_THRESHOLD = -3  # as malloc.h numbers it
_LARGE_BYTES = 1 << 20  # Textures and vertex buffers are larger, and the arrays that a frame works with are smaller.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # Python's own is 700.
_REUSED_BYTES = 8 << 20  # The arrays of a job on bare ground are smaller.


def reuse_freed_blocks() -> None:
    """Have freed arrays of a few megabytes kept for the next ones, which saves a page fault for each 4 KB of those.

    glibc keeps blocks up to the size of the largest that it has seen freed, unless `map_large_blocks` has set a size.
    """
    bytes(_REUSED_BYTES)


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Look for garbage less often in the block. Reading a large world's rows would set off hundreds of searches."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def map_large_blocks() -> None:
    """Have large blocks go back to the system as they are freed. Left alone, glibc does so only above 32 MB."""
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, _LARGE_BYTES)


def release_free_memory() -> None:
    """Hand back the freed memory that lies between what is still in use."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
