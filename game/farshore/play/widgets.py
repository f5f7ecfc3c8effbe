"""The look of the HUD and the menus. Sizes are in half heights of the window, so text scales with the display."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from direct.gui.DirectButton import DirectButton
from direct.gui.DirectFrame import DirectFrame
from direct.gui.OnscreenText import OnscreenText
from panda3d.core import NodePath, TextNode

from farshore.common.wording import plain_text

WHITE, DIM, ACCENT = (1, 1, 1, 0.94), (0.72, 0.8, 0.88, 1), (1, 0.82, 0.5, 1)
PANEL = (0.03, 0.06, 0.1, 0.84)
_BUTTON = [(0.16, 0.27, 0.38, 1), (0.12, 0.2, 0.3, 1), (0.26, 0.43, 0.58, 1)]
_ALIGNMENTS = {"left": TextNode.A_left, "right": TextNode.A_right, "centre": TextNode.A_center}


class Label:
    def __init__(
        self, parent: NodePath[Any], x: float, y: float, text: str = "", align: str = "left", **style: Any
    ) -> None:
        style = {"scale": 0.042, "fg": WHITE, "shadow": (0, 0, 0, 0.85), "align": _ALIGNMENTS[align], **style}
        self.node, self.text = OnscreenText(parent=parent, pos=(x, y), mayChange=True, **style), ""
        self.set(text)

    def set(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.node.text = "\n".join(map(plain_text, text.split("\n")))


def panel(half_width: float, half_height: float, parent: NodePath[Any] | None = None) -> DirectFrame:
    return DirectFrame(parent, frameSize=(-half_width, half_width, -half_height, half_height), frameColor=PANEL)


def button(
    parent: NodePath[Any], x: float, y: float, text: str, command: Callable[[], object], half_width: float
) -> DirectButton:
    most = int(half_width * 76)
    return DirectButton(
        parent=parent,
        pos=(x, 0, y),
        command=command,
        text=plain_text(text if len(text) <= most else "..." + text[3 - most :]),
        text_scale=0.048,
        text_pos=(0, -0.014),
        text_fg=WHITE,
        relief="flat",
        frameSize=(-half_width, half_width, -0.045, 0.045),
        frameColor=_BUTTON,
    )
