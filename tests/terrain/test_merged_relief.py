"""The merging of four reliefs into one."""

import numpy as np

from farshore.terrain.pyramid import merge_relief
from farshore.terrain.relief import DRY


def test_a_rock_stays_above_water_up_the_pyramid():
    sea = np.full((256, 256, 5), 240, np.uint8)
    maps = sea.copy()
    maps[77, 91, 4] = DRY - 5
    for _ in range(6):
        maps = merge_relief([maps, sea, sea, None])
        assert (maps[..., 4] <= DRY).sum() == 1
