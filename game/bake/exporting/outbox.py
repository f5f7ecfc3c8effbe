"""An export's folder. Its manifest lists what we wrote there, and nothing else in it is ever touched."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Literal

import msgspec

from game.errors import FarshoreError
from game.files import replacing

MANIFEST = "manifest.json"


class _Manifest(msgspec.Struct):
    written_by: Literal["Farshore"]
    files: dict[str, str]  # each one's SHA-256
    objects: list[dict[str, Any]]


class Outbox:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[str, str] = {}
        self.removed = 0
        self.objects: list[dict[str, Any]] = []
        try:
            self._earlier = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Manifest).files
        except FileNotFoundError:
            self._earlier = {}
        except msgspec.DecodeError:
            raise _in_the_way(folder / MANIFEST) from None

    def __enter__(self) -> "Outbox":
        self._folder.mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, failure: type | None, *_: object) -> None:
        """New batches replace the old ones, which would be uploaded by mistake."""
        if not self._files:
            return
        files = self._earlier | self._files
        if not failure and any(map(_is_in_a_batch, self._files)):
            for name in filter(_is_in_a_batch, self._earlier.keys() - self._files.keys()):
                self._remove(self._folder / name, files.pop(name))
        manifest = msgspec.json.encode(_Manifest("Farshore", files, self.objects))
        (self._folder / MANIFEST).write_bytes(msgspec.json.format(manifest, indent=1))

    def put(self, name: str, content: bytes) -> None:
        with self.writing(name) as file:
            file.write(content)

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        path = self._folder / name
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as partial:
            with partial.open("wb") as file:
                yield file
            digest = _digest(partial)
            if path.is_symlink() or (path.exists() and _digest(path) not in (digest, self._earlier.get(name))):
                raise _in_the_way(path)
        self._files[name] = digest

    def _remove(self, path: Path, digest: str) -> None:
        if path.resolve().is_relative_to(self._folder.resolve()) and _digest(path) == digest:
            path.unlink()
            self.removed += 1
            with suppress(OSError):
                path.parent.rmdir()


def _is_in_a_batch(name: str) -> bool:
    return re.fullmatch(r"batch\d+/[^/]+", name) is not None


def _digest(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _in_the_way(path: Path) -> FarshoreError:
    return FarshoreError(
        f"{path}: Farshore did not write this, or it has been changed. Move it, or choose another folder."
    )
