"""The size and the repeatability of the worlds that `farshore generate` makes."""

import pytest

from farshore.procedural.continents import Continents
from farshore.procedural.names import region_names
from tests.support.files import contents


@pytest.mark.parametrize("count", [1, 2, 7, 31, 500, 28_000])
def test_the_generator_makes_exactly_that_many(count):
    assert len(set(Continents(count, seed=count).cells)) == count
    assert len(set(region_names(count, 1))) == count


def test_a_generated_world_is_the_same_for_the_same_seed(farshore):
    for name, seed in (("a", 5), ("b", 5), ("c", 6)):
        farshore("generate", "-o", name, "--regions", 32, "--seed", seed, "--no-bake")
    assert contents("a/assets") == contents("b/assets") != contents("c/assets")
    assert "another world" in farshore("generate", "-o", "a", "--regions", 33).err
