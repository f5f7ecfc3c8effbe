"""Simulators and Robust on a real MariaDB."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import psutil
import pytest

from farshore.importing import reading_ahead
from tests.importing.simulators.scenery import ASSETS, OBJECTS, USED, held_assets, held_prims
from tests.support import mariadb
from tests.support.archives import write_oar
from tests.support.files import contents, ground, regions, slope
from tests.support.simulators import ServerDatabase, region_uuid, terrain_blob, write_regions_ini

pytestmark = pytest.mark.skipif(not mariadb.PROGRAM, reason="needs MariaDB")

PASSWORD = "hunter2@é/#"
SECRET = "the-region-s-secret"
PLACES = {"Harbour": (1000, 1000), "Île": (1001, 1000)}


@pytest.fixture(scope="module")
def server():
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, mariadb.running_mariadb(folder) as running:
        with closing(running.connect()) as connection:
            connection.cursor().execute("CREATE USER reader@'%%' IDENTIFIED BY %s", [PASSWORD])
            connection.cursor().execute("GRANT SELECT ON *.* TO reader@'%'")
        yield running


@pytest.fixture
def grid(farshore, server):
    """Give a database with two regions, whose simulator is in `bin`."""
    with closing(server.connect()) as connection:
        database = ServerDatabase(connection)
        for name in ("opensim", "robust"):
            database.run(f"DROP DATABASE IF EXISTS {name}")
            database.run(f"CREATE DATABASE {name} CHARACTER SET utf8")
        database.run("USE opensim")
        database.add_region("Harbour", objects=OBJECTS)
        database.add_region("Île")
        write_regions_ini("bin/Regions/Regions.ini", PLACES)
        Path("bin/OpenSim.ini").write_text(configuration(server, "opensim"), encoding="utf-8")
        yield database


def configuration(server, name):
    login = f"Data Source=127.0.0.1;Port={server.port};Database={name};User ID=reader;Password={PASSWORD};"
    return (
        f'[DatabaseService]\nStorageProvider = "OpenSim.Data.MySQL.dll"\nConnectionString = "{login}Old Guids=true;"\n'
    )


def address(port, name="opensim", password=PASSWORD):
    return f"mysql://reader:{quote(password, safe='')}@127.0.0.1:{port}/{name}"


def assert_keeps_secrets(summary):
    kept = summary.encode() + b"".join(contents("w").values())
    assert b"hunter2" not in kept
    assert SECRET.encode() not in kept


def test_a_standalone_gives_what_its_archive_does_also_through_workers(grid, imported, monkeypatch):
    monkeypatch.setattr(reading_ahead, "_MIN_BYTES_FOR_A_POOL", 0)
    grid.add_assets(ASSETS)
    assert_keeps_secrets(imported("bin", "--jobs", "2"))
    imported(write_oar("a.oar", objects=OBJECTS), "--cell", "1000,1000", world="archived")
    assert held_prims() == held_prims("archived")
    assert held_assets() == USED


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE prims SET GroupPositionX = 200.01564 WHERE GroupPositionX > 200",
        "UPDATE primshapes SET ExtraParams = x'ff80' WHERE PCode = 255",
        "DELETE FROM prims WHERE GroupPositionX = 90",
        f"UPDATE regionsettings SET water_height = 21 WHERE regionUUID = '{region_uuid('Harbour')}'",
    ],
)
def test_the_database_itself_tells_which_regions_changed(grid, imported, change):
    imported("bin")
    assert "Skipped 2 unchanged" in imported("bin", "--replace")
    grid.run(change)
    assert "Skipped 1 unchanged source: bin (Île)" in imported("bin", "--replace")


def test_new_terrain_is_read_while_the_server_is_in_a_transaction(farshore, grid, imported):
    imported("bin")
    heights = slope(256, 256)
    grid.run("UPDATE terrain SET Heightfield = ?", terrain_blob(heights))
    grid.run("BEGIN")
    grid.run("DELETE FROM terrain")
    imported("bin", "--replace")
    assert ground(farshore, (256_100, 256_050)) == [pytest.approx(heights[50, 100], abs=0.001)]


def test_robust_lists_the_regions_and_keeps_their_assets_in_files(farshore, server, grid, imported):
    grid.run("USE robust")
    for name, place in (PLACES | {"Run elsewhere": (1002, 1000)}).items():
        grid.list_region(name, *place, secret=SECRET)
    grid.list_region("Reserved", 1003, 1000, flags=128)
    grid.list_region("Another grid", 1004, 1000, flags=512 + 4)
    for asset, content in ASSETS.items():
        grid.add_file_asset(asset, content, "robust/files")
    files = '[AssetService]\nLocalServiceModule = "OpenSim.Services.FSAssetService.dll:FSAssetConnector"\n'
    Path("robust/Robust.HG.ini").write_text(f"{configuration(server, 'robust')}{files}BaseDirectory = files", "utf-8")
    Path("bin/Regions/Regions.ini").unlink()

    assert_keeps_secrets(imported("bin", "robust"))
    assert regions(farshore) == PLACES | {"Run elsewhere": (1002, 1000)}
    assert held_assets() == USED
    named = ["--database", address(server.port), "--assets", "robust/files", "--assets", address(server.port, "robust")]
    imported("robust", *named, world="named")
    assert (held_assets("named"), held_prims("named")) == (USED, held_prims())


def test_a_grid_that_is_down_is_read_though_robust_lists_no_region(farshore, server, grid, imported):
    grid.run("USE robust")
    grid.list_region("Harbour", 1000, 1000)
    grid.run("DELETE FROM regions")
    Path("robust").mkdir()
    Path("robust/Robust.ini").write_text(configuration(server, "robust"), "utf-8")
    imported("bin", "robust")
    assert regions(farshore) == PLACES


def test_a_database_that_lists_its_regions_needs_no_folder(farshore, server, grid, imported, monkeypatch):
    grid.list_region("Harbour", 7, 8, secret=SECRET)
    grid.run("CREATE TABLE XAssetsMeta (ID char(36), Hash binary(32))")
    grid.run("CREATE TABLE XAssetsData (Hash binary(32), Data longblob)")
    for number, (asset, content) in enumerate(ASSETS.items()):
        grid.insert("XAssetsMeta", ID=asset, Hash=bytes([number]))
        grid.insert("XAssetsData", Hash=bytes([number]), Data=content)
    monkeypatch.setenv("MYSQL_PWD", PASSWORD)
    assert_keeps_secrets(imported("--database", f"mysql://reader@127.0.0.1:{server.port}/opensim"))
    assert (regions(farshore), held_assets()) == ({"Harbour": (7, 8)}, USED)


@pytest.mark.usefixtures("grid")
def test_a_server_that_is_down_or_refuses_changes_nothing(server, imported, refused):
    assert "has no table of assets" in imported("bin")
    before = contents("w")
    causes = {
        address(mariadb.free_port()): "Can't connect",
        address(server.port, password="hunter2"): "Access denied",
        f"mysql://reader;hunter2@127.0.0.1:{server.port}/opensim": "Access denied",
        address(server.port, "misspelt"): "Unknown database",
    }
    for name, cause in causes.items():
        for option in ("--database", "--assets"):
            error = refused("bin", "--replace", option, name)
            assert cause in error
            assert "hunter2" not in error
    assert contents("w") == before


@pytest.mark.usefixtures("grid")
def test_a_password_on_the_command_line_is_taken_out_of_the_process_list():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        words = ["import", "bin", "-o", "w", "--database", address(silent.getsockname()[1])]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        with subprocess.Popen([sys.executable, "-m", "farshore", *words], env=environment) as process:
            connection, _ = silent.accept()
            shown = " ".join(psutil.Process(process.pid).cmdline())
            connection.close()
    assert "reader:***@127.0.0.1" in shown
    assert "hunter2" not in shown
