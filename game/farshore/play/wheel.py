"""The mouse wheel. Panda3D reports a trackpad's swipe as dozens of events, and does not say how long each is."""

_MAX_BURST = 3.0  # notches that a quick turn of a wheel gives in full
_NOTCHES_A_SECOND = 1.5  # after those; a swipe glides on for about a second


class Wheel:
    """Turns the wheel's events into notches, at a limited rate."""

    def __init__(self) -> None:
        self._allowance = _MAX_BURST
        self._last_time = 0.0
        self._last_direction = 0

    def notches(self, direction: int, now: float) -> float:
        """Return how far one event goes, from -1 to 1. `direction` is 1 or -1, and `now` is in seconds."""
        if direction == self._last_direction:
            earned = (now - self._last_time) * _NOTCHES_A_SECOND
            self._allowance = min(self._allowance + earned, _MAX_BURST)
        else:
            self._allowance = _MAX_BURST  # Going too far can be undone at once.
        self._last_time = now
        self._last_direction = direction
        taken = min(self._allowance, 1.0)
        self._allowance -= taken
        return direction * taken
