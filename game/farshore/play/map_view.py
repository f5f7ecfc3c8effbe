"""The world map: drag to pan, the wheel to zoom, a click to teleport, and a search by name."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from direct.gui.DirectEntry import DirectEntry
from direct.showbase.ShowBase import ShowBase
from panda3d.core import CardMaker, Texture

from farshore.common.errors import FarshoreError
from farshore.common.wording import folded
from farshore.exporting.map_picture import SEA, MapPainter
from farshore.play.flight import Flight
from farshore.play.widgets import ACCENT, PANEL, WHITE, Label, button, panel
from farshore.world.cells import CELL

_CLICK = 0.012  # half heights of the window; a longer drag is no click
_RESULTS = 6
_TALLEST = 900  # pixels


class Window(NamedTuple):
    """The part of the grid that shows."""

    col: float  # its middle, in cells
    row: float
    half: float  # cells from there to its top


class MapView:
    def __init__(self, base: ShowBase, flight: Flight, go: Callable[[float, float], None]) -> None:
        self._base, self._flight, self._go = base, flight, go
        self._width = CELL * flight.world.properties.spacing
        self._worker = ThreadPoolExecutor(1)
        self._chart = self._worker.submit(MapPainter, flight.world)
        self.window = self._opening_window()
        self._drawn: Window | None = None
        self._drawing: tuple[Window, Future[Any]] | None = None
        self._grab: tuple[tuple[float, float], Window] | None = None
        self._frame = panel(9, 1)
        self._frame["frameColor"] = (*(part / 255 for part in SEA), 1)
        card = CardMaker("map")
        card.set_frame(-1, 1, -1, 1)
        self._card, self._texture = self._frame.attach_new_node(card.generate()), Texture("map")
        self._card.set_texture(self._texture)
        self._card.hide()
        self._marker = Label(self._frame.attach_new_node("marker"), 0, -0.035, "^", "centre", scale=0.13, fg=ACCENT)
        Label(
            self._frame, 0, -0.95, "Drag to pan, wheel to zoom, click to go there, Tab to search, M to close", "centre"
        )
        self._results = panel(0, 0, self._frame)
        self._search = DirectEntry(
            self._frame, scale=0.05, pos=(-0.4, 0, 0.88), width=16, text_fg=WHITE, frameColor=PANEL, relief="flat",
            pad=(0.3, 0.15), command=self._go_to_first, suppressKeys=False,
        )  # fmt: skip
        self._hint = Label(self._frame, -0.4, 0.88, "Search by name", scale=0.05, fg=(1, 1, 1, 0.45))
        self._found: tuple[str, list[str]] = "", []

    @property
    def typing(self) -> bool:
        return bool(self._search.guiItem.get_focus())

    def close(self) -> None:
        self._frame.destroy()
        self._worker.shutdown(wait=False, cancel_futures=True)

    def search(self) -> None:
        self._search["focus"] = 1

    def press(self) -> None:
        self._grab = (point, self.window) if (point := self._pointer()) else None

    def release(self) -> None:
        grab, self._grab = self._grab, None
        if grab and (point := self._pointer()) and np.hypot(*np.subtract(point, grab[0])) < _CLICK:
            col, row, half = self.window
            self._go((col + point[0] * half) * self._width, (row + point[1] * half) * self._width)

    def zoom(self, factor: float) -> None:
        """About the pointer."""
        (x, y), (col, row, half) = self._pointer() or (0, 0), self.window
        new = min(max(half / factor, 0.4), 1e5)
        self.window = Window(col + x * (half - new), row + y * (half - new), new)

    def update(self) -> None:
        if self._grab and (point := self._pointer()):
            (x, y), (col, row, half) = self._grab
            self.window = Window(col - (point[0] - x) * half, row - (point[1] - y) * half, half)
        self._redraw()
        (col, row, half), pose = self.window, self._flight.pose
        if drawn := self._drawn:  # the last picture follows the hand until a new one is ready
            self._card.set_pos((drawn.col - col) / half, 0, (drawn.row - row) / half)
            self._card.set_scale(drawn.half / half * self._base.get_aspect_ratio(), 1, drawn.half / half)
        marker = self._marker.node.get_parent()
        marker.set_pos((pose.x / self._width - col) / half, 0, (pose.y / self._width - row) / half)
        marker.set_r(pose.heading)
        self._hint.set("" if self.typing or self._search.get() else "Search by name")
        self._list_matches()

    def _opening_window(self) -> Window:
        """Centred on the group, and wide enough to show a player who is near it."""
        (col, row, cols, rows), pose = self._flight.scene.extent.block, self._flight.pose
        col_middle, row_middle, aspect = col + cols / 2, row + rows / 2, self._base.get_aspect_ratio()
        group = max(rows, cols / aspect) / 2
        player = max(abs(pose.y / self._width - row_middle), abs(pose.x / self._width - col_middle) / aspect)
        return Window(col_middle, row_middle, max(group * 1.12, player * 1.25 if player < 2 * group + 1 else 0))

    def _pointer(self) -> tuple[float, float] | None:
        watcher = self._base.mouseWatcherNode
        return (
            (watcher.get_mouse_x() * self._base.get_aspect_ratio(), watcher.get_mouse_y())
            if watcher.has_mouse()
            else None
        )

    def _redraw(self) -> None:
        if self._drawing and self._drawing[1].done():
            (self._drawn, future), self._drawing = self._drawing, None
            with suppress(FarshoreError):  # a bake may have taken a tile away
                picture = future.result()
                self._texture.setup_2d_texture(picture.width, picture.height, Texture.T_unsigned_byte, Texture.F_rgb8)
                self._texture.set_ram_image(picture.tobytes("raw", "BGR", 0, -1))
                self._card.show()
        if not self._drawing and self._drawn != self.window:
            assert self._base.win is not None
            (col, row, half), aspect = self.window, self._base.get_aspect_ratio()
            height = min(self._base.win.get_y_size(), _TALLEST)
            view = col - half * aspect, row + half, height / 2 / half, (round(height * aspect), height), False, True
            self._drawing = self.window, self._worker.submit(lambda: self._chart.result().draw(*view))

    def _list_matches(self) -> None:
        text = self._search.get().strip()
        if text == self._found[0] or not self._chart.done():
            return
        wanted = folded(text)
        names = (
            [name for name, spelling in self._chart.result().spellings.items() if wanted in spelling] if text else []
        )
        self._found = (
            text,
            sorted(names, key=lambda name: (not folded(name).startswith(wanted), len(name), name))[:_RESULTS],
        )
        self._results.destroy()
        self._results = panel(0, 0, self._frame)
        for row, name in enumerate(self._found[1]):
            button(self._results, 0, 0.79 - row * 0.095, name, partial(self._go_to, name), 0.415)
        if text and not names:
            Label(self._results, 0, 0.78, "No region has such a name", "centre")

    def _go_to_first(self, _: str) -> None:
        self._chart.result()
        self._list_matches()
        if self._found[1]:
            self._go_to(self._found[1][0])

    def _go_to(self, name: str) -> None:
        col, row, cols, rows = self._chart.result().regions[name].block
        self._go((col + cols / 2) * self._width, (row + rows / 2) * self._width)
