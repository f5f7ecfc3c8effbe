"""Cutouts keep their cover however far away they are."""

import numpy as np
import pytest

from tests.support import archives
from tests.support.files import picture


@pytest.mark.parametrize("solid_share", [0.15, 0.7])
def test_a_distant_cutout_covers_as_much_as_it_does_in_a_supersampled_picture(farshore, solid_share):
    is_solid = np.kron(np.random.default_rng(1).random((64, 64)) < solid_share, np.ones((4, 4), bool))
    pixels = np.dstack([np.full((256, 256, 3), (255, 0, 0)), 255 * is_solid])
    texture = archives.new_uuid(1)
    screen = archives.block((128, 200, 60), (20, 0.01, 20), texture=texture)
    archives.write_oar("a.oar", assets={texture: archives.jpeg2000(pixels)}, objects=[screen])
    farshore("import", "a.oar", "-o", "w")

    def cover(side):
        """Return the share of the sky that is hidden, in a picture that shows the middle 18 m of the screen."""
        _, distances = picture(farshore, (128, 20, 60), (0, 0), "--fov", 5.7, "--detail", "full", size=f"{side}x{side}")
        return (distances < 190).mean()

    assert cover(600) == pytest.approx(is_solid.mean(), abs=0.03)
    assert cover(24) == pytest.approx(cover(600), abs=0.05)
