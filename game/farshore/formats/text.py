"""Reading text in whichever Unicode encoding an editor has saved it."""

import json
from pathlib import Path

from farshore.formats.errors import FormatError

MAX_TEXT = 256 << 20  # bytes


def text_of(content: bytes, errors: str = "strict") -> str:
    """Decode bytes as UTF-8, or as the other Unicode encoding that the first of them show."""
    try:
        return content.decode(json.detect_encoding(content), errors)
    except UnicodeError as error:
        raise FormatError(f"it is not UTF-8 text ({error}). Save it as UTF-8.") from error


def read_text(path: Path, errors: str = "strict") -> str:
    """Return a file's text, unless the file is larger than MAX_TEXT."""
    if path.stat().st_size > MAX_TEXT:
        raise FormatError(f"it is larger than the limit of {MAX_TEXT >> 20} MB for text. Split it into several files.")
    return text_of(path.read_bytes(), errors)
