"""An OpenDroneMap (ODM) project: photographs with their lens and pose, and where the model that ODM makes belongs."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from farshore.common.arrays import Bytes, Floats
from farshore.formats.errors import FormatError
from farshore.formats.text import read_text
from farshore.geometry.pose import Pose

# ODM knows only real places, so a region's south-west corner is put at this one. The units are metres.
_ZONE = "WGS84 UTM 31N"
_CORNER_EASTING = 500_000.0
_CORNER_NORTHING = 1_000_000.0
_MAX_OFFSET = 20_000  # metres; a model that lies farther from that corner is of a real place

_FOCAL_LENGTH = 36  # millimetres on film 36 mm wide, which gives the overflight's field of view
_JPEG_QUALITY = 95  # It is high, since ODM would take a JPEG's blocks for features.
_ACCURACY = "0.05 0.05"  # metres, level and upright
_OFFSET_FILES = ("odm_georeferencing/coords.txt", "odm_georeferencing/odm_georeferencing_model_geo.txt", "coords.txt")


def save_photograph(path: Path, pixels: Bytes) -> None:
    """Save (height, width, 3) pixels, top row first, as a JPEG whose EXIF tells ODM about the lens."""
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Farshore"
    exif[ExifTags.Base.Model] = "Overflight"
    lens = exif.get_ifd(ExifTags.IFD.Exif)
    lens[ExifTags.Base.FocalLengthIn35mmFilm] = _FOCAL_LENGTH
    lens[ExifTags.Base.FocalLength] = float(_FOCAL_LENGTH)
    Image.fromarray(pixels).save(path, quality=_JPEG_QUALITY, exif=exif)


def geo_text(cameras: Mapping[str, Pose]) -> str:
    """Return the content of geo.txt, from each photograph's file name and its pose from the region's corner."""
    lines = [_ZONE]
    for name, pose in cameras.items():
        position = f"{_CORNER_EASTING + pose.x:.3f} {_CORNER_NORTHING + pose.y:.3f} {pose.z:.3f}"
        yaw_pitch_roll = f"{pose.heading:.3f} {pose.pitch + 90:.3f} 0"  # At ODM's pitch of 0, a camera looks down.
        lines.append(f"{name} {position} {yaw_pitch_roll} {_ACCURACY}")
    return "\n".join(lines) + "\n"


def model_offset(model: Path) -> Floats | None:
    """Return the (3,) offset that puts ODM's model in metres from its region's corner, if the project was ours."""
    folder = model.absolute().parent
    candidates = (parent / name for parent in (folder, folder.parent) for name in _OFFSET_FILES)
    path = next((candidate for candidate in candidates if candidate.is_file()), None)
    if path is None:
        return None
    try:
        second_line = read_text(path).splitlines()[1]
        easting, northing = map(float, second_line.split()[:2])
    except (IndexError, ValueError):
        raise FormatError(f"{path} should have an easting and a northing on its second line.") from None
    offset = np.array([easting - _CORNER_EASTING, northing - _CORNER_NORTHING, 0])
    return offset if np.abs(offset).max() < _MAX_OFFSET else None
