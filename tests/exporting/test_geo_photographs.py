"""The photographs that `farshore photograph` takes for OpenDroneMap."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from farshore.geometry.pose import Pose
from tests.support import archives
from tests.support.archives import write_oar
from tests.support.built_up import FULLBRIGHT, RED, ROOM
from tests.support.raycast import Camera


def test_photographs_are_taken_where_geo_txt_says(farshore):
    marker = archives.block((60, 60, 43), (5, 5, 5), RED, flags=FULLBRIGHT)
    farshore("import", write_oar("a.oar", objects=[marker, *ROOM]), "-o", "w", "--cell", "1000,1000")
    assert farshore("photograph", "w", "-o", "odm", "--size", "160x120").code == 0
    zone, *lines = Path("odm/geo.txt").read_text().splitlines()
    assert zone == "WGS84 UTM 31N"
    assert 50 <= len(lines) <= 100
    for name, *numbers in (line.split() for line in lines[:50:7]):
        east, north, up, yaw, pitch = map(float, numbers[:5])
        with Image.open(f"odm/images/{name}") as photograph:
            assert photograph.getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] == 36
            pixels = np.asarray(photograph).astype(int)
        camera = Camera(Pose(east - 500_000, north - 1_000_000, up, yaw, pitch - 90), (160, 120), 53.13)
        rows, cols = np.nonzero(pixels[..., 0] > pixels[..., 1] + 120)
        ray = camera.rays(cols, rows).mean(axis=0)
        toward = (60, 60, 43) - camera.eye
        assert np.linalg.norm(np.cross(ray, toward)) < 1
    assert "not empty" in farshore("photograph", "w", "-o", "odm").err
