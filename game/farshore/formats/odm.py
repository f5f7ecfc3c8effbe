"""An OpenDroneMap project: photographs with their lens and place, and the way back from its model."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from farshore.common.arrays import Bytes, Floats
from farshore.formats.errors import FormatError
from farshore.formats.text import read_text

# ODM knows only real places, so a region's south-west corner is put here.
ZONE, ORIGIN = "WGS84 UTM 31N", (500_000.0, 1_000_000.0)
FOCAL_LENGTH = 36  # millimetres, on 36 mm film
_OFFSET_FILES = ("odm_georeferencing/coords.txt", "odm_georeferencing/odm_georeferencing_model_geo.txt", "coords.txt")
_ACCURACY = "0.05 0.05"  # metres, level and upright


def save_photograph(path: Path, pixels: Bytes) -> None:
    exif = Image.Exif()
    exif[ExifTags.Base.Make], exif[ExifTags.Base.Model] = "Farshore", "Overflight"
    exif.get_ifd(ExifTags.IFD.Exif).update(
        {ExifTags.Base.FocalLengthIn35mmFilm: FOCAL_LENGTH, ExifTags.Base.FocalLength: float(FOCAL_LENGTH)}
    )
    Image.fromarray(pixels).save(path, quality=95, exif=exif)


def geo_text(cameras: Mapping[str, tuple[float, ...]]) -> str:
    """cameras: by file name, metres from the region's corner, compass heading, and pitch. ODM's pitch 0 looks down."""
    lines = (
        f"{name} {ORIGIN[0] + x:.3f} {ORIGIN[1] + y:.3f} {z:.3f} {heading:.3f} {pitch + 90:.3f} 0 {_ACCURACY}"
        for name, (x, y, z, heading, pitch) in cameras.items()
    )
    return "\n".join([ZONE, *lines]) + "\n"


def model_offset(model: Path) -> Floats | None:
    """What moves ODM's model to metres from the region's corner. None if it is in no project of ours."""
    folder = model.absolute().parent
    for path in (parent / name for parent in (folder, folder.parent) for name in _OFFSET_FILES):
        if path.is_file():
            try:
                east, north = map(float, read_text(path).splitlines()[1].split()[:2])
            except (IndexError, ValueError):
                raise FormatError(f"{path} should have an easting and a northing on its second line.") from None
            offset = np.array([east - ORIGIN[0], north - ORIGIN[1], 0])
            return offset if np.abs(offset).max() < 20_000 else None
    return None
