"""Finding a way to draw, with a screen or without."""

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

_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")

WINDOW_MODULE = "pandagl"
_HEADLESS_MODULE = "p3headlessgl"
BUFFER_BYTES = 8  # of a pixel, or of one of its samples: colour and depth

NO_OPENGL = (
    "OpenGL 3.3 is not available. Update the graphics driver, or on Debian and Ubuntu run: "
    "sudo apt-get install libgl1 libegl1 libgl1-mesa-dri libegl-mesa0 libglx-mesa0"
)


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") and _pipe(WINDOW_MODULE))


def has_opengl_33(output: GraphicsOutput) -> bool:
    gsg = output.get_gsg()
    return gsg is not None and (gsg.driver_version_major, gsg.driver_version_minor) >= (3, 3)


def is_software(output: GraphicsOutput) -> bool:
    return any(name in output.get_gsg().driver_renderer.lower() for name in _SOFTWARE_RENDERERS)


def make_buffer(
    size: tuple[int, int], floats: bool = False, multisamples: int = 0, host: GraphicsOutput | None = None
) -> GraphicsOutput:
    """An offscreen picture with depth: 8-bit colour, or one channel of float32. host: whose context to share."""
    host = host or shared_host()
    limit = host.get_gsg().max_texture_dimension
    if max(size) > limit:
        raise FarshoreError(f"This renderer draws at most {limit} pixels a side. Choose a smaller --size.")
    if is_software(host):  # a graphics card has its own memory, and says when that is full
        require_memory(size, BUFFER_BYTES * (1 + multisamples))
    wanted = FrameBufferProperties()
    wanted.set_rgba_bits(*((32, 0, 0, 0) if floats else (8, 8, 8, 8)))
    wanted.float_color = floats
    wanted.depth_bits, wanted.multisamples = 24, multisamples
    with EngineLog() as log:
        buffer = _output(host.get_pipe(), wanted, size, host)
    check_engine_log(log.text)
    if buffer is None:
        raise FarshoreError(NO_OPENGL)
    buffer.set_clear_color_active(False)  # the sky covers every pixel
    return buffer


def shared_host() -> GraphicsOutput:
    """The context that buffers share when there is no window."""
    for module in (_HEADLESS_MODULE, WINDOW_MODULE) if sys.platform == "linux" else (WINDOW_MODULE,):
        if host := host_on(module):
            return host
    raise FarshoreError(NO_OPENGL)


@cache
def host_on(module: str) -> GraphicsOutput | None:
    """A context from one of the engine's display modules, if that gives OpenGL 3.3."""
    pipe = _pipe(module)
    # It asks for nothing: on Windows and macOS, a buffer with no window cannot have a back buffer.
    host = _output(pipe, FrameBufferProperties(), (16, 16), None) if pipe else None
    if host is None:
        return None
    host.active = False
    # Left to the engine's destructors, a buffer on an X display outlives the lock that it needs, and aborts.
    atexit.register(GraphicsEngine.get_global_ptr().remove_all_windows)
    return host if has_opengl_33(host) else None


@cache
def _pipe(module: str) -> GraphicsPipe | None:
    load_config()
    pipe = GraphicsPipeSelection.get_global_ptr().make_module_pipe(module)
    return pipe if pipe and pipe.is_valid() else None


def _output(
    pipe: GraphicsPipe, wanted: FrameBufferProperties, size: tuple[int, int], host: GraphicsOutput | None
) -> GraphicsOutput | None:
    engine = GraphicsEngine.get_global_ptr()
    shape, sharing = WindowProperties(size=size), (host.get_gsg(), host) if host else ()
    flags = GraphicsPipe.BF_refuse_window | GraphicsPipe.BF_fb_props_optional
    output = engine.make_output(pipe, "buffer", 0, wanted, shape, flags, *sharing)
    engine.open_windows()
    return output if output and output.is_valid() else None
