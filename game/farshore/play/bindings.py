"""What each press of a key or a mouse button does. The keys that act while they are held are in `keys.py`."""

from collections.abc import Callable
from functools import partial

from direct.showbase.ShowBase import ShowBase
from panda3d.core import GraphicsWindow

from farshore.common.errors import FarshoreError
from farshore.play.flight import Flight
from farshore.play.keys import Keys
from farshore.play.mouse import Mouse
from farshore.play.overlays import Overlays
from farshore.play.screenshots import save_screenshot
from farshore.play.session import Session
from farshore.play.steering import Steering
from farshore.play.wheel import Wheel
from farshore.play.window import ANY_BUTTON_EVENT, toggle_full_screen
from farshore.scene.settings import View

_SPEED_PER_NOTCH = 2**0.5  # Two notches double the speed.
_MAP_ZOOM_PER_NOTCH = 1.4  # Two notches about double the map's scale.


class Bindings:
    """Connects the input's events to their actions."""

    def __init__(self, base: ShowBase, window: GraphicsWindow, session: Session, overlays: Overlays) -> None:
        self._base = base
        self._window = window
        self._session = session
        self._overlays = overlays
        self._wheel = Wheel()

    def bind(self, keys: Keys, mouse: Mouse, steering: Steering) -> None:
        """Start to listen."""
        self._bind_flight_keys(keys, steering)
        self._bind_overlay_keys(keys)
        self._bind_window_keys(keys)
        self._bind_wheel(keys)
        self._base.accept("mouse1", self._press_mouse, [mouse])
        self._base.accept("mouse1-up", self._release_mouse, [mouse])
        self._base.accept(ANY_BUTTON_EVENT, lambda _button: steering.end_tour())

    def _bind_flight_keys(self, keys: Keys, steering: Steering) -> None:
        actions: dict[str, Callable[[Flight], None]] = {
            "c": Flight.toggle_clock,
            "g": Flight.toggle_all_groups,
            "t": steering.start_tour,
            "v": Flight.toggle_miniature,
            "x": Flight.toggle_frozen,
        }
        for view in View:
            if view is not View.DISTANCE:  # That one holds metres, for `shot --depth`, and is no picture.
                actions[str(view.value)] = partial(Flight.toggle_view, view=view)
        for key, action in actions.items():
            keys.on_press(key, partial(self._act_on_flight, action))

    def _bind_overlay_keys(self, keys: Keys) -> None:
        keys.on_press("escape", self._overlays.escape)
        keys.on_press("tab", self._start_search)
        keys.on_press("f1", self._overlays.toggle_help)
        keys.on_press("f3", self._overlays.hud.toggle_statistics)
        # M is bound by its letter, since on AZERTY the key in its place is a comma.
        self._base.accept("m", self._overlays.toggle_map)

    def _bind_window_keys(self, keys: Keys) -> None:
        toggle = partial(toggle_full_screen, self._window, self._session.settings.size)
        keys.on_press("f2", self._take_screenshot)
        keys.on_press("f11", toggle)
        keys.on_press("enter", lambda: toggle() if keys.alt_is_down else None)  # macOS keeps F11 for itself.

    def _bind_wheel(self, keys: Keys) -> None:
        self._base.accept("wheel_up", self._roll_wheel, [1])
        self._base.accept("wheel_down", self._roll_wheel, [-1])
        keys.on_press("=", partial(self._press_wheel_key, 1))
        keys.on_press("-", partial(self._press_wheel_key, -1))

    def _act_on_flight(self, action: Callable[[Flight], None]) -> None:
        if self._session.flight and not self._overlays.map:
            action(self._session.flight)

    def _start_search(self) -> None:
        if self._overlays.map:
            self._overlays.map.search.start_typing()

    def _take_screenshot(self) -> None:
        try:
            path = save_screenshot(self._base, self._window)
        except FarshoreError as error:
            self._overlays.hud.say(str(error))
        else:
            self._overlays.hud.say(f"Saved {path}")

    def _roll_wheel(self, direction: int) -> None:
        self._change_zoom_or_speed(self._wheel.notches(direction, self._base.clock.real_time))

    def _press_wheel_key(self, direction: int) -> None:
        map_view = self._overlays.map
        if not (map_view and map_view.search.is_typing):
            self._change_zoom_or_speed(direction)

    def _change_zoom_or_speed(self, notches: float) -> None:
        flight = self._session.flight
        if self._overlays.map:
            self._overlays.map.zoom(_MAP_ZOOM_PER_NOTCH**notches)
        elif flight:
            flight.change_speed(_SPEED_PER_NOTCH**notches)
            self._overlays.hud.say(f"Speed x {flight.speed_factor:.2g}")

    def _press_mouse(self, mouse: Mouse) -> None:
        mouse.is_dragging = self._overlays.map is None
        if self._overlays.map:
            self._overlays.map.press()

    def _release_mouse(self, mouse: Mouse) -> None:
        mouse.is_dragging = False
        if self._overlays.map:
            self._overlays.map.release()
