"""Telling a compressed file by its content, since its name is often wrong."""

from typing import IO

_GZIP_MAGIC = b"\x1f\x8b"


def is_gzip(file: IO[bytes]) -> bool:
    """Return whether a file that is open at its start is in gzip, and go back to that start."""
    magic = file.read(len(_GZIP_MAGIC))
    file.seek(0)
    return magic == _GZIP_MAGIC
