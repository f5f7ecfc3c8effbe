"""The map's search for a region by name."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from direct.gui.DirectEntry import DirectEntry
from direct.gui.DirectFrame import DirectFrame

from farshore.common.wording import folded
from farshore.exporting.maps.picture import MapPainter
from farshore.play.widgets import PANEL, WHITE, Label, button, container
from farshore.world.cells import Block

_HINT = "Search by name"
_HINT_COLOUR = (1, 1, 1, 0.45)
_MAX_MATCHES = 6  # More would hide the middle of the map.

# Lengths are in half heights of the window.
_FIELD_X = -0.4
_FIELD_Y = 0.88
_TEXT_SCALE = 0.05
_FIRST_MATCH_Y = 0.79
_MATCH_HEIGHT = 0.095
_MATCH_HALF_WIDTH = 0.415  # as wide as the field


class RegionSearch:
    """A text field at the top of the map, above a button for each of the best matches."""

    def __init__(self, parent: DirectFrame, painter: Future[MapPainter], go_to: Callable[[Block], None]) -> None:
        """`painter` knows the regions once it has loaded. `go_to` is called with the block of the chosen one."""
        self._parent = parent
        self._painter = painter
        self._go_to = go_to
        self._searched_text = ""
        self._matches: list[str] = []
        self._buttons = container(parent)
        self._field = DirectEntry(
            parent,
            scale=_TEXT_SCALE,
            pos=(_FIELD_X, 0, _FIELD_Y),
            width=16,  # This and the padding are in units of the text's scale.
            pad=(0.3, 0.15),
            text_fg=WHITE,
            frameColor=PANEL,
            relief="flat",
            command=self._choose_best,
            suppressKeys=False,  # Escape must still reach the game.
        )
        self._hint = Label(parent, _FIELD_X, _FIELD_Y, _HINT, scale=_TEXT_SCALE, fg=_HINT_COLOUR)

    @property
    def is_typing(self) -> bool:
        return bool(self._field.guiItem.get_focus())

    def start_typing(self) -> None:
        self._field["focus"] = 1

    def update(self) -> None:
        """Search again if the text has changed."""
        self._hint.set("" if self.is_typing or self._field.get() else _HINT)
        text = self._field.get().strip()
        if text != self._searched_text and self._painter.done():
            self._searched_text = text
            self._matches = self._best_matches(text) if text else []
            self._list_matches()

    def _best_matches(self, text: str) -> list[str]:
        """Return the names that hold the text. Those that start with it come first, and then the shortest."""
        wanted = folded(text)
        names = [name for name, spelling in self._painter.result().spellings.items() if wanted in spelling]
        names.sort(key=lambda name: (not folded(name).startswith(wanted), len(name), name))
        return names[:_MAX_MATCHES]

    def _list_matches(self) -> None:
        self._buttons.destroy()
        self._buttons = container(self._parent)
        for row, name in enumerate(self._matches):
            y = _FIRST_MATCH_Y - row * _MATCH_HEIGHT
            button(self._buttons, 0, y, name, partial(self._choose, name), _MATCH_HALF_WIDTH)
        if self._searched_text and not self._matches:
            Label(self._buttons, x=0, y=0.78, text="No region has such a name", align="centre")

    def _choose_best(self, _text: str) -> None:
        self._painter.result()  # Enter may be pressed before the regions have loaded.
        self.update()
        if self._matches:
            self._choose(self._matches[0])

    def _choose(self, name: str) -> None:
        self._go_to(self._painter.result().regions[name].block)
