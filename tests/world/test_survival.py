"""Kills, a full disk, damage, and other programs at work on the same world."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.world.heights import load_heights, load_outline
from farshore.world.schema import BakedCellTable, CellTable, ImpostorTable
from farshore.world.world import World
from tests.support import terrains
from tests.support.files import contents, ground, picture, write_r32
from tests.support.window import SIZE, flying, x_server

IMPORT = "import", "land.r32", "--cell", "1,0", "-o"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A small world, a file of 36 cells, and what importing that undisturbed gives, in how many seconds."""
    folder = tmp_path_factory.mktemp("survival")
    terrains.baked_world(folder / "w", np.full((256, 256), 33, np.float32), water=20).index.close()
    write_r32(folder / "land.r32", terrains.rough(1536))
    shutil.copytree(folder / "w", folder / "calm")
    start = time.monotonic()
    assert launched(folder, *IMPORT, "calm").wait() == 0
    return folder, time.monotonic() - start


@pytest.fixture
def calm(prepared, farshore):
    shutil.copytree(prepared[0], ".", dirs_exist_ok=True)
    return contents("calm/assets")


def launched(folder, *words, **options):
    command, quiet = [sys.executable, "-m", "farshore", *words], subprocess.DEVNULL
    return subprocess.Popen(command, cwd=folder, stdout=quiet, start_new_session=True, **{"stderr": quiet} | options)


def assert_recovers(farshore, calm):
    assert (farshore("check", "w").code, ground(farshore, (9, 9))) == (0, [33])
    assert farshore(*IMPORT, "w").code == 0
    assert contents("w/assets") == calm


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
@pytest.mark.parametrize("seed", range(2))
def test_an_import_and_its_bake_can_be_stopped_at_any_moment(farshore, prepared, calm, stop, seed):
    for share in np.sort(np.random.default_rng(seed).uniform(0.1, 0.6, 3)):
        with launched(".", *IMPORT, "w") as process:
            time.sleep(share * prepared[1])
            os.killpg(process.pid, stop)
        assert farshore("check", "w").code == 0
    assert_recovers(farshore, calm)


@pytest.mark.parametrize(("kilobytes", "words"), [(20, IMPORT), (150, ("bake",))], ids=["import", "bake"])
def test_a_disk_that_takes_no_more(farshore, calm, kilobytes, words):
    if words != IMPORT:
        farshore(*IMPORT, "w", "--no-bake")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes * 1024,) * 2)

    with launched(".", *words, "w", preexec_fn=limit, stderr=subprocess.PIPE, text=True) as process:
        assert "disk space" in process.stderr.read()
    assert_recovers(farshore, calm)


def damage(store, asset):
    store.path(asset).write_bytes(b"x" * store.path(asset).stat().st_size)


def test_damage_is_found_drawn_around_and_repaired(farshore, calm):
    whole = picture(farshore, (900, -400, 900), (0, -35), world="calm")[1]
    with World(Path("calm")) as world:
        for (asset,) in world.rows(
            ImpostorTable.select(ImpostorTable.mesh).where((ImpostorTable.top == 1) | (ImpostorTable.col == 3))
        ):
            damage(world.derived, asset)
        world.derived.path(
            world.rows(BakedCellTable.select(BakedCellTable.relief).where(BakedCellTable.col == 3))[0][0]
        ).unlink()
    found = farshore("check", "calm")
    assert (found.code, "farshore bake" in found.out) == (1, True)
    shot = farshore(
        "shot",
        "calm",
        "-o",
        "s.png",
        "--depth",
        "d.npy",
        "--at",
        "900,-400,900",
        "--look",
        "0,-35",
        "--fov",
        90,
        "--size",
        "200x200",
    )
    assert (shot.code, "damaged" in shot.err) == (0, True)
    assert np.isclose(np.load("d.npy"), whole, rtol=0.03).mean() > 0.97
    farshore("bake", "calm")
    assert (farshore("check", "calm").code, contents("calm/assets")) == (0, calm)


def test_a_damaged_source_is_mended_by_importing_it_again(farshore, calm):
    with World(Path("calm")) as world:
        damage(
            world.sources,
            world.rows(CellTable.select(CellTable.heights).where(CellTable.col == 3, CellTable.row == 1))[0][0],
        )
    assert "Import land 2,1 again" in farshore("check", "calm").out
    farshore(*IMPORT, "calm", "--replace")
    assert contents("calm/assets") == calm


def test_a_world_can_be_flown_during_a_bake(farshore, calm):
    farshore(*IMPORT, "w", "--no-bake")
    with World(Path("w")) as world, world.writing():
        outcome = farshore("shot", "w", "-o", "s.png", "--size", "32x32")
        assert (outcome.code, "as it was last baked" in outcome.err) == (0, True)
    rng = np.random.default_rng(0)
    with World(Path("calm")) as world, OffscreenRenderer(world, Settings.load(size=(64, 64))) as renderer:
        write_r32("land.r32", terrains.rough(1536, seed=2))
        with launched(".", *IMPORT, "calm", "--replace") as process:
            while process.poll() is None:
                forget_heights(renderer)
                x, y = rng.uniform(400, 1400, 2).tolist()
                renderer.aim(Pose(x, y, 900.0, 0, -90))
                assert np.isfinite(renderer.distances()).all()
                assert renderer.scene.ground_at(x, y) is not None
        assert process.returncode == 0


def forget_heights(renderer):
    """As a long flight does. The viewer still knows which assets it had."""
    load_heights.cache_clear()
    renderer.scene.ground.land.points.cache_clear()
    renderer.scene.ground.land.is_smooth.cache_clear()


def test_a_viewer_goes_on_with_the_new_heights_when_an_import_sweeps_the_old(farshore, calm):
    with World(Path("calm")) as world, OffscreenRenderer(world, Settings.load(size=(33, 33))) as renderer:
        renderer.aim(Pose(900.0, 700.0, 900.0, 0, -90))
        write_r32("land.r32", np.full((1536, 1536), 77))
        farshore(*IMPORT, "calm", "--replace", "--no-bake")
        forget_heights(renderer)
        renderer.aim(Pose(1200.0, 700.0, 900.0, 0, -90))
        assert renderer.scene.ground_at(900, 700) == pytest.approx(77)
        assert renderer.distances()[16, 16] == pytest.approx(900 - 77, abs=0.1)


@pytest.mark.parametrize("outline_too", [False, True])
def test_a_damaged_height_has_a_stand_in(farshore, calm, outline_too):
    (true,) = (point["ground"] for point in farshore("info", "calm", "--json", "--at", "896,384").json["points"])
    with World(Path("calm")) as world:
        ((heights, outline, low),) = world.rows(
            CellTable.select(CellTable.heights, CellTable.outline, CellTable.low).where(
                CellTable.col == 3, CellTable.row == 1
            )
        )
        for asset in (heights, outline)[: 1 + outline_too]:
            damage(world.sources, asset)
    load_heights.cache_clear()
    load_outline.cache_clear()
    words = "--at", "896,384,900", "--look", "0,-90", "--size", "33x33", "--depth", "d.npy"
    outcome = farshore("shot", "calm", "-o", "s.png", "--detail", "full", *words)
    assert (outcome.code, f"{heights}: this asset is damaged" in outcome.err) == (0, True)
    assert 900 - np.load("d.npy")[16, 16] == pytest.approx(low if outline_too else true, abs=0.1)


def test_a_viewer_goes_on_when_the_index_is_damaged_under_it(farshore, calm, caplog):
    with World(Path("calm")) as world, OffscreenRenderer(world, Settings.load(size=(33, 33))) as renderer:
        renderer.aim(Pose(400.0, 200.0, 900.0, 0, -90))
        with Path("calm/index.sqlite").open("r+b") as index:
            index.write(b"x" * 100_000)
        for place in np.arange(400.0, 1500, 200).tolist():
            renderer.aim(Pose(place + 200, place, 900.0, 0, -90))
            assert renderer.distances()[16, 16] < 900 - renderer.scene.water_at(place, place)
    assert "index.sqlite: unreadable" in caplog.text


def test_the_game_explains_a_damaged_index_and_stays_open(calm, tmp_path):
    with x_server() as display, flying(display, tmp_path, "calm", "--triangles", "2000") as window:
        with Path("calm/index.sqlite").open("r+b") as index:
            index.write(b"x" * 100_000)
        start = window.settled()
        window.until(lambda now: now.time > start.time + 2.5, "a look at the index")
        window.do("key", "t")  # The tour cannot do without it.
        time.sleep(1)
        window.do("mousemove", SIZE[0] // 2, round(SIZE[1] / 2 * 0.875), "sleep", 0.5, "click", 1)
        assert window.process.wait(60) == 0  # It was Quit in the menu.


def test_a_moved_read_only_world_opens(farshore, calm):
    before = picture(farshore, (900, -400, 900), (0, -35), world="calm")[0]
    moved = Path("calm").rename("déjà vu")
    for path in (moved, *moved.rglob("*")):
        path.chmod(0o555)
    files = {path: path.stat().st_mtime_ns for path in moved.rglob("*")}  # root may write regardless
    assert np.array_equal(picture(farshore, (900, -400, 900), (0, -35), world=moved)[0], before)
    assert farshore("check", moved).code == 0
    assert {path: path.stat().st_mtime_ns for path in moved.rglob("*")} == files
    for path in (moved, *moved.rglob("*")):
        path.chmod(0o755)


def test_tiles_keep_to_their_budget_and_use_it(hill_world):
    def settled(megabytes):
        settings = Settings.load(size=(1280, 720), quality="ultra", tile_memory=megabytes)
        with OffscreenRenderer(hill_world, settings) as renderer:
            renderer.aim(Pose(900.0, -900.0, 600.0))
            return renderer.scene.ground.memory.used / 2**20, renderer.scene.ground.memory.coarseness

    (tight, coarseness), (ample, _) = settled(48), settled(400)
    assert 24 < tight <= 48 < ample
    assert 1 < coarseness < 8


def test_a_zoom_refines_only_what_it_looks_at(hill_world):
    def tiles(fov, heading):
        with OffscreenRenderer(hill_world, Settings.load(size=(640, 360), quality="low", fov=fov)) as renderer:
            renderer.aim(Pose(1500.0, -2500.0, 600.0, heading))
            return renderer.scene.ground.level_counts()["tile"]

    assert tiles(8, 180) == tiles(70, 0) < tiles(8, 0) / 3


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_bakes_the_same_though_a_worker_dies(farshore, calm):
    from distributed import LocalCluster

    farshore(*IMPORT, "w", "--no-bake")
    before = len(contents("w/assets"))
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        victim = cluster.workers[0].pid

        def kill_midway():
            while len(list(Path("w").glob("assets/*/*/*"))) < before + 10:
                time.sleep(0.01)
            os.kill(victim, signal.SIGKILL)

        (killer := threading.Thread(target=kill_midway, daemon=True)).start()
        assert farshore("bake", "w", "--scheduler", cluster.scheduler_address).code == 0
        assert not killer.is_alive()
    farshore("bake", "w")  # which sweeps up whatever the worker was writing
    assert contents("w/assets") == calm
