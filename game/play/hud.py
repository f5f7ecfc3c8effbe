"""Text over the picture, and the pause menu."""

from collections.abc import Callable
from typing import Any

from direct.gui.DirectButton import DirectButton
from direct.gui.DirectFrame import DirectFrame
from direct.gui.OnscreenText import OnscreenText
from direct.showbase.ShowBase import ShowBase
from panda3d.core import TextNode

from game.scene.settings import View
from game.world.records import Pose

_WHITE, _SHADOW = (1, 1, 1, 0.92), (0, 0, 0, 0.7)

_CONTROLS = (
    ("Mouse", "look"),
    ("W A S D, arrows", "move"),
    ("R, F", "up, down"),
    ("Shift", "run"),
    ("Space", "jump"),
    ("1 to 6", "debug views"),
    ("0", "plain view"),
)
_CAPTIONS = {
    View.NORMAL: "Normal map: red faces east, green north, blue up",
    View.SHADOW: "Shadow map: white where the sun reaches",
    View.CLIFF: "Cliff details: orange where the cliff texture shows",
    View.HEIGHT: "Height map: black is the lowest ground, white the highest",
    View.LEVELS: "Levels: full is red, high orange, medium green, and tiles cyan to purple as they grow",
    View.WIREFRAME: "Wireframe, coloured by level",
}


class Hud:
    def __init__(self, base: ShowBase, resume: Callable[[], None], leave: Callable[[], None]) -> None:
        style: dict[str, Any] = {
            "scale": 0.045,
            "fg": _WHITE,
            "shadow": _SHADOW,
            "align": TextNode.A_left,
            "mayChange": True,
        }
        self._status = OnscreenText(parent=base.a2dBottomLeft, pos=(0.04, 0.04), **style)
        self._caption = OnscreenText(parent=base.a2dTopLeft, pos=(0.04, -0.07), **style)
        self._caption.text = "W A S D move,  R and F go up and down,  Esc shows all the controls"
        self.menu = DirectFrame(frameSize=(-0.55, 0.55, -0.55, 0.55), frameColor=(0.03, 0.06, 0.1, 0.82))
        OnscreenText("Farshore", parent=self.menu, pos=(0, 0.41), scale=0.1, fg=_WHITE)
        for x, column in zip((-0.42, 0.12), zip(*_CONTROLS, strict=True), strict=True):
            OnscreenText("\n".join(column), parent=self.menu, pos=(x, 0.25), **style).setScale(0.06)
        for x, label, command in ((-0.23, "Resume", resume), (0.23, "Quit", leave)):
            DirectButton(
                parent=self.menu,
                pos=(x, 0, -0.41),
                command=command,
                text=label,
                text_scale=0.06,
                text_fg=_WHITE,
                relief="flat",
                frameSize=(-0.19, 0.19, -0.045, 0.08),
                frameColor=[(0.2, 0.33, 0.45, 1), (0.15, 0.25, 0.35, 1), (0.28, 0.45, 0.6, 1)],
            )
        self.menu.hide()

    def show_view(self, view: View) -> None:
        self._caption.text = _CAPTIONS.get(view, "")

    def show_place(self, region: str, pose: Pose, above_ground: float) -> None:
        # The engine reads control characters as markup.
        name = "".join(letter if letter.isprintable() else " " for letter in region)
        text = f"{name}    {pose.x:.0f}, {pose.y:.0f}    {above_ground:.0f} m up    heading {pose.heading:.0f}"
        if text != self._status.text:
            self._status.text = text
