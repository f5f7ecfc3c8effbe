"""The game: it wires a window, the controls and the player to a scene."""

import gc
import sys
from functools import partial

from direct.showbase.ShowBase import ShowBase
from direct.task.Task import Task
from panda3d.core import GraphicsWindow, ModifierButtons, WindowProperties

from game.errors import FarshoreError
from game.play.hud import Hud
from game.play.keys import Keys
from game.play.mouse import Mouse
from game.play.player import Player
from game.scene.display import NO_OPENGL
from game.scene.scene import Scene
from game.scene.settings import Settings, View
from game.terrain.skirts import SEA_FLOOR
from game.world.records import Pose
from game.world.world import World

_LONGEST_FRAME = 0.5  # seconds; a longer stall does not fling the player
_HINT_SECONDS = 12.0


class Game:
    def __init__(self, world: World, settings: Settings, start: Pose) -> None:
        self.base = base = _open_window(settings.size)
        self._sensitivity = settings.mouse_sensitivity
        assert isinstance(base.win, GraphicsWindow)
        self._window = base.win
        self.scene = Scene(world, settings, base.win)
        self.player = Player(start, self._ground_at, self.scene.water_at)
        self.scene.look(self.player.pose, settle=True)
        self.keys, self.mouse = Keys(), Mouse(base.win)
        self.hud = Hud(base, resume=partial(self.pause, False), leave=base.taskMgr.stop)
        self.paused = self._focused = False
        self._bind()
        self.pause(False)

    def run(self) -> None:
        # Keeps the collector's pauses, and the loaders' hold on the interpreter, well under a frame.
        gc.freeze()
        sys.setswitchinterval(0.0005)
        with self.scene:
            self.base.run()

    def pause(self, paused: bool) -> None:
        self.paused = paused
        self.mouse.capture(not paused)
        (self.hud.menu.show if paused else self.hud.menu.hide)()

    def toggle_view(self, view: View) -> None:
        self.scene.set_view(View.PLAIN if view is self.scene.view else view)
        self.hud.show_view(self.scene.view)

    def _bind(self) -> None:
        base = self.base
        self.keys.on_press("escape", lambda: self.pause(not self.paused))
        for view in list(View)[: View.DISTANCE]:
            self.keys.on_press(str(view.value), partial(self.toggle_view, view))
        base.accept("mouse1", setattr, [self.mouse, "dragging", True])
        base.accept("mouse1-up", setattr, [self.mouse, "dragging", False])
        base.taskMgr.add(self._frame, "frame")
        base.taskMgr.do_method_later(_HINT_SECONDS, lambda _: self.hud.show_view(self.scene.view), "hint")

    def _frame(self, task: Task) -> int:
        self._watch_focus()
        right, down = self.mouse.take_motion()
        self.player.turn(right * self._sensitivity, -down * self._sensitivity)
        intent = self.keys.take_intent()
        if not self.paused:
            self.player.advance(intent, min(self.base.clock.dt, _LONGEST_FRAME))
        pose, land = self.player.pose, self.scene.ground.land
        self.scene.look(pose, task.time)
        plot = land.plot(land.cell_at(pose.x, pose.y))
        floor = max(self._ground_at(pose.x, pose.y), self.scene.water_at(pose.x, pose.y))
        self.hud.show_place(plot.region if plot else "Open sea", pose, pose.z - floor)
        return Task.cont

    def _watch_focus(self) -> None:
        was_focused, self._focused = self._focused, bool(self._window.get_properties().foreground)
        if was_focused and not self._focused:
            self.keys.release_all()
            self.pause(True)

    def _ground_at(self, x: float, y: float) -> float:
        ground = self.scene.ground_at(x, y)
        return self.scene.water_at(x, y) - SEA_FLOOR / 2 if ground is None else ground


def _open_window(size: tuple[int, int]) -> ShowBase:
    base = ShowBase(windowType="none")
    base.windowType = "onscreen"
    base.make_default_pipe(printPipeTypes=False)
    base.open_main_window(props=WindowProperties(title="Farshore", size=size), requireWindow=False)
    if not base.win or base.win.get_gsg().get_driver_shader_version_major() < 3:
        raise FarshoreError(NO_OPENGL)
    base.disable_mouse()
    base.camNode.active = False  # the scene brings its own cameras
    base.win.set_clear_color_active(False)
    for thrower in base.buttonThrowers or ():
        thrower.node().modifier_buttons = ModifierButtons()  # type: ignore[attr-defined]  # the stubs forget the NodePath
    return base
