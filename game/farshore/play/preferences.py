"""What is remembered for each user. config.prc has the defaults, and the command line overrides both."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from farshore.common.files import replacing
from farshore.common.resources import user_folder
from farshore.geometry.pose import Pose
from farshore.importing.source import ImportOptions

_RECENT = 8


class Visit(msgspec.Struct):
    options: ImportOptions
    pose: Pose  # where it was left


class Preferences(msgspec.Struct):
    quality: Literal["auto", "low", "medium", "high", "ultra"] | None = None
    fov: Annotated[float, msgspec.Meta(ge=1, le=150)] | None = None
    mouse_sensitivity: float | None = None
    invert_mouse: bool | None = None
    has_seen_help: bool = False
    places: dict[str, Visit] = {}  # the recent worlds, the latest last

    @classmethod
    def load(cls) -> "Preferences":
        try:
            return msgspec.json.decode(_path().read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            return cls()

    def overrides(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("quality", "fov", "mouse_sensitivity", "invert_mouse")}

    def remember(self, world: str, visit: Visit) -> None:
        self.places.pop(world, None)
        self.places = dict([*self.places.items(), (world, visit)][-_RECENT:])

    def save(self) -> None:
        # A home that cannot be written must not stop the game.
        with suppress(OSError, UnicodeError), replacing(_path()) as partial:
            partial.write_bytes(msgspec.json.encode(self))


def _path() -> Path:
    return user_folder() / "preferences.json"
