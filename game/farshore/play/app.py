"""The game: it wires a window, the controls and the menus to a flight."""

import dataclasses
import gc
import logging
import sys
from pathlib import Path
from typing import Any, NamedTuple

from direct.task.Task import Task
from panda3d.core import ClockObject

from farshore.api.opening import DEMOS, is_at_hand
from farshore.baking.jobs import BAKER_VERSION
from farshore.common.errors import FarshoreError
from farshore.geometry.pose import Pose
from farshore.importing.finding import is_address
from farshore.importing.source import ImportOptions
from farshore.play.bindings import bind
from farshore.play.flight import Flight
from farshore.play.hud import Hud
from farshore.play.keys import Keys
from farshore.play.map_view import MapView
from farshore.play.menu import Menu
from farshore.play.mouse import Mouse
from farshore.play.opener import Opener, ready_to_fly
from farshore.play.player import Intent
from farshore.play.preferences import Preferences, Visit
from farshore.play.screen import Screen
from farshore.play.viewpoints import Viewpoints
from farshore.play.window import open_window
from farshore.scene.display import is_software
from farshore.scene.settings import Settings
from farshore.world.summary import groups_of
from farshore.world.world import World

_LONGEST_FRAME = 0.5  # seconds; a longer stall does not fling the player
_IDLE_RATE = 5  # frames a second
_WATCH = 2.0  # seconds between looks at whether the world was baked anew
_NUDGE = 12  # pixels of the mouse that end a tour

log = logging.getLogger(__name__)


class Destination(NamedTuple):
    """What to fly, and where to start."""

    name: str
    options: ImportOptions = ImportOptions()
    at: tuple[float, float, float] | None = None
    look: tuple[float, float] | None = None
    tour: bool = False

    @property
    def key(self) -> str:
        """The same from any folder."""
        return self.name if self.name in DEMOS or is_address(self.name) else str(Path(self.name).absolute())


class Game:
    def __init__(self, destination: Destination, overrides: dict[str, Any]) -> None:
        self.preferences = Preferences.load()
        self.settings = Settings.load(
            **self.preferences.overrides() | {k: v for k, v in overrides.items() if v is not None}
        )
        # What the command line names is opened before the window, so that its errors reach the terminal.
        folder = ready_to_fly(destination.name, destination.options) if is_at_hand(destination.name) else None
        self.base, self.window = open_window(self.settings.size, self._recover)
        self.screen, self.keys, self.mouse = Screen(self.base), Keys(), Mouse(self.window)
        self.screen.reset(self.settings)
        self.hud, self.menu = Hud(self.base), Menu(self)
        self.flight: Flight | None = None
        self.map: MapView | None = None
        self.paused = self._focused = self.tour_just_ended = False
        self._destination = self._coming = destination
        self._opener: Opener | None = None
        self._arrived, self._watched = True, 0.0
        self.base.clock.mode = ClockObject.M_limited
        self.base.clock.set_frame_rate(_IDLE_RATE)
        bind(self)
        if folder:
            self._arrive(folder)
        else:
            self._set_out(destination)
        self.base.taskMgr.add(self._frame, "frame")

    def run(self) -> None:
        # Keeps the loaders' hold on the interpreter well under a frame.
        sys.setswitchinterval(0.0005)
        try:
            self.base.run()
        finally:
            if self._opener:
                self._opener.stop()
            self._leave()

    def resume(self) -> None:
        self._pause(self.flight is None)

    def quit(self) -> None:
        self.base.taskMgr.stop()

    def open(self, name: str) -> None:
        visit = self.preferences.places.get(name)
        self._set_out(Destination(name, visit.options) if visit else Destination(name))

    def change(self, setting: str, value: Any) -> None:
        self.settings = dataclasses.replace(self.settings, **{setting: value})
        setattr(self.preferences, setting, value)
        self.preferences.save()
        if self.flight and setting == "quality":
            self.screen.reset(self.settings)
            self._reload(self.flight)
        elif self.flight:
            self.flight.fov = self.settings.fov

    def escape(self) -> None:
        if self.map:
            self._close_map()
        elif not self.hud.help.is_hidden() and not self.paused:
            self.hud.help.hide()
        else:
            self._pause(not self.paused or self.flight is None)

    def toggle_help(self) -> None:
        shown = not self.hud.help.is_hidden()
        self.resume()
        (self.hud.help.hide if shown or self.paused else self.hud.help.show)()

    def toggle_map(self) -> None:
        if self.map is None and self.flight:
            self.resume()
            self.hud.help.hide()
            self.mouse.capture(False)
            self.map = MapView(self.base, self.flight, self._teleport)
        elif self.map and not self.map.typing:
            self._close_map()

    def any_button(self, _: str = "") -> None:
        if self.flight and self.flight.tour and self._touring:
            self.flight.place(self.flight.pose)
            self.tour_just_ended = True

    def _recover(self, error: FarshoreError) -> bool:
        """Leave a world that cannot be read any more for the menu. Return whether there was one to leave."""
        if self.flight is None:
            return False
        log.error("%s", error)
        self._leave()
        self.screen.hide()
        self.hud.clear()
        self._pause(True)
        self.menu.say(str(error))
        return True

    def _frame(self, task: Task) -> int:
        self._watch_focus()
        self._hear_news()
        (right, down), intent, self.tour_just_ended = self.mouse.take_motion(), self.keys.take_intent(), False
        if flight := self.flight:
            if abs(right) + abs(down) > _NUDGE:
                self.any_button()
            if intent != Intent() and not self.map:
                self.hud.help.hide()
            sensitivity = self.settings.mouse_sensitivity
            flight.turn(right * sensitivity, down * sensitivity * (1 if self.settings.invert_mouse else -1))
            if not (self.paused or self.map):
                flight.advance(intent, min(self.base.clock.dt, _LONGEST_FRAME))
            self._touring = flight.tour is not None
            adapts = self.settings.quality == "auto" and not (self.paused or self.map)
            self.screen.show(
                flight.scene, self._multisamples, self.base.clock.dt if adapts else None, covered=bool(self.map)
            )
            flight.draw(task.time)
            self.hud.update(flight)
            if self.map:
                self.map.update()
            self._watch_world(flight, task.time)
        return Task.cont

    def _pause(self, paused: bool) -> None:
        self._close_map()
        if paused and not self.paused:  # a menu that is open keeps its page
            self.menu.show()
            self.hud.help.hide()
        elif not paused:
            self.menu.frame.hide()
        self.paused = paused
        self.mouse.capture(not paused)

    def _close_map(self) -> None:
        if self.map:
            self.map.close()
            self.map = None
            self.mouse.capture(not self.paused)

    def _teleport(self, x: float, y: float) -> None:
        assert self.flight is not None
        self.flight.teleport(x, y)
        self._close_map()

    def _watch_focus(self) -> None:
        was_focused, self._focused = self._focused, bool(self.window.get_properties().foreground)
        if was_focused and not self._focused:
            self.keys.release_all()
            self._pause(True)
        # Drawing would also take the cores from a world that is being made.
        idle = self.paused and not (self._focused and self._arrived)
        self.base.clock.mode = ClockObject.M_limited if idle else ClockObject.M_normal

    def _set_out(self, destination: Destination) -> None:
        if self._opener:
            self._opener.stop()
        self._coming, self._opener, self._arrived = destination, Opener(destination.name, destination.options), False
        self._pause(True)
        self.menu.say(
            f"Opening {Path(destination.name).name}..."
            + " A demo is made once, in under a minute." * (destination.name in DEMOS)
        )

    def _hear_news(self) -> None:
        for kind, text in self._opener.news() if self._opener else ():
            if kind != "ready":
                (self.menu.say if self.paused or not self._arrived else self.hud.say)(text)
                self._arrived |= kind == "failed"
            elif not self._arrived:
                try:
                    self._arrive(Path(text))
                except FarshoreError as error:
                    self.menu.say(str(error))

    def _arrive(self, folder: Path) -> None:
        world, destination = World(folder), self._coming
        viewpoints = Viewpoints(world)
        visit = None if destination.at or destination.look else self.preferences.places.get(destination.key)
        left = visit.pose if visit and visit.options == destination.options and viewpoints.is_near(visit.pose) else None
        group = None if destination.at or left else viewpoints.group
        flight = self._start(
            world,
            dataclasses.replace(self.settings, group=group),
            left or viewpoints.choose(destination.at, destination.look),
        )
        self._destination, self._arrived = destination, True
        if world.properties.baked != BAKER_VERSION and not self._opener:
            self._opener = Opener(str(folder), ImportOptions())
        self.menu.say("")
        self.resume()
        if destination.tour:
            flight.start_tour()
        elif not self.preferences.has_seen_help:
            self.preferences.has_seen_help = True
            self.hud.help.show()

    def _start(self, world: World, settings: Settings, pose: Pose) -> Flight:
        self._leave()
        self._multisamples = settings.quality_on(is_software(self.window)).multisamples
        self.flight, self._touring = (
            Flight(world, settings, self.screen.buffer(self._multisamples), self.screen.scale, pose),
            False,
        )
        # Keeps the collector's pauses well under a frame.
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        return self.flight

    def _leave(self) -> None:
        self._close_map()
        if flight := self.flight:
            self.flight = None
            if not is_address(self._destination.name):  # which may hold a password
                self.preferences.remember(self._destination.key, Visit(self._destination.options, flight.lasting_pose))
            self.preferences.save()
            flight.close()

    def _watch_world(self, flight: Flight, now: float) -> None:
        if now > self._watched + _WATCH and not (self.map or flight.tour or flight.scene.frozen):
            self._watched = now
            try:
                if flight.world.is_baked_anew():
                    self._reload(flight)
            except FarshoreError as error:
                if self.flight is None:
                    raise
                self.hud.say(str(error))  # What is loaded can still be flown.

    def _reload(self, flight: Flight) -> None:
        scene, world = flight.scene, World(flight.folder)
        kept: dict[str, Any] = {"hour": scene.hour, "view": scene.view, "all_groups": scene.all_groups}
        kept |= {"group": scene.group if any(g.id == scene.group for g in groups_of(world)) else None}
        self._start(world, dataclasses.replace(self.settings, **kept), flight.lasting_pose).carry_on_from(flight)
