"""What Mesa's software renderer has to be told before it is loaded."""

import os
import platform
import sys
from contextlib import suppress

import platformdirs

_VECTOR_BITS = "LP_NATIVE_VECTOR_WIDTH"


def widen_software_vectors() -> None:
    """On Arm, have llvmpipe shade eight pixels at a time, as it does on x86. With four, a frame takes 25% longer."""
    if sys.platform != "linux" or platform.machine() != "aarch64" or _VECTOR_BITS in os.environ:
        return
    os.environ[_VECTOR_BITS] = "256"
    # Mesa's cache does not tell shaders of one width from those of another, so other programs must not share it.
    cache = platformdirs.user_cache_path() / "farshore-shaders"
    os.environ["MESA_SHADER_CACHE_DIR"] = str(cache)
    with suppress(OSError):  # Mesa makes no parent folder, and does without a cache that cannot be written.
        cache.mkdir(parents=True, exist_ok=True)
