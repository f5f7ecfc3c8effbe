"""Opening the game's window."""

from direct.showbase.ShowBase import ShowBase
from panda3d.core import GraphicsWindow, ModifierButtons, SamplerState, TextNode, WindowProperties

from game.errors import FarshoreError
from game.scene.display import NO_OPENGL


def open_window(size: tuple[int, int]) -> tuple[ShowBase, GraphicsWindow]:
    base = ShowBase(windowType="none")
    base.windowType = "onscreen"
    base.make_default_pipe(printPipeTypes=False)
    base.open_main_window(props=WindowProperties(title="Farshore", size=size), requireWindow=False)
    window = base.win
    gsg = window.get_gsg() if window else None
    if (
        not isinstance(window, GraphicsWindow)
        or not gsg
        or (gsg.driver_version_major, gsg.driver_version_minor) < (3, 3)
    ):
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
