import shutil
from collections import Counter

import numpy as np
from PIL import Image

from farshore.api.cache_rescue import _users_work
from farshore.procedural import ARCHIPELAGO_LIGHTHOUSES, archipelago, circuit
from farshore.procedural.demos import make_demo
from farshore.world.heights import Land
from farshore.world.schema import CellTable
from farshore.world.world import World


def test_circuit_wraps_has_a_walkable_loop_and_is_drawn_by_the_arc_alone(farshore, tmp_path):
    report = farshore("shot", "circuit", "-o", "s.png", "--json", "--size", "160x90").json
    assert report["draw_calls"] <= 4  # two passes of the arc, sky and sea
    red, _, blue = np.asarray(Image.open("s.png"))[-10:].mean(axis=(0, 1))
    assert red > blue + 30
    with World(next(tmp_path.glob("cache/*/index.sqlite")).parent) as world:
        land = Land(world)
        assert world.properties.wrap[2:] == (16, 16)
        steps = {
            x: max(abs(land.height_at(x, y) - land.height_at(x - 1, y)) for y in range(0, 4096, 8))
            for x in (0, 1, 4095)
        }
        assert steps[0] <= 1.5 * max(steps[1], steps[4095])
        angles = np.linspace(0, 2 * np.pi, 4000)
        places = 2048 + circuit.loop_radius(angles)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        floor = np.array([land.height_at(x, y) for x, y in places.tolist()])
        assert (np.abs(np.diff(floor)) / np.linalg.norm(np.diff(places, axis=0), axis=1)).max() < 0.5
        walls = [land.height_at(x, y) for x, y in (2048 + (places[::40] - 2048) * 1.14).tolist()]
        assert np.median(walls) > floor.mean() + 40


def test_archipelago_is_mountainous_islands_in_deep_sea():
    land, last = archipelago.Archipelago(), archipelago.CELLS - 1
    tops = np.array(
        [[land.samples(col, row).max() for col in range(0, last + 1, 2)] for row in (*range(0, last, 2), last)]
    )
    assert 0.2 < (tops > archipelago.WATER).mean() < 0.6
    assert tops.max() > archipelago.WATER + archipelago.COVER.snow_line
    assert tops[[0, -1]].max() < archipelago.WATER - 20


def test_archipelago_holds_every_kind_of_region(farshore, tmp_path):
    make_demo("archipelago", tmp_path / "w")
    facts = farshore("info", "w", "--json").json
    regions = {region["name"]: region for region in facts["regions"]}
    assert len(regions) >= 1000
    assert regions["Farshore Airport"]["width"] > 256
    homes = ("Gullhaven", "Corner Isle", "Hermitage")
    sizes = Counter(region["group"] for region in regions.values())
    assert [sizes[regions[name]["group"]] for name in homes] == [len(regions) - 2, 1, 1]
    assert len(farshore("landmark", "list", "w", "--json").json["landmarks"]) == ARCHIPELAGO_LIGHTHOUSES
    assert _users_work(shutil.copytree("w", tmp_path / "archipelago-1", ignore=shutil.ignore_patterns("assets"))) == []
    with World(tmp_path / "w") as world:
        assert (
            len(world.rows(CellTable.select().where(CellTable.heights.is_null(), CellTable.picture.is_null(False))))
            == 9
        )
        assert len(world.rows(CellTable.select().where(CellTable.objects.is_null(False)))) > 20
