"""Drawing a frame so that a failure is an error, and never a wrong picture."""

from collections.abc import Callable

from panda3d.core import GraphicsEngine

from farshore.scene.engine_log import EngineLog
from farshore.scene.headroom import check_engine_log
from farshore.scene.shading import ShaderError, failed_shaders


def draw_frame(draw: Callable[[], object] | None = None) -> None:
    """Draw every active window and buffer once. `draw` does that in place of the engine's own call."""
    with EngineLog() as log:
        (draw or GraphicsEngine.get_global_ptr().render_frame)()
    if failures := failed_shaders(log.text):
        raise ShaderError(*failures.popitem())
    check_engine_log(log.text)
