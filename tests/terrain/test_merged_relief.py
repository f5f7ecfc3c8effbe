"""The merging of four reliefs into one."""

import numpy as np
import pytest

from farshore.terrain.pyramid import merge_relief
from farshore.terrain.relief import DRY


def test_a_rock_stays_above_water_up_the_pyramid():
    sea = np.full((256, 256, 5), 240, np.uint8)
    maps = sea.copy()
    maps[77, 91, 4] = DRY - 5
    for _ in range(6):
        maps = merge_relief([maps, sea, sea, None])
        assert (maps[..., 4] <= DRY).sum() == 1


@pytest.mark.parametrize("missing", range(4))
@pytest.mark.parametrize("land_is_in_its_row", [True, False])
def test_a_missing_quarter_brings_no_land_to_the_coast_of_a_sea(missing, land_is_in_its_row):
    sea = np.full((256, 256, 5), 240, np.uint8)
    land = np.full((256, 256, 5), DRY - 50, np.uint8)
    quarters = [sea] * 4
    quarters[missing] = None
    quarters[missing ^ (1 if land_is_in_its_row else 2)] = land
    is_dry = merge_relief(quarters)[..., 4] <= DRY

    # Filtering along the coast of the sea's quarter reads both sides of the line between it and the missing one.
    along_coast = is_dry if land_is_in_its_row else is_dry.T
    is_in_second_half = missing % 2 if land_is_in_its_row else missing // 2
    away_from_land = slice(136, 256) if is_in_second_half else slice(0, 120)
    assert not along_coast[124:132, away_from_land].any()
