"""When the levels are chosen again. A frame has one *turn* or more, each spent on choosing or on installing."""

from dataclasses import dataclass

from farshore.lod.eye import Eye
from farshore.lod.levels import Choice

_TURNS_A_SECOND = 55  # a little under 60, so that a frame at that rate has exactly one turn
_MAX_TURNS = 4  # in one frame
_INSTALL_TURNS_BETWEEN_CHOICES = 4  # unless the rings move


@dataclass
class PendingChoice:
    """A choice of levels that has been made, and is not yet shown."""

    eye: Eye
    choice: Choice
    is_prepared: bool = False  # whether its geometry has been made


class Schedule:
    """Remembers whether a choice is needed, and how far the current one has come."""

    def __init__(self) -> None:
        self.is_stale = True  # whether the eye, or what is loaded, has changed since the last choice began
        self.pending: PendingChoice | None = None
        self._install_turns = _INSTALL_TURNS_BETWEEN_CHOICES
        self._last_frame_time = 0.0

    @property
    def has_work(self) -> bool:
        return self.is_stale or self.pending is not None

    def turns_in_frame(self, seconds: float | None) -> int:
        """Return the turns of the frame that starts now. A slow frame has more, or loading would be slow too."""
        now = seconds or 0.0
        elapsed = now - self._last_frame_time
        self._last_frame_time = now
        return min(max(int(elapsed * _TURNS_A_SECOND), 1), _MAX_TURNS)

    def is_due(self, rings_have_moved: bool) -> bool:
        """Return whether a new choice should begin in this turn."""
        return self.is_stale and (rings_have_moved or self._install_turns >= _INSTALL_TURNS_BETWEEN_CHOICES)

    def note_new_eye(self, eye: Eye) -> None:
        """Ask for a new choice, and give up one that was made for other rings."""
        self.is_stale = True
        if self.pending and self.pending.eye.centre != eye.centre:
            self.pending = None

    def note_new_choice(self) -> None:
        self.is_stale = False
        self.pending = None
        self._install_turns = 0

    def note_install_turn(self) -> None:
        self._install_turns += 1
