"""Checks that a picture fits in memory before it is drawn, since the engine and the driver crash when they run out."""

import sys

import numpy as np
import psutil

from farshore.common.errors import FarshoreError

_REMEDY = "Choose a smaller --size or a lower --quality."
_WORKING_BYTES = 128 << 20  # for the driver to compile shaders and to sort triangles
# How the engine words a buffer that the driver could not make, and the driver's GL_OUT_OF_MEMORY.
_SIGNS_OF_NO_MEMORY = ("non-framebuffer-completeness", "out of memory")


def require_memory(size: tuple[int, int], bytes_a_pixel: int) -> None:
    """Refuse a picture that would exceed the free memory, or a limit on this process such as `ulimit -v`."""
    width, height = size
    needed = width * height * bytes_a_pixel
    if not (_is_free(needed) and _is_granted(needed + _WORKING_BYTES)):
        raise FarshoreError(
            f"There is not enough memory to draw {width} x {height} pixels, which takes "
            f"{(needed + _WORKING_BYTES) >> 20:,} MB more. {_REMEDY}"
        )


def check_engine_log(text: str) -> None:
    """Raise an error if the engine's messages say that the driver ran out of memory, and otherwise print them."""
    if any(sign in text for sign in _SIGNS_OF_NO_MEMORY):
        raise FarshoreError(
            f"The graphics driver has no room for the picture. {_REMEDY} Its log: {' '.join(text.split())}"
        )
    if text:
        sys.stderr.write(text)


def _is_free(byte_count: int) -> bool:
    """Return whether the machine has this much memory or swap to spare."""
    return byte_count <= psutil.virtual_memory().available or byte_count <= psutil.swap_memory().free


def _is_granted(byte_count: int) -> bool:
    """Return whether the limits on this process allow it this much more."""
    try:
        np.empty(byte_count, np.uint8)  # Its pages are never touched, so this costs nothing.
    except MemoryError:
        return False
    return True
