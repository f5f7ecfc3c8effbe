"""What lies over the picture, and the rules for which of it shows."""

from direct.showbase.ShowBase import ShowBase

from farshore.play.flight import Flight
from farshore.play.help_panel import make_help_panel
from farshore.play.hud import Hud
from farshore.play.map_view import MapView
from farshore.play.menu import Menu
from farshore.play.mouse import Mouse


class Overlays:
    """The HUD, and at most one of the help, the menu and the map. The last two free the mouse and stop the player."""

    def __init__(self, base: ShowBase, mouse: Mouse, menu: Menu) -> None:
        self.hud = Hud(base)
        self.help = make_help_panel()
        self.menu = menu
        self.map: MapView | None = None
        self.paused = False  # whether the menu shows
        self._base = base
        self._mouse = mouse
        self._flight: Flight | None = None

    @property
    def is_playing(self) -> bool:
        """Whether the player can move."""
        return not self.paused and self.map is None

    @property
    def shows_help(self) -> bool:
        return not self.help.is_hidden()

    def follow(self, flight: Flight | None) -> None:
        """Take note of a new flight, or that there is none."""
        self._close_map()
        self._flight = flight

    def update(self, flight: Flight) -> None:
        """Bring the HUD and the map up to date for this frame."""
        self.hud.update(flight)
        if self.map:
            self.map.update()

    def pause(self) -> None:
        """Show the menu. If it shows already, it keeps its page."""
        self._close_map()
        if not self.paused:
            self.menu.show()
            self.help.hide()
        self.paused = True
        self._mouse.capture(False)

    def resume(self) -> None:
        """Go back to the flight. With none, the menu stays."""
        if self._flight is None:
            self.pause()
            return
        self._close_map()
        self.menu.hide()
        self.paused = False
        self._mouse.capture(True)

    def escape(self) -> None:
        """Close what is open, or else show the menu."""
        if self.map:
            self._close_map()
        elif self.paused:
            self.resume()
        elif self.shows_help:
            self.help.hide()
        else:
            self.pause()

    def toggle_help(self) -> None:
        was_shown = self.shows_help
        self.resume()
        if was_shown or self.paused:
            self.help.hide()
        else:
            self.help.show()

    def toggle_map(self) -> None:
        if self.map is None and self._flight:
            self.resume()
            self.help.hide()
            self._mouse.capture(False)
            self.map = MapView(self._base, self._flight, self._teleport)
        elif self.map and not self.map.search.is_typing:
            self._close_map()

    def _close_map(self) -> None:
        if self.map:
            self.map.close()
            self.map = None
            self._mouse.capture(not self.paused)

    def _teleport(self, x: float, y: float) -> None:
        assert self._flight is not None
        self._flight.teleport(x, y)
        self._close_map()
