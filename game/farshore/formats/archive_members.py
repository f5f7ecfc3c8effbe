"""The files in a tar archive, or in a folder that one was unpacked to. They are read into memory, and never written."""

import gzip
import tarfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from farshore.formats.compression import is_gzip
from farshore.formats.errors import FormatError

MAX_MEMBERS = 2_000_000
MAX_UNPACKED = 64 << 30  # bytes
MAX_MEMBER = 1 << 30  # bytes of the terrain of a region 16 km wide

_MAX_HEADER = 1 << 16  # bytes of an extended header, which holds a long name
# Real archives unpack to under 50 times their size, apart from level terrain. The allowance is for that.
_MAX_RATIO = 200
_RATIO_ALLOWANCE = 1 << 30  # bytes
_CHECKED_END = 1 << 20  # bytes after the last file; tar pads its end with far fewer


class Member(NamedTuple):
    """One file in an archive."""

    parts: tuple[str, ...]  # of its path
    size: int  # bytes
    read: Callable[[], bytes]  # It works only until the next member is taken.
    progress: float  # how much of the archive lies before it, from 0 to 1


class _BoundedTarInfo(tarfile.TarInfo):
    """A tar header that checks its size first, since tarfile would read an extended one of any size into memory."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        limit = MAX_MEMBER if self.isreg() else _MAX_HEADER
        if not 0 <= self.size <= limit or self.issparse():
            raise FormatError(f"{self.name[:80]!r} in it has {self.size:,} bytes; the limit is {MAX_MEMBER >> 20} MB.")
        return super()._proc_member(archive)  # type: ignore[misc,no-any-return]


def members_of(path: Path) -> Generator[Member, None, None]:
    """Yield the regular files in a folder, or in a tar archive whether or not it is in gzip. Links are left out."""
    if path.is_dir():
        yield from _folder_members(path)
        return
    size = path.stat().st_size
    if not size:
        raise FormatError("the file is empty. Save or copy it again.")
    with path.open("rb") as file, _unpacking():
        yield from _tar_members(file, size)


def _folder_members(folder: Path) -> Iterator[Member]:
    files = sorted(file for file in folder.rglob("*") if file.is_file() and not file.is_symlink())
    for number, file in enumerate(files):
        yield Member(file.relative_to(folder).parts, file.stat().st_size, file.read_bytes, number / len(files))


def _tar_members(file: IO[bytes], size: int) -> Iterator[Member]:
    stream = gzip.GzipFile(fileobj=file) if is_gzip(file) else file
    with tarfile.open(fileobj=stream, mode="r:", tarinfo=_BoundedTarInfo, encoding="utf-8", errors="replace") as tar:
        for count, header in enumerate(iter(tar.next, None)):
            tar.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
            _check_limits(count, header.offset_data + header.size, size)
            if header.isreg():
                parts = tuple(part for part in header.name.replace("\\", "/").split("/") if part not in ("", "."))
                yield Member(parts, header.size, partial(_read_member, tar, header), file.tell() / size)
        # tarfile takes a damaged header for the end. A true end is zeros, and reading them checks gzip's CRC.
        stream.seek(tar.offset)
        if stream.read(_CHECKED_END).strip(b"\0"):
            raise tarfile.ReadError("a file's header is unreadable")


def _check_limits(member_count: int, unpacked_bytes: int, packed_bytes: int) -> None:
    max_unpacked = min(MAX_UNPACKED, _RATIO_ALLOWANCE + _MAX_RATIO * packed_bytes)
    if member_count > MAX_MEMBERS or unpacked_bytes > max_unpacked:
        raise FormatError(
            f"it unpacks to more than the limit: {MAX_MEMBERS:,} files, {MAX_UNPACKED >> 30} GB, "
            f"or {_RATIO_ALLOWANCE >> 30} GB and {_MAX_RATIO} times its own size."
        )


def _read_member(tar: tarfile.TarFile, header: tarfile.TarInfo) -> bytes:
    with _unpacking():
        file = tar.extractfile(header)
        assert file is not None
        return file.read()


@contextmanager
def _unpacking() -> Iterator[None]:
    """Turn the errors by which tarfile and gzip report damage into a FormatError."""
    try:
        yield
    except (tarfile.TarError, EOFError, gzip.BadGzipFile, zlib.error, RecursionError, ValueError) as error:
        raise FormatError(f"it is truncated, damaged or no archive ({error}). Save or copy it again.") from error
