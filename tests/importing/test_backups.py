"""Folders of backups as operators really have them: large, and with a file that is still being written."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from tests.support.archives import block, jpeg2000, manifest, new_uuid, region_files, write_oar, write_tar
from tests.support.files import contents, ground, map_tile, regions, write_r32

NOISE = jpeg2000(np.random.default_rng(0).integers(0, 255, (256, 256, 3)))
WALL = block((9, 9, 40), (1, 1, 1), texture=new_uuid(1))


def backup(path, name, level, saved):
    return write_oar(Path(path), name, np.full((256, 256), level), {new_uuid(1): NOISE}, saved, objects=[WALL])


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 3])
    return path


@pytest.mark.parametrize("listed", [False, True])
def test_a_half_written_backup_gives_way_to_the_last_good_one(farshore, listed):
    backup("grid/a1.oar", "A", 31, saved=1)
    backup("grid/a2.oar", "A", 32, saved=2)
    backup("grid/b.oar", "B", 41, saved=2)
    if listed:
        Path("grid/r.csv").write_text("A,0,0\nB,1,0")
    farshore("import", "grid", "-o", "clean", "--no-bake")
    halve(backup("grid/a3.oar", "A", 33, saved=3))
    halve(backup("grid/a4.oar", "A", 34, saved=4))
    for _ in range(2):
        outcome = farshore("import", "grid", "-o", "w", "--replace", "--no-bake")
        assert outcome.code == 0
        assert "Skipped grid/a4.oar: it is truncated" in outcome.out
        assert "Went back to grid/a2.oar" in outcome.out
        assert ground(farshore, (9, 9), (300, 9)) == [32, 41]
        assert contents("w/assets") == contents("clean/assets")
    assert "truncated" in farshore("import", "grid/a4.oar", "-o", "w", "--replace").err


def test_a_half_written_archive_of_a_whole_grid_gives_way_to_single_ones(farshore):
    listed = "".join(f"<region><dir>{n}_1_{name}</dir></region>" for n, name in enumerate("AB", 1))
    files = {"archive.xml": manifest(f"<regions><row>{listed}</row></regions>", saved=9)}
    for number, name in enumerate("AB", 1):
        files |= {f"regions/{number}_1_{name}/{member}": data for member, data in region_files(name).items()}
    halve(write_tar(Path("grid/all.oar"), files | {f"assets/{new_uuid(1)}_texture.jp2": NOISE}))
    backup("grid/a.oar", "A", 31, saved=1)
    Path("grid/r.csv").write_text("A,0,0\nB,1,0")
    assert farshore("import", "grid", "-o", "w", "--no-bake").code == 0
    assert (list(regions(farshore)), ground(farshore, (9, 9), (300, 9))) == (["A", "B"], [31, None])


@pytest.mark.parametrize("listed", [False, True])
def test_a_half_written_terrain_file_does_too(farshore, listed):
    Path("grid").mkdir()
    write_r32("grid/isle_2026-01-04.r32", np.full((256, 256), 31))
    halve(write_r32(Path("grid/isle_2026-01-11.r32"), np.full((256, 256), 32)))
    if listed:
        Path("grid/r.csv").write_text("Isle,0,0")
    assert "Went back to grid/isle_2026-01-04.r32" in farshore("import", "grid", "-o", "w", "--no-bake").out
    assert ground(farshore, (9, 9)) == [31]


def test_a_folder_with_nothing_whole_in_it_is_an_error(farshore):
    halve(backup("grid/a.oar", "A", 31, saved=1))
    outcome = farshore("import", "grid", "-o", "w")
    assert (outcome.code, "grid/a.oar: it is truncated" in outcome.err, Path("w").exists()) == (1, True, False)


def test_a_folder_of_terrains_is_held_in_memory_one_at_a_time(farshore):
    Path("lands").mkdir()
    for number in range(24):
        write_r32(f"lands/land {number}.r32", np.full((1024, 1024), number))
    farshore("import", "lands/land 0.r32", "-o", "warm", "--no-bake")
    tracemalloc.start()
    try:
        assert farshore("import", "lands", "-o", "w", "--no-bake").code == 0
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 5 * 4 * 1024**2
    assert ground(farshore, (23 * 1024 + 9, 9)) == [23]


def test_the_work_grows_in_step_with_the_number_of_layout_files(farshore, monkeypatch):
    def comparisons_of_paths(count):
        for number in range(count):
            Path(f"grid{count}/{number}").mkdir(parents=True)
            Path(f"grid{count}/{number}/Region.ini").write_text(f"[R{number}]\nLocation = {number},0")
        calls.clear()
        assert farshore("import", f"grid{count}", "-o", f"w{count}", "--no-bake").code == 0
        return len(calls)

    calls, compare = [], Path.__eq__
    monkeypatch.setattr(Path, "__eq__", lambda *paths: calls.append(0) or compare(*paths))
    assert comparisons_of_paths(200) <= 5 * comparisons_of_paths(50) + 50


def test_a_truncated_map_tile_does_not_stop_the_rest(farshore):
    backup("grid/a.oar", "A", 31, saved=1)
    Path("grid/map-1-0-0-objects.jpg").write_bytes(map_tile()[:900])
    assert "map-1-0-0-objects.jpg" in farshore("import", "grid", "-o", "w", "--no-bake").out
    assert ground(farshore, (9, 9)) == [31]


def test_nothing_is_imported_into_the_cache(farshore):
    farshore("info", backup("a.oar", "A", 31, saved=1))
    (cached,) = (index.parent for index in Path("cache").glob("*/index.sqlite"))
    before = contents(cached)
    assert "cache" in farshore("import", backup("b.oar", "B", 32, saved=1), "-o", cached).err
    assert contents(cached) == before
