"""A simulator's database gives what its archives would."""

import lzma
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest

from farshore.formats.opensim import databases
from farshore.world.snapshot import Snapshot
from farshore.world.world import World
from tests.importing.simulators.scenery import OBJECTS, RED, RED_BLOCK, held_assets, held_prims
from tests.support.archives import block, linked, part, write_grid_oar, write_oar
from tests.support.files import SAMPLES, contents, ground, regions
from tests.support.simulators import ServerDatabase, region_uuid, terrain_blob, write_regions_ini

CORNER = 256_000
SERVER_SAMPLES = SAMPLES.parent / "opensim" / "samples"
SLOPE = np.add.outer(np.arange(256) * 0.25, np.arange(256) * 0.5) - 10  # It rises faster to the east.


def only_region(folder):
    with World(Path(folder)) as world:
        (region,) = Snapshot.of(world).regions.values()
    return region


def test_prims_and_settings_are_those_of_the_archive(database, imported):
    database.add_region(
        "Harbour", objects=OBJECTS, water=7.5, terrain_texture_1=RED, elevation_1_nw=3, elevation_2_se=9
    )
    settings = f"<Texture1>{RED}</Texture1><ElevationLowNW>3</ElevationLowNW><ElevationHighSE>9</ElevationHighSE>"
    imported(write_oar("a.oar", objects=OBJECTS, water=7.5, ground=settings), "--cell", "1000,1000", world="archived")
    assert "6 objects of 7 prims" in imported("bin")
    assert held_prims() == held_prims("archived")
    assert (only_region("w").water, only_region("w").cover) == (7.5, only_region("archived").cover)


@pytest.mark.parametrize("revision", [23, 22, 27, 11, 1_200_000_000])
def test_every_revision_of_terrain(farshore, database, imported, revision):
    database.add_region("Harbour", SLOPE, revision=revision)
    database.insert("terrain", RegionUUID=region_uuid("Harbour"), Revision=1, Heightfield=terrain_blob(SLOPE * 0, 1))
    imported("bin")
    assert ground(farshore, (CORNER, CORNER), (CORNER + 100, CORNER), (CORNER, CORNER + 100)) == [-10, 40, 15]


@pytest.mark.parametrize(
    ("listed", "terrain", "cells", "far_height"),
    [((600, 800), 512, 2, 30), ((512, 256), 256, 1, 30), ((512, 512), 256, 2, 21), ((256, 256), 512, 2, 30)],
)
def test_a_region_has_the_size_at_which_the_server_runs_it(
    farshore, database, imported, listed, terrain, cells, far_height
):
    write_regions_ini("bin/Regions/Regions.ini", {"Harbour": (1000, 1000, *listed)})
    database.add_region("Harbour", np.full((terrain, terrain), 30))
    imported("bin")
    assert only_region("w").block == (1000, 1000, cells, cells)
    assert ground(farshore, (CORNER + 256 * cells - 9,) * 2) == [far_height]


def test_a_terrain_that_outgrows_its_region_does_not_cover_the_neighbour(farshore, database, imported):
    write_regions_ini("bin/Regions/Regions.ini", {"Harbour": (1000, 1000), "Hill": (1001, 1000)})
    database.add_region("Harbour", np.full((512, 512), 30))
    database.add_region("Hill", np.full((256, 256), 50))
    imported("bin")
    assert ground(farshore, (CORNER + 9, CORNER + 9), (CORNER + 300, CORNER + 9), (CORNER + 9, CORNER + 300)) == [
        30,
        50,
        None,
    ]


def test_rows_that_the_server_would_drop_or_mend(database, imported):
    pair = linked(part((10, 10, 40), (1, 1, 1)), part((1, 0, 0), (1, 1, 1)))
    database.add_region("Harbour", objects=[pair, block((20, 20, 40), (9, 9, 9)), block((30, 30, 40), (2, 2, 2))])
    database.add_region("No longer run", objects=[RED_BLOCK])
    database.run("DELETE FROM prims WHERE GroupPositionX = 10 AND UUID = SceneGroupID")
    database.run("DELETE FROM primshapes WHERE ScaleX = 9")
    database.run("UPDATE primshapes SET PathBegin = 'wild' WHERE ScaleX = 2")
    database.run("ALTER TABLE primshapes DROP COLUMN MatOvrd")
    assert "at 30,30,40 is left out" in imported("bin")
    (prim,) = held_prims()[1000, 1000]
    assert (prim.position, prim.scale) == ((20, 20, 40), (0.5, 0.5, 0.5))


def test_a_second_import_reads_only_the_regions_that_changed(farshore, database, imported):
    names = ["Harbour", "Hill", "Marsh", "Wood"]
    write_regions_ini("bin/Regions/Regions.ini", {name: (1000 + col, 1000) for col, name in enumerate(names)})
    for name in names:
        database.add_region(name, objects=[RED_BLOCK])
    imported("bin")
    before = contents("w")
    database.run("UPDATE prims SET OwnerID = 'someone else'")
    assert "Skipped 4 unchanged sources" in imported("bin", "--replace")
    assert contents("w") == before

    database.run("UPDATE terrain SET Heightfield = ? WHERE RegionUUID = ?", terrain_blob(SLOPE), region_uuid("Harbour"))
    database.run("DELETE FROM prims WHERE RegionUUID = ?", region_uuid("Hill"))
    database.run("UPDATE regionsettings SET water_height = 5 WHERE regionUUID = ?", region_uuid("Marsh"))
    assert "Skipped 1 unchanged source: bin (Wood)" in imported("bin", "--replace")
    assert ground(farshore, (CORNER + 100, CORNER)) == [40]
    assert (1001, 1000) not in held_prims()


def test_a_region_keeps_what_it_has_while_its_rows_are_gone_and_is_retired_with_its_file(farshore, database, imported):
    write_regions_ini("bin/Regions/Hill.ini", {"Hill": (1001, 1000)})
    database.add_region("Harbour")
    database.add_region("Hill", np.full((256, 256), 50))
    imported("bin")
    database.run("DELETE FROM terrain WHERE RegionUUID = ?", region_uuid("Hill"))
    assert "no database holds Hill" in imported("bin", "--replace")
    assert ground(farshore, (CORNER + 300, CORNER + 9)) == [50]
    Path("bin/Regions/Hill.ini").unlink()
    assert "Retired 1 region" in imported("bin", "--replace")


def test_several_simulators_make_one_grid_and_place_an_archive(farshore, database, imported):
    database.add_region("Harbour", np.full((256, 256), 44))
    write_regions_ini("east/Regions.ini", {"Hill": (1001, 1000)})
    east = ServerDatabase.in_file("east/OpenSim.db")
    east.add_region("Hill")
    east.connection.close()
    write_grid_oar("old.oar", {"Old name": (0, 0, region_uuid("Harbour")), "Gone": (0, 1, region_uuid("Gone"))})
    imported(".")
    assert regions(farshore) == {"Harbour": (1000, 1000), "Hill": (1001, 1000), "Gone": (1000, 1001)}
    assert ground(farshore, (CORNER + 9, CORNER + 9)) == [44]


def test_the_server_writes_all_through_an_import_and_its_folder_is_untouched(database, imported, monkeypatch):
    database.add_region("Harbour", objects=OBJECTS)
    before = contents("bin")
    imported("bin", world="first")
    assert contents("bin") == before

    database.run("PRAGMA busy_timeout = 0")
    rows = databases.Session.rows

    def rows_while_locked(session, query):
        database.run("BEGIN EXCLUSIVE")
        try:
            return rows(session, query)
        finally:
            database.run("COMMIT")

    monkeypatch.setattr(databases.Session, "rows", rows_while_locked)
    assert "7 prims" in imported("bin")


def test_a_write_in_progress_is_awaited_but_not_for_ever(database, imported, refused, monkeypatch):
    database.add_region("Harbour")
    database.run("BEGIN EXCLUSIVE")
    database.add_object("Harbour", RED_BLOCK)
    with monkeypatch.context() as patch:
        patch.setattr(databases, "_LOCK_SECONDS", 0.1)
        assert "OpenSim.db: it cannot be read (database is locked)" in refused("bin")
    threading.Timer(0.3, database.run, ["COMMIT"]).start()
    assert "1 prim" in imported("bin")


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("UPDATE terrain SET Heightfield = substr(Heightfield, 1, 300)", "bin (Harbour): its terrain is damaged"),
        ("UPDATE terrain SET Revision = 22", "the limit is 8,192 m"),
        ("UPDATE terrain SET Heightfield = NULL", "cut short"),
        ("UPDATE regionsettings SET water_height = 1e30", "its water is at"),
        ("DELETE FROM terrain", "holds no terrain or prims of Harbour"),
        ("ALTER TABLE terrain DROP COLUMN Revision", "has no column revision"),
    ],
)
def test_damage_is_named_and_changes_nothing(database, imported, refused, statement, cause):
    database.add_region("Harbour", SLOPE)
    imported("bin")
    before = contents("w")
    database.run(statement)
    assert cause in refused("bin", "--replace")
    assert contents("w") == before


def test_a_folder_that_is_flown_is_brought_up_to_date_each_time(farshore, database):
    from farshore import open_world

    database.add_region("Harbour")
    with open_world("bin") as world:
        assert world.ground_at(CORNER + 100, CORNER) == 30
    database.run("UPDATE terrain SET Heightfield = ?", terrain_blob(SLOPE))
    with open_world("bin") as world:
        assert world.ground_at(CORNER + 100, CORNER) == 40


@pytest.mark.skipif(not SERVER_SAMPLES.is_dir(), reason="needs a real server's files")
def test_what_a_real_server_wrote(farshore, imported):
    shutil.copytree(SERVER_SAMPLES / "Regions", "bin/Regions")
    shutil.copy(SERVER_SAMPLES / "Asset.db", "bin")
    Path("bin/OpenSim.db").write_bytes(lzma.decompress((SERVER_SAMPLES / "OpenSim.db.xz").read_bytes()))
    imported("bin")
    imported(SERVER_SAMPLES / "grid.oar", SERVER_SAMPLES / "maptiles", world="archived")
    # These are what the server's console reports.
    assert ground(farshore, (256_384, 256_384), (256_612, 256_300)) == pytest.approx([32.667, 20.063], abs=0.001)
    assert held_assets() == held_assets("archived")
    archived = held_prims("archived")
    assert sum(map(len, held_prims().values())) == 6725
    for cell, prims in held_prims().items():
        assert sorted(map(_look, prims)) == sorted(map(_look, archived[cell]))
        mean, archived_mean = (np.mean([prim.position for prim in some], axis=0) for some in (prims, archived[cell]))
        assert mean == pytest.approx(archived_mean, abs=1e-4)


def _look(prim):
    return repr((prim.name, prim.faces, prim.shape, prim.sculpt, prim.plant, prim.light, prim.phantom))
