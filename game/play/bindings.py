"""What each key does in the game."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from panda3d.core import Filename

from game.play.flight import Flight
from game.play.window import toggle_full_screen
from game.resources import pictures_folder
from game.scene.settings import View

if TYPE_CHECKING:
    from game.play.app import Game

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
    for key, wheel, step in (("=", "wheel_up", 1), ("-", "wheel_down", -1)):
        game.keys.on_press(key, partial(_step, game, step))
        game.base.accept(wheel, _roll, [game, step])
    game.keys.on_press("escape", game.escape)
    game.base.accept("m", game.toggle_map)  # by its letter: on AZERTY the key in that place is a comma
    game.keys.on_press("tab", lambda: game.map.search() if game.map else None)
    game.keys.on_press("f1", game.toggle_help)
    game.keys.on_press("f2", partial(_screenshot, game))
    game.keys.on_press("f3", lambda: setattr(game.hud, "shows_statistics", not game.hud.shows_statistics))
    game.keys.on_press("f11", lambda: toggle_full_screen(game.window, game.settings.size))
    game.base.accept("mouse1", _mouse_button, [game, True])
    game.base.accept("mouse1-up", _mouse_button, [game, False])
    game.base.accept("any-button", game.any_button)


def _toggle_view(view: View, flight: Flight) -> None:
    flight.scene.set_view(View.PLAIN if view is flight.scene.view else view)


def _step(game: "Game", step: int) -> None:
    if not (game.map and game.map.typing):
        _roll(game, step)


def _roll(game: "Game", step: int) -> None:
    if game.map:
        game.map.zoom(_ZOOM_STEP**step)
    elif game.flight:
        game.flight.change_speed(_SPEED_STEP**step)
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
    game.base.graphicsEngine.render_frame()
    game.base.graphicsEngine.render_frame()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        saved = game.window.save_screenshot(Filename.from_os_specific(str(path)))
    except OSError:
        saved = False
    game.base.aspect2d.show()
    game.hud.say(f"Saved {path}" if saved else f"{path.parent} cannot be written.")
