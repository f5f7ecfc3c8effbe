"""Files named by their content."""

import hashlib
import os
import uuid
from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from game.errors import FarshoreError
from game.files import replacing

AssetId = str  # a UUID in its usual text form


def asset_id(content: bytes) -> AssetId:
    return str(uuid.UUID(bytes=hashlib.sha256(content).digest()[:16], version=5))


@dataclass(frozen=True)
class Store:
    folder: Path
    remedy: str  # what to tell a user who has lost one of these assets

    def path(self, asset: AssetId) -> Path:
        # Parsing keeps a stranger's index from naming a file outside the store.
        name = str(uuid.UUID(asset))
        return self.folder / name[:2] / name

    def put(self, content: bytes, asset: AssetId | None = None) -> AssetId:
        asset = asset or asset_id(content)
        path = self.path(asset)
        if not (path.exists() and path.read_bytes() == content):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with replacing(path) as partial:
                    partial.write_bytes(content)
            except OSError as error:
                # Windows will not rename over a file that is open, as it may be if another worker wrote it first.
                if not self.is_whole(asset):
                    error.filename = str(self.folder)
                    raise
        return asset

    def get(self, asset: AssetId) -> bytes:
        path = self.path(asset)
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            raise FarshoreError(f"{path}: this asset is missing. {self.remedy}") from None
        if asset_id(content) != asset:
            raise FarshoreError(f"{path}: this asset is damaged. {self.remedy}")
        return content

    def names(self) -> set[str]:
        """Every file's name, leftovers of interrupted writes included."""
        return {name for _, _, names in os.walk(self.folder) for name in names}

    def is_whole(self, name: str) -> bool:
        try:
            return asset_id((self.folder / name[:2] / name).read_bytes()) == name
        except FileNotFoundError:
            return False

    def changed_since(self, nanoseconds: int) -> list[str]:
        folders = (folder for folder in self.folder.glob("??") if folder.is_dir())
        stats = ((entry.name, entry.stat()) for folder in folders for entry in list(os.scandir(folder)))
        return [name for name, stat in stats if max(stat.st_mtime_ns, stat.st_ctime_ns) >= nanoseconds]

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(PermissionError):  # on Windows, while a viewer reads it; the next bake tries again
                (self.folder / name[:2] / name).unlink(missing_ok=True)

    def keep_only(self, wanted: Container[AssetId]) -> None:
        self.remove(name for name in self.names() if name not in wanted)
