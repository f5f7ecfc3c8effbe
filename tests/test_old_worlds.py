"""Worlds that released versions wrote. Never make one of them again: add one for each new format."""

import shutil
from pathlib import Path

import pytest

from game.bake.exporting.uploads import uploaded
from game.world.schema import FORMAT_VERSION
from game.world.world import World
from tests.files import picture

WORLDS = Path(__file__).parent / "worlds"


@pytest.mark.parametrize("rebaked", [False, True])
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_it_opens_whole(farshore, version, rebaked):
    """A sloping varregion, a region with a red tower, a model and a lighthouse, and a yellow map tile."""
    shutil.unpack_archive(WORLDS / f"format{version}.tar.xz", "w", filter="data")
    if rebaked:
        shutil.rmtree("w/assets/derived")
        assert farshore("bake", "w").code == 0
    facts = farshore("info", "w", "--json", "--at", "256640,256100").json
    assert [(one["name"], one["width"]) for one in facts["regions"]] == [
        ("Long", 1024),
        ("Côte", 256),
        ("1006,1000", 256),
    ]
    assert [(one["name"], one["regions"]) for one in facts["groups"]] == [("Mainland", 3)]
    assert facts["points"][0]["ground"] == 50
    assert [one["at"] for one in farshore("landmark", "list", "w", "--json").json["landmarks"]] == [
        [256200, 256400, 30]
    ]
    for x, y, top, colour in ((256100, 256356, 70, (1, 0, 0)), (257664, 256128, 20.1, (1, 1, 0))):
        colours, distances = picture(farshore, (x, y, 100), (0, -90))
        assert 100 - distances[100, 100] == pytest.approx(top, abs=0.1)
        assert tuple(colours[100, 100] > 140) == colour
    assert farshore("check", "w").code == 0
    with World(Path("w")) as world:
        assert len(uploaded(world, "agni")[1]) == 2
    assert farshore("model", "remove", "w", "--region", "Côte").code == 0
