"""The input that is read in every frame: the mouse's motion and the keys that are held."""

from farshore.play.flight import Flight
from farshore.play.keys import Keys
from farshore.play.mouse import Mouse
from farshore.play.overlays import Overlays
from farshore.play.player import Intent
from farshore.play.session import Session
from farshore.play.tour import Tour

_MAX_JITTER = 12  # pixels in a frame; a mouse that moves farther was meant to, and ends a tour


class Steering:
    """Gives the player's input to the flight, and passes control between the player and a tour."""

    def __init__(self, keys: Keys, mouse: Mouse, session: Session, overlays: Overlays) -> None:
        self._keys = keys
        self._mouse = mouse
        self._session = session
        self._overlays = overlays
        # T starts a tour and any key ends one. These two keep one press of T from doing both, in either order.
        self._tour_of_last_frame: Tour | None = None
        self._tour_just_ended = False

    def read_input(self) -> Intent:
        """Turn the view by the mouse's motion, and return what the held keys ask for. Call it once a frame."""
        motion = self._mouse.take_motion()
        intent = self._keys.take_intent()
        self._tour_just_ended = False
        flight = self._session.flight
        if flight is None:
            return intent

        if abs(motion.right) + abs(motion.down) > _MAX_JITTER:
            self.end_tour()
        if intent != Intent() and not self._overlays.map:
            self._overlays.help.hide()

        settings = self._session.settings
        pixels_up = motion.down if settings.invert_mouse else -motion.down
        flight.turn(motion.right * settings.mouse_sensitivity, pixels_up * settings.mouse_sensitivity)
        self._tour_of_last_frame = flight.tour
        return intent

    def start_tour(self, flight: Flight) -> None:
        if not (self._tour_just_ended or self._overlays.paused):
            flight.start_tour()

    def end_tour(self) -> None:
        """Give control back to the player, if a tour has it."""
        flight = self._session.flight
        if flight and flight.tour and self._tour_of_last_frame:
            flight.end_tour()
            self._tour_just_ended = True
