"""The pause menu: worlds to open, and settings."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import psutil

from farshore.api.opening import DEMOS
from farshore.importing.finding import Kind, kind_of, natural_order
from farshore.play.preferences import Preferences
from farshore.play.widgets import ACCENT, DIM, Label, button, panel
from farshore.scene.settings import QUALITIES, Settings
from farshore.world.world import INDEX

_ROW, _ROWS = 0.105, 8
_CHOICES: dict[str, tuple[str, Sequence[Any]]] = {
    "quality": ("Quality", ("auto", *QUALITIES)),
    "fov": ("Field of view", range(40, 121, 5)),
    "mouse_sensitivity": ("Mouse speed", (0.03, 0.05, 0.08, 0.12, 0.17, 0.24, 0.35, 0.5)),
    "invert_mouse": ("Invert mouse", (False, True)),
}

Entry = tuple[str, Callable[[], object]]


class Host(Protocol):
    settings: Settings
    preferences: Preferences

    def resume(self) -> None: ...
    def quit(self) -> None: ...
    def open(self, name: str) -> None: ...
    def change(self, setting: str, value: Any) -> None: ...


class Menu:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.frame = panel(0.72, 0.8)
        Label(self.frame, 0, 0.65, "Farshore", "centre", scale=0.095)
        self.status = Label(self.frame, 0, -0.6, align="centre", fg=ACCENT, scale=0.038, wordwrap=35)
        self._page = panel(0, 0, self.frame)
        self.frame.hide()

    def show(self) -> None:
        self.frame.show()
        host = self._host
        self._list(
            [("Resume", host.resume), ("Open a world", self._worlds), ("Settings", self._settings), ("Quit", host.quit)]
        )
        Label(self._page, 0, -0.1, "F1 shows the controls", "centre", fg=DIM)

    def say(self, text: str) -> None:
        self.status.set(text[:260])

    def _list(self, entries: Sequence[Entry], below: Sequence[Entry] = (), title: str = "") -> None:
        self._page.destroy()
        self._page = panel(0, 0, self.frame)
        Label(self._page, 0, 0.54, title[-56:], "centre", fg=DIM)
        for row, (text, command) in enumerate(entries):
            button(self._page, 0, 0.44 - row * _ROW, text, command, 0.62)
        for column, (text, command) in enumerate(below):
            half = 0.63 / len(below)
            button(self._page, (2 * column + 1) * half - 0.63, -0.46, text, command, half - 0.01)

    def _worlds(self) -> None:
        recent = [name for name in reversed(self._host.preferences.places) if name not in DEMOS]
        entries: list[Entry] = [(f"Demo: {name}", partial(self._host.open, name)) for name in DEMOS]
        entries.append(("A file or folder...", partial(self._browse, Path.cwd())))
        entries += ((name, partial(self._host.open, name)) for name in recent)
        self._list(entries[:_ROWS], [("Back", self.show)])

    def _browse(self, folder: Path, first: int = 0) -> None:
        try:
            paths = [
                p for p in folder.iterdir() if p.name[0] != "." and (p.is_dir() or kind_of(p.name) is not Kind.OTHER)
            ]
            paths.sort(key=lambda path: (not path.is_dir(), natural_order(path.name)))
            entries = list(map(self._entry, paths[first : first + _ROWS]))
        except OSError as error:
            self.say(f"{folder}: {error.strerror}")
            return
        below: list[Entry] = [
            ("Back", self._worlds),
            ("Up", self._drives if folder == folder.parent else partial(self._browse, folder.parent)),
        ]
        below.append(("Open all", partial(self._host.open, str(folder))))
        if len(paths) > _ROWS:
            below.append(("More", partial(self._browse, folder, first + _ROWS if first + _ROWS < len(paths) else 0)))
        self._list(entries, below, str(folder))

    def _drives(self) -> None:
        roots = [Path(disk.mountpoint) for disk in psutil.disk_partitions()]
        self._list([(str(root), partial(self._browse, root)) for root in roots[:_ROWS]], [("Back", self._worlds)])

    def _entry(self, path: Path) -> Entry:
        if path.is_dir() and not os.path.isfile(path / INDEX):  # noqa: PTH113 - Path's raises for a private folder
            return path.name + "/", partial(self._browse, path)
        return path.name, partial(self._host.open, str(path))

    def _settings(self) -> None:
        self._list([], [("Back", self.show)])
        for row, (name, (title, _)) in enumerate(_CHOICES.items()):
            value, y = getattr(self._host.settings, name), 0.44 - row * _ROW
            text = (
                ("on" if value else "off") if isinstance(value, bool) else f"{value:g}" if name != "quality" else value
            )
            Label(self._page, -0.62, y - 0.014, title, scale=0.05)
            Label(self._page, 0.31, y - 0.014, text, "centre", scale=0.05, fg=ACCENT)
            for x, sign, step in ((0.06, "<", -1), (0.56, ">", 1)):
                button(self._page, x, y, sign, partial(self._step, name, step), 0.06)

    def _step(self, name: str, step: int) -> None:
        choices, value = _CHOICES[name][1], getattr(self._host.settings, name)
        place = choices.index(value if value in choices else min(choices, key=lambda choice: abs(choice - value)))
        self._host.change(
            name, choices[1 - place if len(choices) == 2 else min(max(place + step, 0), len(choices) - 1)]
        )
        self._settings()
