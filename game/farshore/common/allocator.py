"""What the C library's allocator has to be told."""

import ctypes
import sys


def release_free_memory() -> None:
    """Hand freed memory back to the system. glibc keeps hundreds of megabytes between what is still in use."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
