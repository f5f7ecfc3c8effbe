"""What is remembered for each user. config.prc has the defaults, and the command line overrides both."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from game.resources import user_folder
from game.world.records import Pose

_RECENT = 8


class Preferences(msgspec.Struct):
    quality: Literal["auto", "low", "medium", "high", "ultra"] | None = None
    fov: Annotated[float, msgspec.Meta(ge=1, le=150)] | None = None
    mouse_sensitivity: float | None = None
    invert_mouse: bool | None = None
    has_seen_help: bool = False
    places: dict[str, Pose] = {}  # where each recent world was left, the latest last

    @classmethod
    def load(cls) -> "Preferences":
        try:
            return msgspec.json.decode(_path().read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            return cls()

    def overrides(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("quality", "fov", "mouse_sensitivity", "invert_mouse")}

    def remember(self, world: str, pose: Pose) -> None:
        self.places.pop(world, None)
        self.places = dict([*self.places.items(), (world, pose)][-_RECENT:])

    def save(self) -> None:
        with suppress(OSError, UnicodeError):  # a home that cannot be written must not stop the game
            _path().with_suffix(".part").write_bytes(msgspec.json.encode(self))
            _path().with_suffix(".part").replace(_path())


def _path() -> Path:
    return user_folder() / "preferences.json"
