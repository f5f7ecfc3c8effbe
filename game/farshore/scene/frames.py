"""The drawing of a frame, checked so that a failure is an error and never a wrong picture."""

from collections.abc import Callable

from panda3d.core import GraphicsEngine

from farshore.scene.engine_log import EngineLog
from farshore.scene.headroom import check_engine_log
from farshore.scene.shading import ShaderError, failed_shaders


def draw_frame(draw: Callable[[], object] | None = None) -> None:
    """Draw every active window and buffer once, and raise an error if a shader or the driver failed.

    A caller that has its own function for drawing, as ShowBase does, passes that as `draw`.
    """
    draw = draw or GraphicsEngine.get_global_ptr().render_frame
    with EngineLog() as log:
        draw()
    check_shaders(log.text)
    check_engine_log(log.text)


def check_shaders(frame_log: str = "") -> None:
    """Raise an error if the driver has refused any shader. `frame_log` has the last frame's messages, if known."""
    if failures := failed_shaders(frame_log):
        variant, driver_log = failures.popitem()
        raise ShaderError(variant, driver_log)
