"""Opening the game's window."""

from collections.abc import Callable
from functools import partial
from typing import Any

from direct.showbase.ShowBase import ShowBase
from direct.task.Task import Task
from panda3d.core import GraphicsWindow, ModifierButtons, PythonTask, SamplerState, TextNode, WindowProperties

from farshore.common.errors import FarshoreError
from farshore.scene.display import BUFFER_BYTES, NO_OPENGL, has_opengl_33
from farshore.scene.frames import draw_frame
from farshore.scene.headroom import require_memory

# Of a pixel: the window's buffer, the copy that is on show, and the buffer that the scene is drawn in.
_WINDOW_BYTES = 3 * BUFFER_BYTES


class _CheckedBase(ShowBase):
    """A ShowBase whose `run` ends in a plain error if a frame cannot be drawn."""

    def __init__(self, recover: Callable[[FarshoreError], bool]) -> None:
        """`recover` is given any other task's error, and returns whether the game can go on."""
        super().__init__(windowType="none")
        self._recover = recover
        self._failure: FarshoreError | None = None

    def run(self) -> None:
        for task in self.taskMgr.getTasks():
            if isinstance(task, PythonTask):
                work: Any = task.get_function()
                if task.name == "igLoop":  # ShowBase's task that draws
                    task.set_function(partial(self._guarded, partial(_draw, work), lambda _: False))
                else:
                    task.set_function(partial(self._guarded, work, self._recover))
        super().run()
        if self._failure:
            raise self._failure

    def _guarded(self, work: Callable[..., Any], recover: Callable[[FarshoreError], bool], *arguments: Any) -> Any:
        """The engine prints the traceback of any error that leaves a task."""
        try:
            return work(*arguments)
        except FarshoreError as error:
            if recover(error):
                return Task.cont
            self._failure = self._failure or error
            self.taskMgr.stop()
            return Task.done


def _draw(work: Callable[[Task], object], task: Task) -> int:
    draw_frame(partial(work, task))
    return Task.cont


def open_window(size: tuple[int, int], recover: Callable[[FarshoreError], bool]) -> tuple[ShowBase, GraphicsWindow]:
    require_memory(size, _WINDOW_BYTES)
    base = _CheckedBase(recover)
    base.windowType = "onscreen"
    base.make_default_pipe(printPipeTypes=False)
    base.open_main_window(props=WindowProperties(title="Farshore", size=size), requireWindow=False)
    window = base.win
    if not isinstance(window, GraphicsWindow) or not has_opengl_33(window):
        raise FarshoreError(NO_OPENGL)
    base.disable_mouse()
    base.camNode.active = False  # the scene brings its own cameras
    window.set_clear_color((0.05, 0.11, 0.18, 1))
    for thrower in base.buttonThrowers or ():
        thrower.node().modifier_buttons = ModifierButtons()  # type: ignore[attr-defined]  # the stubs forget the NodePath
        thrower.node().button_down_event = "any-button"  # type: ignore[attr-defined]
    font = TextNode.get_default_font()
    font.clear()  # type: ignore[attr-defined]
    font.pixels_per_unit, font.minfilter = 72, SamplerState.FT_linear_mipmap_linear  # type: ignore[attr-defined]
    return base, window


def toggle_full_screen(window: GraphicsWindow, windowed_size: tuple[int, int]) -> None:
    pipe, full = window.get_pipe(), not window.is_fullscreen()
    size = (pipe.display_width, pipe.display_height) if full else windowed_size
    window.request_properties(WindowProperties(fullscreen=full, size=size))
