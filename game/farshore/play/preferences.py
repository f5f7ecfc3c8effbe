"""What is remembered for each user. config.prc has the defaults, and the command line overrides both."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from farshore.common.files import replacing
from farshore.common.resources import user_folder
from farshore.geometry.pose import Pose
from farshore.importing.source import ImportOptions

_MAX_VISITS = 8  # as many as a page of the menu has rows


class Visit(msgspec.Struct):
    """How a world was last opened, and where the player left it."""

    options: ImportOptions
    pose: Pose


class Preferences(msgspec.Struct):
    """The contents of preferences.json. A setting is None until the user changes it in the menu."""

    quality: Literal["auto", "low", "medium", "high", "ultra"] | None = None
    fov: Annotated[float, msgspec.Meta(ge=1, le=150)] | None = None
    mouse_sensitivity: float | None = None
    invert_mouse: bool | None = None
    has_seen_help: bool = False
    places: dict[str, Visit] = {}  # the recent worlds by `Destination.key`, the latest last

    @classmethod
    def load(cls) -> "Preferences":
        """Read the user's file. If it is absent or damaged, start afresh."""
        try:
            return msgspec.json.decode(_path().read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            return cls()

    def overrides(self) -> dict[str, Any]:
        """Return the settings, as keywords for `Settings.load`."""
        return {
            "quality": self.quality,
            "fov": self.fov,
            "mouse_sensitivity": self.mouse_sensitivity,
            "invert_mouse": self.invert_mouse,
        }

    def remember(self, key: str, visit: Visit) -> None:
        """Make this visit the latest, and forget the oldest if there are too many."""
        self.places.pop(key, None)
        self.places[key] = visit
        while len(self.places) > _MAX_VISITS:
            oldest = next(iter(self.places))
            del self.places[oldest]

    def save(self) -> None:
        """Write the user's file, if that can be done. A home that cannot be written must not stop the game."""
        with suppress(OSError, UnicodeError), replacing(_path()) as temporary:
            temporary.write_bytes(msgspec.json.encode(self))


def _path() -> Path:
    return user_folder() / "preferences.json"
