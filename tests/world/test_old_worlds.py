"""Worlds that released versions wrote. Never make one of them again: add one for each new format."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from farshore.exporting.uploads import uploaded
from farshore.world.migrations import FORMAT_VERSION
from farshore.world.world import World
from tests.support.files import contents, picture, unpack, write_r32

WORLDS = Path(__file__).parent / "released"


@pytest.mark.parametrize("rebaked", [False, True])
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_it_opens_whole(farshore, version, rebaked):
    """A sloping varregion, a region with a red tower, a model and a lighthouse, and a yellow map tile."""
    unpack(WORLDS / f"format{version}.tar.xz", "w")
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


@pytest.fixture
def format_1(farshore):
    unpack(WORLDS / "format1.tar.xz", "w")


def shape_of(folder):
    """Return the format, and each table's columns, foreign keys and indexed columns."""
    with closing(sqlite3.connect(f"{folder}/index.sqlite")) as index:
        shape = {"format": index.execute("PRAGMA user_version").fetchone()}
        for (table,) in index.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            columns = index.execute("SELECT name, type, [notnull], pk FROM pragma_table_info(?)", [table])
            keys = index.execute("SELECT [table], [from], [to] FROM pragma_foreign_key_list(?)", [table])
            indexed = index.execute(
                "SELECT l.[unique], i.name FROM pragma_index_list(?) l, pragma_index_info(l.name) i", [table]
            )
            shape[table] = [set(rows) for rows in (columns, keys, indexed)]
    return shape


@pytest.mark.usefixtures("format_1")
def test_reading_changes_nothing_and_writing_gives_the_index_of_a_new_world(farshore):
    before = contents("w")
    for words in (["info", "w"], ["check", "w"], ["landmark", "list", "w"], ["group", "list", "w"]):
        assert farshore(*words).code == 0
    assert contents("w") == before
    farshore("group", "name", "w", "Long", "Renamed")
    farshore("import", write_r32("a.r32", np.zeros((256, 256))), "-o", "new", "--no-bake")
    assert shape_of("w") == shape_of("new")


@pytest.mark.usefixtures("format_1")
def test_one_that_cannot_be_written_is_drawn_as_it_was_baked(farshore, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Read-only file system")

    monkeypatch.setattr("filelock.FileLock.acquire", refuse)  # Permissions would not stop root.
    before = contents("w")
    words = "-o", "s.png", "--depth", "d.npy", "--size", "33x33", "--look", "0,-90"
    outcome = farshore("shot", "w", "--at", "256100,256356,100", *words)
    assert (outcome.code, "as it was last baked" in outcome.err) == (0, True)
    assert np.load("d.npy")[16, 16] == pytest.approx(30, abs=0.1)
    assert contents("w") == before


KILLED_MIGRATION = """
import os, sqlite3, sys
from pathlib import Path
from farshore.world.migrations import migrate

connect, left = sqlite3.connect, [int(sys.argv[1])]

def count_down(statement):
    left[0] -= 1
    if not left[0]:
        os._exit(9)

def connect_to_die(*words, **more):
    connection = connect(*words, **more)
    connection.execute("PRAGMA cache_size = 1")  # so that changed pages reach the file before the commit
    connection.set_trace_callback(count_down)
    return connection

sqlite3.connect = connect_to_die
migrate(Path("w/index.sqlite"))
"""


@pytest.mark.usefixtures("format_1")
def test_a_migration_that_is_killed_at_any_statement_loses_nothing(farshore):
    facts = farshore("info", "w", "--json").json
    old_shape, statement = shape_of("w"), 1
    while subprocess.run([sys.executable, "-c", KILLED_MIGRATION, str(statement)], check=False).returncode == 9:
        assert (farshore("info", "w", "--json").json, shape_of("w")) == (facts, old_shape)
        statement += 1
    assert statement > 4
    assert (farshore("info", "w", "--json").json, shape_of("w")["format"]) == (facts, (FORMAT_VERSION,))
    assert farshore("check", "w").code == 0
