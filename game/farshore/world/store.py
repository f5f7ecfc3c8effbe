"""A folder of assets, each a file that is named by its content."""

import hashlib
import os
import re
import stat
import uuid
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from farshore.common.errors import FarshoreError
from farshore.common.files import flush_file, flush_folder, replacing

AssetId = str  # a UUID in its usual text form
ASSET_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
MAX_ASSET_BYTES = 1 << 30
_FLUSHING_THREADS = 16  # A file system serves flushes that wait together with one write of its journal.


def asset_id(content: bytes) -> AssetId:
    """Return the name under which a store keeps this content."""
    return str(uuid.UUID(bytes=hashlib.sha256(content).digest()[:16], version=5))


@dataclass(frozen=True)
class Store:
    """One of a world's two asset stores. The world may be a stranger's, so neither names nor files are trusted."""

    folder: Path
    remedy: str  # what to tell a user who has lost one of these assets

    def path(self, asset: AssetId) -> Path:
        """Return where an asset is kept. A name that could lead out of the store is refused."""
        if not (isinstance(asset, str) and ASSET_ID.fullmatch(asset)):
            raise FarshoreError(f"{self.folder}: the index names {asset!r:.80}, which is no asset. {self.remedy}")
        return self.folder / f"{asset[:2]}/{asset}"

    def put(self, content: bytes, asset: AssetId | None = None) -> AssetId:
        """Store the content, or mend its damaged copy. A caller that knows its id already may pass that."""
        asset = asset or asset_id(content)
        path = self.path(asset)
        if os.access(path, os.F_OK) and self.is_whole(asset):
            return asset
        if not os.access(path.parent, os.F_OK):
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
        """Return an asset's content, after checking it against its name."""
        path = self.path(asset)
        try:
            facts = path.stat()
            if stat.S_ISREG(facts.st_mode) and facts.st_size <= MAX_ASSET_BYTES:
                content = path.read_bytes()
                if asset_id(content) == asset:
                    return content
        except FileNotFoundError:
            raise FarshoreError(f"{path}: this asset is missing. {self.remedy}") from None
        except OSError as error:
            raise FarshoreError(f"{path}: this asset is unreadable ({error.strerror}). {self.remedy}") from error
        raise FarshoreError(f"{path}: this asset is damaged. {self.remedy}")

    def is_whole(self, asset: AssetId) -> bool:
        """Return whether the asset is there and undamaged."""
        try:
            self.get(asset)
        except FarshoreError:
            return False
        return True

    def flush(self, assets: Collection[AssetId]) -> None:
        """Wait until these assets would outlast a power cut."""
        if not assets:
            return
        paths = [self.path(asset) for asset in assets]
        folders = {path.parent for path in paths} | {self.folder, self.folder.parent}
        with ThreadPoolExecutor(_FLUSHING_THREADS) as pool:
            list(pool.map(flush_file, paths))
            list(pool.map(flush_folder, folders))

    def names(self) -> set[str]:
        """Return every file's name, leftovers of interrupted writes included."""
        return {name for folder in self._subfolders() for name in os.listdir(folder)}  # noqa: PTH208 (paths are slow)

    def changed_since(self, nanoseconds: int) -> list[str]:
        """Return the names of the files that were written, moved or changed at or after this Unix time."""
        changed = []
        for folder in self._subfolders():
            for entry in list(os.scandir(folder)):
                facts = entry.stat(follow_symlinks=False)
                if max(facts.st_mtime_ns, facts.st_ctime_ns) >= nanoseconds:
                    changed.append(entry.name)
        return changed

    def remove(self, names: Iterable[str]) -> None:
        """Delete these assets, or leftovers of them. A file of any other name is not ours, and stays."""
        for name in names:
            if ASSET_ID.match(name) and Path(name).name == name:
                with suppress(PermissionError):  # on Windows, while a viewer reads it; the next bake tries again
                    (self.folder / name[:2] / name).unlink(missing_ok=True)

    def keep_only(self, wanted: Collection[AssetId]) -> None:
        """Delete every other asset."""
        self.remove(self.names().difference(wanted))

    def _subfolders(self) -> list[Path]:
        return [path for path in self.folder.glob("??") if path.is_dir()]
