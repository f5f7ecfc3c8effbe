"""OpenGL contexts and offscreen buffers, on a machine with a screen or without one."""

import atexit
import os
import sys
from functools import cache

from panda3d.core import (
    FrameBufferProperties,
    GraphicsEngine,
    GraphicsOutput,
    GraphicsPipe,
    GraphicsPipeSelection,
    WindowProperties,
)

from farshore.common.errors import FarshoreError
from farshore.scene.engine_log import EngineLog
from farshore.scene.headroom import check_engine_log, require_memory
from farshore.scene.settings import load_config

# Parts of the names by which drivers that draw on the processor call themselves.
_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")

# The engine's display modules. The headless one needs no X server, and exists only on Linux.
WINDOW_MODULE = "pandagl"
_HEADLESS_MODULE = "p3headlessgl"

BUFFER_BYTES = 8  # The colour and depth of one pixel, or of one of its multisamples.
_DEPTH_BITS = 24  # The most that every driver offers. cameras.py shares them out.
_HOST_SIZE = (16, 16)  # Pixels. Nothing is drawn in the buffer that only holds a context.

NO_OPENGL = (
    "OpenGL 3.3 is not available. Update the graphics driver, or on Debian and Ubuntu run: "
    "sudo apt-get install libgl1 libegl1 libgl1-mesa-dri libegl-mesa0 libglx-mesa0"
)


def has_screen() -> bool:
    """Tell whether a window can be opened."""
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") and _pipe(WINDOW_MODULE))


def has_opengl_33(output: GraphicsOutput) -> bool:
    """Tell whether an output's context is OpenGL 3.3 or later, which the shaders need."""
    gsg = output.get_gsg()
    return gsg is not None and (gsg.driver_version_major, gsg.driver_version_minor) >= (3, 3)


def is_software(output: GraphicsOutput) -> bool:
    """Tell whether an output is drawn by the processor, with no graphics card."""
    renderer = output.get_gsg().driver_renderer.lower()
    return any(name in renderer for name in _SOFTWARE_RENDERERS)


def make_buffer(
    size: tuple[int, int], floats: bool = False, multisamples: int = 0, host: GraphicsOutput | None = None
) -> GraphicsOutput:
    """Make an offscreen buffer with depth, of (width, height) pixels.

    It holds 8-bit RGBA, or with `floats` one channel of float32. It uses the context of `host`, or else the shared one.
    """
    host = host or shared_host()
    limit = host.get_gsg().max_texture_dimension
    if max(size) > limit:
        raise FarshoreError(f"This renderer draws at most {limit} pixels a side. Choose a smaller --size.")
    if is_software(host):  # A graphics card has its own memory, and says when that is full.
        require_memory(size, BUFFER_BYTES * (1 + multisamples))
    with EngineLog() as log:
        buffer = _open_buffer(host.get_pipe(), _pixel_format(floats, multisamples), size, host)
    check_engine_log(log.text)
    if buffer is None:
        raise FarshoreError(NO_OPENGL)
    buffer.set_clear_color_active(False)  # The sky covers every pixel.
    return buffer


def shared_host() -> GraphicsOutput:
    """Return the output whose context all buffers share when there is no window."""
    modules = [_HEADLESS_MODULE, WINDOW_MODULE] if sys.platform == "linux" else [WINDOW_MODULE]
    for module in modules:
        if host := host_on(module):
            return host
    raise FarshoreError(NO_OPENGL)


@cache
def host_on(module: str) -> GraphicsOutput | None:
    """Return an output that holds a context from one of the engine's display modules, if that has OpenGL 3.3."""
    pipe = _pipe(module)
    if pipe is None:
        return None
    # No pixel format is asked for: on Windows and macOS, a buffer with no window cannot have a back buffer.
    host = _open_buffer(pipe, FrameBufferProperties(), _HOST_SIZE, host=None)
    if host is None:
        return None
    host.active = False
    # Left to the engine's destructors, a buffer on an X display outlives the lock that it needs, and aborts.
    atexit.register(GraphicsEngine.get_global_ptr().remove_all_windows)
    return host if has_opengl_33(host) else None


@cache
def _pipe(module: str) -> GraphicsPipe | None:
    """Load a display module, and return its connection to the graphics system if that works."""
    load_config()
    pipe = GraphicsPipeSelection.get_global_ptr().make_module_pipe(module)
    return pipe if pipe and pipe.is_valid() else None


def _pixel_format(floats: bool, multisamples: int) -> FrameBufferProperties:
    wanted = FrameBufferProperties()
    if floats:
        wanted.set_rgba_bits(32, 0, 0, 0)
    else:
        wanted.set_rgba_bits(8, 8, 8, 8)
    wanted.float_color = floats
    wanted.depth_bits = _DEPTH_BITS
    wanted.multisamples = multisamples
    return wanted


def _open_buffer(
    pipe: GraphicsPipe, wanted: FrameBufferProperties, size: tuple[int, int], host: GraphicsOutput | None
) -> GraphicsOutput | None:
    """Open a buffer in the context of `host`, or else in a new one. Return None if the driver refuses."""
    engine = GraphicsEngine.get_global_ptr()
    shared_context = (host.get_gsg(), host) if host else ()
    flags = GraphicsPipe.BF_refuse_window | GraphicsPipe.BF_fb_props_optional
    output = engine.make_output(pipe, "buffer", 0, wanted, WindowProperties(size=size), flags, *shared_context)
    engine.open_windows()
    return output if output and output.is_valid() else None
