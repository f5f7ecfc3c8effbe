"""The keyboard. Movement keys are bound by position, so that they sit together on AZERTY too."""

from collections.abc import Callable

from direct.showbase.DirectObject import DirectObject

from farshore.play.player import Intent

_HELD = {
    "forward": ("w", "arrow_up"),
    "back": ("s", "arrow_down"),
    "left": ("a", "arrow_left"),
    "right": ("d", "arrow_right"),
    "up": ("r",),
    "down": ("f",),
    "run": ("lshift", "rshift"),
    "jump": ("space",),
    "zoom": ("z",),
    "earlier": (",",),
    "later": (".",),
}
_ALT = ("lalt", "ralt")  # Option, on a Mac


class Keys(DirectObject):
    """Raw events carry no modifier, so every key works with Shift held."""

    def __init__(self) -> None:
        super().__init__()
        self._down: set[str] = set()
        self._tapped: set[str] = set()  # so that a tap shorter than a frame still counts
        for key in (key for keys in (*_HELD.values(), _ALT) for key in keys):
            self._watch(key, lambda: None)

    @property
    def alt_is_down(self) -> bool:
        return not self._down.isdisjoint(_ALT)

    def on_press(self, key: str, action: Callable[[], object]) -> None:
        self._watch(key, action)

    def release_all(self) -> None:
        self._down.clear()

    def take_intent(self) -> Intent:
        active, self._tapped = self._down | self._tapped, set()
        held = {action: not active.isdisjoint(keys) for action, keys in _HELD.items()}
        return Intent(
            forward=held["forward"] - held["back"],
            right=held["right"] - held["left"],
            up=held["up"] - held["down"],
            run=held["run"],
            jump=held["jump"],
            zoom=held["zoom"],
            wind=held["later"] - held["earlier"],
        )

    def _watch(self, key: str, action: Callable[[], object]) -> None:
        def press() -> None:
            if key not in self._down:  # not the keyboard's own repeat
                self._down.add(key)
                self._tapped.add(key)
                action()

        self.accept(f"raw-{key}", press)
        self.accept(f"raw-{key}-up", self._down.discard, [key])
