"""The cache of demos and sources heals, and keeps nothing of the user's."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from farshore.api import cache_repair
from farshore.api.opening import is_at_hand
from farshore.world.store import Store
from tests.support.files import contents, slope, write_r32

ASSET = "RM_0_0_256_256_10.00_20.00_0_1_20.00_0123abcd"
RECORD = "agni", "RM_0_0_256_256_0_0123abcd", "11111111-2222-3333-4444-555555555555"


@pytest.fixture
def cached(farshore, monkeypatch, tmp_path):
    """The folder of the baked world that a.r32 has in the cache."""
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    monkeypatch.setattr(cache_repair, "CLOCK_TICK", 0)  # or files that are just made would count as changed
    assert farshore("map", write_r32("a.r32", slope(512, 512)), "-o", "before.png").code == 0
    farshore("info", "a.r32")
    return next(Path("cache").glob("*/index.sqlite")).parent


def run_sql(folder, statement, values=()):
    with closing(sqlite3.connect(folder / "index.sqlite")) as index, index:
        return index.execute(statement, values).fetchall()


def file_of(folder, part):
    if part == "index":
        return folder / "index.sqlite"
    query = "SELECT heights FROM cell" if part == "source" else "SELECT colour FROM baked_cell"
    return next(folder.rglob(run_sql(folder, query)[0][0]))


def overwrite(path):
    """Keeps its first kilobytes, its size and its time of change."""
    before = path.stat()
    kept = min(before.st_size // 2, 8192)
    path.write_bytes(path.read_bytes()[:kept] + b"\x55" * (before.st_size - kept))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def assert_healed(farshore, folder):
    outcome = farshore("map", "a.r32", "-o", "after.png")
    assert outcome.code == 0, outcome.err
    assert Path("after.png").read_bytes() == Path("before.png").read_bytes()
    assert farshore("check", folder).code == 0


@pytest.mark.parametrize("harm", [Path.unlink, overwrite, lambda path: os.truncate(path, 0)])
@pytest.mark.parametrize("part", ["index", "source", "derived"])
def test_a_damaged_cache_heals(farshore, cached, part, harm):
    harm(file_of(cached, part))
    assert_healed(farshore, cached)
    assert not Path("data").exists()


def test_an_index_with_a_garbled_value_heals(farshore, cached):
    run_sql(cached, "UPDATE region SET cover = '{'")
    assert_healed(farshore, cached)
    assert run_sql(cached, "SELECT * FROM region WHERE cover = '{'") == []


def test_damage_that_leaves_no_trace_heals_once_it_has_been_met(farshore, cached):
    overwrite(file_of(cached, "derived"))
    cache_repair.trust(cached.absolute())
    assert "damaged" in farshore("map", "a.r32", "-o", "after.png").err
    assert_healed(farshore, cached)


def test_only_files_that_have_changed_are_read(farshore, cached, monkeypatch):
    read, get = [], Store.get
    monkeypatch.setattr(Store, "get", lambda store, asset: read.append(asset) or get(store, asset))
    before = contents(cached)
    assert (farshore("info", "a.r32").code, read) == (0, [])
    touched = file_of(cached, "source")
    touched.touch()
    assert (farshore("info", "a.r32").code, read) == (0, [touched.name])
    assert contents(cached) == before


def test_a_damaged_demo_is_made_again_behind_the_window(farshore, cached, monkeypatch):
    def make_small_demo(_, folder):
        shutil.copytree(cached, folder)

    monkeypatch.setattr("farshore.procedural.demos.make_demo", make_small_demo)
    Path("cache/circuit-notes").mkdir()
    for part in ("index", "source", "derived"):
        assert (farshore("map", "circuit", "-o", "map.png").code, is_at_hand("circuit")) == (0, True)
        overwrite(file_of(next(Path("cache").glob("circuit-*/index.sqlite")).parent, part))
        assert not is_at_hand("circuit")
    assert Path("cache/circuit-notes").exists()


def test_no_command_puts_the_users_work_in_the_cache(farshore, cached):
    Path("chat.txt").write_text(json.dumps({"asset_name": ASSET, "asset_uuid": RECORD[2], "grid": "agni"}))
    Path("m.obj").write_text("v 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3\n")
    one, two = "a 0,0", "a 1,0"
    commands = [
        ("uploads", "record", "chat.txt"),
        ("landmark", "add", "--at", "9,9"),
        ("landmark", "remove", "lighthouse"),
        ("model", "install", "m.obj", "--region", one),
        ("model", "remove", "--region", one),
        ("group", "name", one, "Mine"),
        ("group", "join", one, two),
        ("group", "separate", one),
        ("group", "reset", one),
        ("region", "rename", one, "Mine"),
        ("region", "remove", one),
    ]
    before = contents("cache")
    for noun, verb, *rest in commands:
        assert "lies in the cache" in farshore(noun, verb, cached, *rest).err
        for name in ("a.r32", "archipelago"):
            assert "farshore import" in farshore(noun, verb, name, *rest).err
    for words in (["export"], ["photograph"], ["uploads", "index"]):
        assert "lies in the cache" in farshore(*words, "a.r32", "-o", cached / "out").err
    assert contents("cache") == before
    shutil.copytree(cached, "mine")
    assert farshore("uploads", "record", "mine", "chat.txt").code == 0


@pytest.mark.parametrize("event", ["opened", "source changed", "asset lost"])
def test_records_in_a_cached_world_are_saved_outside_it_once(farshore, cached, event):
    run_sql(cached, "INSERT INTO upload (grid, asset, grid_uuid) VALUES (?, ?, ?)", RECORD)
    if event == "source changed":
        write_r32("a.r32", slope(256, 256))
    elif event == "asset lost":
        file_of(cached, "source").unlink()
    said = farshore("info", "a.r32").err
    (saved,) = Path("data/worlds").iterdir()
    assert str(saved) in said
    assert run_sql(saved, "SELECT grid, asset, grid_uuid FROM upload") == [RECORD]
    assert farshore("group", "name", saved, "a 0,0", "Mine").code == 0
    assert "saved as" not in farshore("info", "a.r32").err


def test_an_edited_world_and_an_unreadable_one_with_records_are_saved_too(farshore, cached):
    run_sql(cached, "UPDATE region SET source_name = name, name = 'Mine' WHERE id = 1")
    assert "saved as" in farshore("info", "a.r32").err
    run_sql(cached, "INSERT INTO upload (grid, asset, grid_uuid) VALUES (?, ?, ?)", RECORD)
    with file_of(cached, "index").open("r+b") as index:
        index.write(bytes(100))
    assert "saved as" in farshore("info", "a.r32").err
    assert sum(RECORD[2].encode() in path.read_bytes() for path in Path("data").rglob("index.sqlite")) == 1


def test_records_that_cannot_be_saved_are_not_deleted(farshore, cached):
    run_sql(cached, "INSERT INTO upload (grid, asset, grid_uuid) VALUES (?, ?, ?)", RECORD)
    Path("data").write_text("in the way")
    assert farshore("info", write_r32("a.r32", slope(256, 256))).code == 1
    assert len(run_sql(cached, "SELECT * FROM upload")) == 1
