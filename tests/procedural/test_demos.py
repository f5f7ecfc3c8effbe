"""The demo worlds have what they are meant to show."""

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
        assert (world.properties.wrap.cols, world.properties.wrap.rows) == (16, 16)
        land = Land(world)
        assert_no_seam(land)
        assert_canyon_is_walkable_and_deep(land)


def assert_no_seam(land):
    """The heights must change hardly more across the wrap than just beside it."""

    def largest_change_at(x):
        return max(abs(land.height_at(x, y) - land.height_at(x - 1, y)) for y in range(0, 4096, 8))

    assert largest_change_at(0) <= 1.5 * max(largest_change_at(1), largest_change_at(4095))


def assert_canyon_is_walkable_and_deep(land):
    def heights_at(from_middle):
        return np.array([land.height_at(x, y) for x, y in (2048 + from_middle).tolist()])

    angles = np.linspace(0, 2 * np.pi, 4000)
    loop = circuit.loop_radius(angles)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    floor = heights_at(loop)
    slopes = np.abs(np.diff(floor)) / np.linalg.norm(np.diff(loop, axis=0), axis=1)
    assert slopes.max() < 0.5
    rim = heights_at(loop[::40] * 1.14)
    assert np.median(rim) > floor.mean() + 40


def test_archipelago_is_mountainous_islands_in_deep_sea():
    land = archipelago.Archipelago()
    last = archipelago.CELLS - 1
    rows = (*range(0, last, 2), last)
    tops = np.array([[land.samples(col, row).max() for col in range(0, last + 1, 2)] for row in rows])
    assert 0.2 < (tops > archipelago.WATER).mean() < 0.6
    assert tops.max() > archipelago.WATER + archipelago.COVER.snow_line
    assert tops[[0, -1]].max() < archipelago.WATER - 20


def test_archipelago_holds_every_kind_of_region(farshore, tmp_path):
    make_demo("archipelago", tmp_path / "w")
    facts = farshore("info", "w", "--json").json
    regions = {region["name"]: region for region in facts["regions"]}
    assert len(regions) >= 1000
    assert regions["Farshore Airport"]["width"] > 256
    group_sizes = Counter(region["group"] for region in regions.values())
    assert group_sizes[regions["Gullhaven"]["group"]] == len(regions) - 2
    assert group_sizes[regions["Corner Isle"]["group"]] == 1
    assert group_sizes[regions["Hermitage"]["group"]] == 1
    assert len(farshore("landmark", "list", "w", "--json").json["landmarks"]) == ARCHIPELAGO_LIGHTHOUSES

    as_cached = shutil.copytree("w", tmp_path / "archipelago-1", ignore=shutil.ignore_patterns("assets"))
    assert _users_work(as_cached) == []

    map_tiles_only = CellTable.select().where(CellTable.heights.is_null(), CellTable.picture.is_null(False))
    built_up = CellTable.select().where(CellTable.objects.is_null(False))
    with World(tmp_path / "w") as world:
        assert len(world.rows(map_tiles_only)) == 9
        assert len(world.rows(built_up)) > 20
