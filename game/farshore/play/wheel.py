"""The mouse wheel. The engine reports a trackpad's swipe as dozens of notches, and does not say how long each is."""

_BURST = 3.0  # steps that a quick turn of a wheel gives in full
_STEPS_A_SECOND = 1.5  # after those; a swipe glides on for about a second


class Wheel:
    """Turns the wheel's events into steps, at a limited rate."""

    def __init__(self) -> None:
        self._allowed = _BURST
        self._last_time = 0.0
        self._last_direction = 0

    def steps(self, direction: int, now: float) -> float:
        """How far one event goes, from -1 to 1. `direction` is 1 or -1, and `now` is in seconds."""
        if direction == self._last_direction:
            self._allowed = min(self._allowed + (now - self._last_time) * _STEPS_A_SECOND, _BURST)
        else:
            self._allowed = _BURST  # so that going too far can be undone at once
        self._last_time = now
        self._last_direction = direction
        taken = min(self._allowed, 1.0)
        self._allowed -= taken
        return direction * taken
