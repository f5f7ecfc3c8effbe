"""The panel that lists the controls."""

from typing import NamedTuple

from direct.gui.DirectFrame import DirectFrame

from farshore.play.widgets import ACCENT, DIM, Label, panel

_FIRST_ROW_Y = 0.2
_ROW_HEIGHT = 0.064


class _Column(NamedTuple):
    key_x: float
    action_x: float
    actions: dict[str, str]  # by their keys


_COLUMNS = (
    _Column(
        key_x=-0.8,
        action_x=-0.38,
        actions={
            "Mouse": "look",
            "W A S D, arrows": "move",
            "R, F": "up, down",
            "Shift": "run",
            "Space": "jump",
            "Mouse wheel": "speed",
            "Z": "binoculars",
            "Comma, stop": "move the clock",
            "C": "run the clock",
            "Esc": "menu",
        },
    ),
    _Column(
        key_x=0.12,
        action_x=0.39,
        actions={
            "M": "map",
            "T": "guided tour",
            "V": "miniature view",
            "G": "show all groups",
            "F1": "this help",
            "F2": "screenshot",
            "F3": "statistics",
            "Alt+Enter": "full screen, or F11",
            "1 to 6, 0": "debug views",
            "X": "freeze the levels",
        },
    ),
)


def make_help_panel() -> DirectFrame:
    """Make the panel, hidden, in the middle of the window."""
    frame = panel(half_width=0.92, half_height=0.47)
    Label(frame, x=0, y=0.33, text="Farshore", align="centre", scale=0.085)
    for column in _COLUMNS:
        for row, (key, action) in enumerate(column.actions.items()):
            y = _FIRST_ROW_Y - row * _ROW_HEIGHT
            Label(frame, column.key_x, y, key, fg=ACCENT)
            Label(frame, column.action_x, y, action, fg=DIM)
    frame.hide()
    return frame
