"""What each key does in the game."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from PIL import Image

from farshore.common.errors import FarshoreError
from farshore.common.outputs import write_outputs
from farshore.common.resources import pictures_folder
from farshore.play.flight import Flight
from farshore.play.wheel import Wheel
from farshore.play.window import toggle_full_screen
from farshore.scene.frames import draw_frame
from farshore.scene.settings import View

if TYPE_CHECKING:
    from farshore.play.app import Game

_SPEED_STEP, _ZOOM_STEP = 2**0.5, 1.4


def bind(game: "Game") -> None:
    def in_flight(key: str, action: Callable[[Flight], object]) -> None:
        game.keys.on_press(key, lambda: action(game.flight) if game.flight and not game.map else None)

    for view in list(View)[: View.DISTANCE]:
        in_flight(str(view.value), partial(_toggle_view, view))
    in_flight("v", Flight.toggle_miniature)
    in_flight("x", Flight.toggle_frozen)
    in_flight("c", lambda flight: setattr(flight, "clock_runs", not flight.clock_runs))
    in_flight("g", lambda flight: setattr(flight.scene, "all_groups", not flight.scene.all_groups))
    in_flight("t", lambda flight: None if game.tour_just_ended or game.paused else flight.start_tour())
    wheel = Wheel()
    for key, event, direction in (("=", "wheel_up", 1), ("-", "wheel_down", -1)):
        game.keys.on_press(key, partial(_press_step_key, game, direction))
        game.base.accept(event, _roll_wheel, [game, wheel, direction])
    game.keys.on_press("escape", game.escape)
    game.base.accept("m", game.toggle_map)  # by its letter: on AZERTY the key in that place is a comma
    game.keys.on_press("tab", lambda: game.map.search() if game.map else None)
    game.keys.on_press("f1", game.toggle_help)
    game.keys.on_press("f2", partial(_screenshot, game))
    game.keys.on_press("f3", lambda: setattr(game.hud, "shows_statistics", not game.hud.shows_statistics))
    full_screen = partial(toggle_full_screen, game.window, game.settings.size)
    game.keys.on_press("f11", full_screen)
    # macOS keeps F11 for itself.
    game.keys.on_press("enter", lambda: full_screen() if game.keys.alt_is_down else None)
    game.base.accept("mouse1", _mouse_button, [game, True])
    game.base.accept("mouse1-up", _mouse_button, [game, False])
    game.base.accept("any-button", game.any_button)


def _toggle_view(view: View, flight: Flight) -> None:
    flight.scene.set_view(View.PLAIN if view is flight.scene.view else view)


def _press_step_key(game: "Game", direction: int) -> None:
    if not (game.map and game.map.typing):
        _change_zoom_or_speed(game, direction)


def _roll_wheel(game: "Game", wheel: Wheel, direction: int) -> None:
    _change_zoom_or_speed(game, wheel.steps(direction, game.base.clock.real_time))


def _change_zoom_or_speed(game: "Game", steps: float) -> None:
    if game.map:
        game.map.zoom(_ZOOM_STEP**steps)
    elif game.flight:
        game.flight.change_speed(_SPEED_STEP**steps)
        game.hud.say(f"Speed x {game.flight.speed:.2g}")


def _mouse_button(game: "Game", down: bool) -> None:
    game.mouse.dragging = down and not game.map
    if game.map:
        (game.map.press if down else game.map.release)()


def _screenshot(game: "Game") -> None:
    """Without the HUD."""
    path = pictures_folder() / f"{datetime.now():%Y-%m-%d %H.%M.%S.%f}"[:-4]
    path = path.with_name(path.name + ".png")
    game.base.aspect2d.hide()
    draw_frame()
    draw_frame()  # the first has now been flipped onto the screen
    game.base.aspect2d.show()
    shown = game.window.get_screenshot()
    size = shown.get_x_size(), shown.get_y_size()
    picture = Image.frombytes("RGB", size, bytes(shown.get_ram_image_as("RGB")), "raw", "RGB", 0, -1)
    try:
        write_outputs({path: lambda file: picture.save(file, "PNG", compress_level=3)})
    except FarshoreError as error:
        game.hud.say(str(error))
    else:
        game.hud.say(f"Saved {path}")
