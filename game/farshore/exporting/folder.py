"""An export's folder. New files are written aside and moved in together, and no file of anyone else's is touched."""

import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import filelock

from farshore.common.errors import FarshoreError
from farshore.common.files import flush_file
from farshore.exporting.manifest import (
    MANIFEST,
    WRITTEN_BY,
    ExportedObject,
    ExportManifest,
    file_digest,
    in_the_way,
    read_manifest,
)

_WORK_FOLDER = ".farshore-export"
_INTERIM_MANIFEST = "interim.json"
_FLUSHING_THREADS = 16  # A file system serves flushes that wait together with one write of its journal.


class ExportFolder:
    """What one export adds to a folder, and what it makes out of date.

    A target adds files with `put` or `writing`, and lists what they hold in `objects`. It names in `superseded` any
    files of the `earlier` manifest that are to go if it adds any, and in `withdrawn` those that go in any case.
    Nothing in the folder changes before `deliver`.
    """

    def __init__(self, folder: Path, staging: Path) -> None:
        self._folder = folder
        self._staging = staging
        self._written: dict[str, str] = {}  # each file's SHA-256
        self._made_from: dict[str, str] = {}
        self.overwritable: set[str] = set()  # the names of files that the user lets it replace, whoever wrote them
        self.trusts_files = False  # whether `is_current` may spare itself reading each file
        self.earlier = read_manifest(folder)
        self.objects: list[ExportedObject] = []
        self.superseded: set[str] = set()
        self.withdrawn: set[str] = set()
        self.removed_count = 0  # how many superseded files `deliver` removed

    @property
    def written_count(self) -> int:
        """How many files this export has added."""
        return len(self._written)

    def names_held_in(self, files: Sequence[str]) -> set[str] | None:
        """Return the names of the objects that an earlier export put in these files, or None if it wrote none."""
        if self.earlier.files.keys().isdisjoint(files):
            return None
        return {entry.name for entry in self.earlier.objects if set(entry.files) <= set(files)}

    def is_current(self, name: str, made_from: str) -> bool:
        """Return whether an earlier export made this file from the same inputs, and it is still as it was left."""
        is_from_same = self.earlier.made_from.get(name) == made_from
        return is_from_same and (self.trusts_files or file_digest(self._folder / name) == self.earlier.files[name])

    def is_foreign(self, name: str) -> bool:
        """Return whether the folder has a file of this name that is not as an earlier export left it."""
        return file_digest(self._folder / name) not in ("", self.earlier.files.get(name))

    def path_of(self, name: str) -> Path:
        """Return where a file can be read now, whether this export has added it or an earlier one."""
        return (self._staging if name in self._written else self._folder) / name

    def digest_of(self, name: str) -> str:
        """Return the SHA-256 of a file that this export has added, or an earlier one."""
        return self._written.get(name) or self.earlier.files[name]

    def put(self, name: str, content: bytes, made_from: str | None = None) -> None:
        """Add a file. Its name starts from the export's folder, and has forward slashes.

        `made_from` is a hash of its inputs, which a later export can give to `is_current`.
        """
        with self.writing(name) as file:
            file.write(content)
        if made_from:
            self._made_from[name] = made_from

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        """Add a file that is written as a stream."""
        staged = self._staging / name
        try:
            staged.parent.mkdir(parents=True, exist_ok=True)
            with staged.open("wb") as file:
                yield file
        except OSError as error:
            error.filename = error.filename or str(self._folder / name)
            raise
        self._written[name] = file_digest(staged)
        self._check_replaceable(name)

    def deliver(self) -> None:
        """Move the new files in. All writing comes first, so a full disk leaves the earlier export as it was."""
        if not (self._written or self.withdrawn):
            return
        leaving = (self.superseded | self.withdrawn) - self._written.keys()
        self._stage_manifests(leaving)
        self._flush_staged_files()
        for name in self._written:  # An export can take hours, so a file may have come in the way meanwhile.
            self._check_replaceable(name)
        self._move_in(leaving)

    def _flush_staged_files(self) -> None:
        staged = [self._staging / name for name in (*self._written, _INTERIM_MANIFEST, MANIFEST)]
        with ThreadPoolExecutor(_FLUSHING_THREADS) as pool:
            list(pool.map(flush_file, staged))

    def _move_in(self, leaving: set[str]) -> None:
        (self._staging / _INTERIM_MANIFEST).replace(self._folder / MANIFEST)
        for name in self._written:
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._staging / name).replace(self._folder / name)
        for name in leaving:
            self._remove(name)
        (self._staging / MANIFEST).replace(self._folder / MANIFEST)

    def _stage_manifests(self, leaving: set[str]) -> None:
        """Write the final manifest, and one that is true at every moment while files are being moved."""
        changing = sorted(leaving | self._written.keys())
        kept = self.earlier.without(set(changing))
        final = ExportManifest(WRITTEN_BY, kept.files | self._written, kept.objects + self.objects)
        final.made_from = kept.made_from | self._made_from
        old_and_new = self.earlier.files, self._written
        digests = {name: [files[name] for files in old_and_new if name in files] for name in changing}
        interim = ExportManifest(WRITTEN_BY, kept.files, kept.objects, digests, kept.made_from)
        self._staging.mkdir(exist_ok=True)
        (self._staging / MANIFEST).write_bytes(final.encoded())
        (self._staging / _INTERIM_MANIFEST).write_bytes(interim.encoded())

    def _check_replaceable(self, name: str) -> None:
        """Refuse to go on if the user's own file, or one that the user has changed, has this name."""
        path = self._folder / name
        our_digests = self._written[name], self.earlier.files.get(name)
        if path.parent.is_file():
            raise in_the_way(path.parent)
        if name in self.overwritable and path.is_file():
            return
        if path.is_symlink() or (path.exists() and file_digest(path) not in our_digests):
            raise in_the_way(path)

    def _remove(self, name: str) -> None:
        """Remove an earlier file unless the user has changed it, and then its folder if that is empty."""
        path = self._folder / name
        is_inside = path.resolve().is_relative_to(self._folder.resolve())
        if is_inside and file_digest(path) == self.earlier.files[name]:
            path.unlink()
            self.removed_count += 1
            with suppress(OSError):
                path.parent.rmdir()


@contextmanager
def exporting_into(folder: Path) -> Iterator[ExportFolder]:
    """Lock a folder for an export, and deliver its files unless the block fails. A killed export's are cleared."""
    work = folder / _WORK_FOLDER
    staging = work / "files"
    if work.is_symlink():
        raise in_the_way(work)
    work.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(work / "lock", timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise FarshoreError(f"{folder}: another export is writing to it. Try again when that has ended.") from None
    try:
        shutil.rmtree(staging, ignore_errors=True)
        export_folder = ExportFolder(folder, staging)
        yield export_folder
        export_folder.deliver()
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            (work / "lock").unlink(missing_ok=True)
            work.rmdir()
