"""Reading a server's configuration as the server does. It holds passwords, so no message here quotes a value."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

from farshore.common.files import paths_in
from farshore.formats.errors import FormatError, reading
from farshore.formats.text import read_text

SIMULATOR_INI = "OpenSim.ini"
DEFAULTS_INI = "OpenSimDefaults.ini"
ROBUST_INIS = ("Robust.ini", "Robust.HG.ini")

_SECTION = re.compile(r"\s*\[\s*(?P<name>.*?)\s*\]")
_SETTING = re.compile(r'\s*(?P<key>[^;=]+?)\s*=\s*(?:"(?P<quoted>[^"]*)"|(?P<bare>[^;]*))')
_REFERENCE = re.compile(r"\$\{(?:(?P<section>[^|}]*)\|)?(?P<key>[^}]*)\}")
_MAX_REPLACEMENTS = 100  # in one value; more means that references form a circle
_MAX_VALUE_LETTERS = 100_000

_Values = dict[tuple[str, str], str]  # by section and key, both in lower case


class Configuration:
    """The settings of the server in one folder."""

    def __init__(self, folder: Path, values: _Values) -> None:
        self.folder = folder
        self._values = values

    @classmethod
    def of_simulator(cls, folder: Path) -> "Configuration":
        """Read a simulator's files, of which a later one wins. A folder with none gives no settings."""
        values = _with_includes(folder, [folder / DEFAULTS_INI, folder / SIMULATOR_INI])
        overrides = [path for path in paths_in(folder / "config") if path.suffix.lower() == ".ini"]
        return cls(folder, values | _with_includes(folder, overrides))

    @classmethod
    def of_robust(cls, path: Path) -> "Configuration":
        """Read the file of a grid's services."""
        return cls(path.parent, _with_includes(path.parent, [path]))

    def get(self, section: str, key: str) -> str:
        """Return a value with its references replaced. A setting that is absent is empty."""
        value = self._values.get((section.lower(), key.lower()), "")
        for _ in range(_MAX_REPLACEMENTS):
            reference = _REFERENCE.search(value)
            if reference is None:
                return value
            referred = self._referred(reference["section"] or section, reference["key"])
            value = value[: reference.start()] + referred + value[reference.end() :]
            if len(value) > _MAX_VALUE_LETTERS:
                break
        raise FormatError(f"[{section}] {key} in its configuration refers to itself.")

    def of_service(self, section: str, key: str) -> str:
        """Return a database setting from a service's own section, or else from the one that all services share."""
        return self.get(section, key) or self.get("DatabaseService", key)

    def path(self, section: str, key: str) -> Path | None:
        """Return the file or folder that a setting names, if it is set."""
        value = self.get(section, key)
        return path_in(self.folder, value) if value else None

    def _referred(self, section: str, key: str) -> str:
        is_environment = section.lower() == "environment"
        value = os.environ.get(key) if is_environment else None
        value = value or self._values.get((section.lower(), key.lower()))
        if is_environment and not value:
            raise FormatError(f"its configuration takes {key} from the environment. Set that as for the server.")
        if value is None:
            raise FormatError(f"its configuration refers to [{section}] {key}, which is not set.")
        return value


def path_in(folder: Path, written: str) -> Path:
    """Return a path as a server in this folder means it, even if that server runs on Windows."""
    return folder / written.replace("\\", "/")


def _with_includes(folder: Path, paths: Iterable[Path]) -> _Values:
    """Read these files, and after them each that one includes. One that is missing is passed over."""
    values: _Values = {}
    queue = list(paths)
    seen = {path.resolve() for path in queue}
    for path in queue:  # It grows meanwhile.
        if not path.is_file():
            continue
        own = _settings_in(path)
        values |= own
        patterns = [value for (_, key), value in own.items() if key.startswith("include-")]
        for included in (match for pattern in patterns for match in _matching(folder, pattern)):
            if included.resolve() not in seen:
                seen.add(included.resolve())
                queue.append(included)
    return values


def _matching(folder: Path, pattern: str) -> list[Path]:
    names = glob.glob(pattern.replace("\\", "/"), root_dir=folder)  # noqa: PTH207 - The pattern may be absolute.
    if not names:
        paths_in(path_in(folder, pattern).parent)  # This fails if the cause is a folder that may not be read.
    return [folder / name for name in sorted(names)]


def _settings_in(path: Path) -> _Values:
    with reading(path):
        text = read_text(path, errors="replace")  # The server does the same, and its comments are in many encodings.
    values = {}
    section = ""
    for line in text.splitlines():
        if heading := _SECTION.match(line):
            section = heading["name"].lower()
        elif setting := _SETTING.match(line):
            values[section, setting["key"].lower()] = setting["quoted"] or (setting["bare"] or "").strip()
    return values
