"""The reports of scripts/report_uploads.lsl, which say what UUID a grid gave to each uploaded asset."""

import re
from pathlib import Path

import msgspec

from farshore.formats.errors import FormatError, reading
from farshore.formats.text import read_text

# Braces around anything but more braces, which may however stand in a quoted string.
_FLAT_JSON_OBJECT = re.compile(r'\{(?:[^{}"]|"(?:[^"\\\n]|\\.)*")*\}')


class UploadReport(msgspec.Struct):
    """One uploaded asset. The fields are the keys of the report's JSON."""

    asset_name: str
    asset_uuid: str
    grid: str = ""
    # What the UUID names: "texture", "object", "mesh" or "other". Version 0.1.0's script did not say.
    asset_type: str = ""


def read_upload_reports(path: Path) -> list[UploadReport]:
    """Return every report in a file. Text between them is ignored, so a copy of the chat does as well as JSON."""
    with reading(path):
        texts = [text for text in _FLAT_JSON_OBJECT.findall(read_text(path)) if "asset_" in text]
        if not texts:
            raise FormatError("it holds no report with asset_name, asset_uuid and grid.")
        try:
            return [msgspec.json.decode(text, type=UploadReport) for text in texts]
        except msgspec.DecodeError as error:
            raise FormatError(f"a report in it is damaged ({error}). Copy it again.") from error
