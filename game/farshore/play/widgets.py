"""The look of the overlays. Lengths are in half heights of the window, so text scales with the display."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from direct.gui.DirectButton import DirectButton
from direct.gui.DirectFrame import DirectFrame
from direct.gui.OnscreenText import OnscreenText
from panda3d.core import NodePath, TextNode

from farshore.common.wording import plain_text

# Colours are red, green, blue and alpha, from 0 to 1.
WHITE = (1, 1, 1, 0.94)
DIM = (0.72, 0.8, 0.88, 1)
ACCENT = (1, 0.82, 0.5, 1)
PANEL = (0.03, 0.06, 0.1, 0.84)
_TEXT_SHADOW = (0, 0, 0, 0.85)
_BUTTON_READY = (0.16, 0.27, 0.38, 1)
_BUTTON_PRESSED = (0.12, 0.2, 0.3, 1)
_BUTTON_UNDER_POINTER = (0.26, 0.43, 0.58, 1)

BASELINE_DROP = 0.014  # Text whose baseline is this far below a row's middle looks centred in the row.
_LABEL_SCALE = 0.042
_BUTTON_TEXT_SCALE = 0.048
_BUTTON_HALF_HEIGHT = 0.045
_LETTERS_PER_HALF_WIDTH = 76  # that fit on a button, at the font's mean width
_ELLIPSIS = "..."
_ALIGNMENTS = {"left": TextNode.A_left, "right": TextNode.A_right, "centre": TextNode.A_center}


class Label:
    """Text that can be changed cheaply in every frame, and in which nothing is taken for markup."""

    def __init__(
        self,
        parent: NodePath[Any],
        x: float,
        y: float,
        text: str = "",
        align: Literal["left", "right", "centre"] = "left",
        **style: Any,
    ) -> None:
        """Put the start, end or middle of the first baseline at x, y. `style` has keywords for `OnscreenText`."""
        defaults: dict[str, Any] = {"scale": _LABEL_SCALE, "fg": WHITE, "shadow": _TEXT_SHADOW}
        defaults["align"] = _ALIGNMENTS[align]
        self._node = OnscreenText(parent=parent, pos=(x, y), mayChange=True, **defaults | style)
        self.text = ""
        self.set(text)

    def set(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self._node.text = "\n".join(plain_text(line) for line in text.split("\n"))


def panel(half_width: float, half_height: float, parent: NodePath[Any] | None = None) -> DirectFrame:
    """Make a dark rectangle around the origin of its parent, which by default is the middle of the window."""
    return DirectFrame(parent, frameSize=(-half_width, half_width, -half_height, half_height), frameColor=PANEL)


def container(parent: NodePath[Any]) -> DirectFrame:
    """Make an invisible parent for widgets that are to be destroyed together."""
    return panel(0, 0, parent)


def button(
    parent: NodePath[Any], x: float, y: float, text: str, command: Callable[[], object], half_width: float
) -> DirectButton:
    """Make a button with its middle at x, y."""
    return DirectButton(
        parent=parent,
        pos=(x, 0, y),
        command=command,
        text=plain_text(_shortened(text, int(half_width * _LETTERS_PER_HALF_WIDTH))),
        text_scale=_BUTTON_TEXT_SCALE,
        text_pos=(0, -BASELINE_DROP),
        text_fg=WHITE,
        relief="flat",
        frameSize=(-half_width, half_width, -_BUTTON_HALF_HEIGHT, _BUTTON_HALF_HEIGHT),
        frameColor=[_BUTTON_READY, _BUTTON_PRESSED, _BUTTON_UNDER_POINTER],
    )


def _shortened(text: str, max_letters: int) -> str:
    """Cut off the start of a text that is too long, since the end of a path says the most."""
    if len(text) <= max_letters:
        return text
    kept = max_letters - len(_ELLIPSIS)
    return _ELLIPSIS + text[-kept:]
