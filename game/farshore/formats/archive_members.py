"""The files in an archive, packed or unpacked. They are read into memory, and never written anywhere."""

import gzip
import tarfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from farshore.formats.errors import FormatError

MAX_MEMBERS = 2_000_000
MAX_UNPACKED = 64 << 30  # bytes
MAX_MEMBER = 1 << 30  # the terrain of a region 16 km wide
_MAX_HEADER = 1 << 16  # a long name
_MAX_RATIO, _RATIO_FROM = 200, 1 << 30  # real archives unpack to under 50 times their size, but for level terrain


class Member(NamedTuple):
    parts: tuple[str, ...]  # of its path
    size: int
    read: Callable[[], bytes]  # only until the next member is taken
    progress: float  # how much of the archive lies before it, from 0 to 1


class _Header(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        """tarfile would read an extended header of any size into memory."""
        if self.size > (MAX_MEMBER if self.isreg() else _MAX_HEADER) or self.size < 0 or self.issparse():
            raise FormatError(f"{self.name[:80]!r} in it has {self.size:,} bytes; the limit is {MAX_MEMBER >> 20} MB.")
        return super()._proc_member(archive)  # type: ignore[misc,no-any-return]


def members_of(path: Path) -> Generator[Member, None, None]:
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file() and not file.is_symlink())
        for number, file in enumerate(files):
            yield Member(file.relative_to(path).parts, file.stat().st_size, file.read_bytes, number / len(files))
        return
    size = path.stat().st_size
    if not size:
        raise FormatError("the file is empty. Save or copy it again.")
    with path.open("rb") as raw, _unpacking():
        yield from _packed_members(raw, size)


def _packed_members(raw: IO[bytes], size: int) -> Generator[Member, None, None]:
    packed = raw.read(2) == b"\x1f\x8b"
    raw.seek(0)
    stream = gzip.GzipFile(fileobj=raw) if packed else raw
    with tarfile.open(fileobj=stream, mode="r:", tarinfo=_Header, encoding="utf-8", errors="replace") as archive:
        for count, header in enumerate(iter(archive.next, None)):
            archive.members.clear()  # type: ignore[attr-defined]  # it would keep every header
            unpacked = header.offset_data + header.size
            if count > MAX_MEMBERS or unpacked > min(MAX_UNPACKED, _RATIO_FROM + _MAX_RATIO * size):
                raise FormatError(
                    f"it unpacks to more than the limit: {MAX_MEMBERS:,} files, {MAX_UNPACKED >> 30} GB, "
                    f"or {_RATIO_FROM >> 30} GB and {_MAX_RATIO} times its own size."
                )
            if header.isreg():
                parts = tuple(part for part in header.name.replace("\\", "/").split("/") if part not in ("", "."))
                yield Member(parts, header.size, partial(_read, archive, header), raw.tell() / size)
        # tarfile takes a damaged header for the end. A true end is zeros, and reading them checks gzip's CRC.
        stream.seek(archive.offset)
        if stream.read(_MAX_HEADER * 16).strip(b"\0"):
            raise tarfile.ReadError("a file's header is unreadable")


def _read(archive: tarfile.TarFile, header: tarfile.TarInfo) -> bytes:
    with _unpacking():
        file = archive.extractfile(header)
        assert file is not None
        return file.read()


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, EOFError, gzip.BadGzipFile, zlib.error, RecursionError, ValueError) as error:
        raise FormatError(f"it is truncated, damaged or no archive ({error}). Save or copy it again.") from error
