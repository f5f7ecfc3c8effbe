"""The picture that `farshore map` saves."""

import numpy as np
from PIL import Image

from tests.support.archives import block, write_oar
from tests.support.files import import_strip


def pixels_of(path):
    with Image.open(path) as picture:
        return np.asarray(picture).astype(int)


def test_the_map_is_north_up_with_sea_between(farshore):
    import_strip(farshore, "south", "0,0", cols=6)
    import_strip(farshore, "north", "0,2", cols=5, height=70)
    assert farshore("map", "w", "-o", "plain.png", "--size", 600).code == 0
    farshore("map", "w", "-o", "marked.png", "--size", 600, "--groups", "--names")
    plain = pixels_of("plain.png")
    marked = pixels_of("marked.png")

    cell_middles = plain[50::100, 50::100]
    is_land = cell_middles[..., 1] > cell_middles[..., 2]
    assert is_land.tolist() == [[True] * 5 + [False], [False] * 6, [True] * 6]
    assert np.abs(marked[20, 20] - marked[220, 20]).max() > 30, "the two groups should have different tints"
    assert marked.min(axis=2).max() == 255, "names are written in white"
    assert plain.min(axis=2).max() < 200


def test_a_small_groups_map_shows_its_buildings_once_it_has_impostors(farshore):
    red_roof = block((128, 128, 40), (60, 60, 4), (255, 0, 0, 255))
    farshore("import", write_oar("a.oar", objects=[red_roof]), "-o", "w")
    farshore("bake", "w", "--all")
    farshore("map", "w", "-o", "m.png")
    red, green, _ = pixels_of("m.png")[128, 128]
    assert red > 3 * green
