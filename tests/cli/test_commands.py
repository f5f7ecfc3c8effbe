"""The commands that draw, and how the command line reports mistakes and faults."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from farshore.geometry.pose import Pose
from tests.support.files import slope, write_r32
from tests.support.raycast import Camera, Terrain

SMALL = "--size", "160x90"


def pixels(path):
    return np.asarray(Image.open(path))


def test_shot_reports_its_work_and_is_deterministic(farshore, hill_world):
    words = "shot", hill_world.folder, "--at", "1500,1500,500", "--look", "-30,-20", "--json", *SMALL
    report = farshore(*words, "-o", "a.png", "--depth", "a.npy").json
    assert report == farshore(*words, "-o", "b.png").json
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert report["renderer"]
    assert 2 < report["draw_calls"] < sum(report["levels"].values()) < report["triangles"]
    assert list(report["levels"].items())[:3] == [("full", 4), ("high", 12), ("medium", 20)]
    depth = np.load("a.npy")
    assert (depth.dtype, depth.shape) == (np.float32, (90, 160))
    assert np.isinf(depth[0]).all()
    assert np.isfinite(depth[-1]).all()


def test_full_detail_is_the_exact_ground(farshore, hills):
    heights = hills[:512, :768]
    farshore("import", write_r32("a.r32", heights), "--samples", "768x512", "-o", "w", "--water", -500)
    pose = Pose(30, 30, float(heights.max()) + 30, 55, -35)
    words = "--at", f"30,30,{pose.z}", "--look", "55,-35", "--detail", "full", "--depth", "d.npy", "--json"
    assert farshore("shot", "w", "-o", "s.png", *words, *SMALL).json["levels"]["full"] == 6
    camera = Camera(pose, (160, 90), 75)
    true_distances = Terrain(heights).cast(camera.eye, camera.rays(*camera.pixels(1)))
    drawn_distances = np.load("d.npy").ravel()
    hit = np.isfinite(true_distances)
    assert np.percentile(np.abs(drawn_distances[hit] - true_distances[hit]), 95) < 0.1


def test_debug_views_show_the_maps_of_a_known_slope(farshore):
    write_r32("a.r32", slope(768, 768))
    words = ("shot", "a.r32", "-o", "s.png", "--at", "384,384,300", "--look", "0,-90", "--size", "33x33", "--view")

    def middle(view, *more):
        assert farshore(*words, view, *more).code == 0
        return pixels("s.png")[16, 16].tolist()

    assert middle("normal") == pytest.approx([115, 125, 254], abs=2)
    assert middle("height") == pytest.approx([128] * 3, abs=2)
    assert middle("shadow", "--time", "06:15") == [0, 0, 0]  # the slope rises 5.7 degrees toward the sun
    assert middle("shadow", "--time", "06:30") == [255, 255, 255]
    assert middle("shadow", "--time", "23:00") == [0, 0, 0]
    red, green, _ = middle("levels")
    assert red > 2 * green
    assert len(set(middle("cliff"))) == 1


def test_a_file_is_imported_once_for_its_content_and_options(farshore):
    def cached_after(*options):
        assert farshore("shot", "a.r32", "-o", "s.png", *SMALL, *options).code == 0
        return len(list(Path("cache").glob("*/index.sqlite")))

    write_r32("a.r32", slope(256, 256))
    assert [cached_after(), cached_after(), cached_after("--water", 30)] == [1, 1, 2]
    write_r32("a.r32", slope(256, 256) + 1)
    assert cached_after() == 2  # the stale copy has gone
    assert farshore("info", "a.r32", "--at", "0,0", "--json").json["points"][0]["ground"] == 26


def test_the_default_camera_frames_the_land(farshore):
    write_r32("a.r32", slope(256, 256))
    report = farshore("shot", "a.r32", "-o", "s.png", "--view", "levels", "--json", *SMALL).json
    assert report["at"][2] > slope(256, 256).max()
    assert 0.2 < (pixels("s.png")[..., 0] > 100).mean() < 0.8


def test_an_unbaked_or_moved_world_just_works(farshore):
    farshore("import", write_r32("a.r32", slope(768, 768)), "-o", "w", "--no-bake")
    farshore("shot", "w", "-o", "a.png", *SMALL)
    shutil.move("w", "môved #1?")
    farshore("shot", "môved #1?", "-o", "b.png", *SMALL)
    assert np.array_equal(pixels("a.png"), pixels("b.png"))


def test_fly_with_no_display_saves_views(farshore, monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    outcome = farshore(write_r32("a.r32", slope(256, 256)), *SMALL)
    paths = [line.strip() for line in outcome.out.splitlines()[1:]]
    assert len({pixels(path).tobytes() for path in paths}) == 4


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["shot", "nowhere", "-o", "s.png"], "no such world or file"),
        (["shot", ".", "-o", "s.png"], "holds no archive"),
        (["shot", "circuit", "-o", "s.png", "--at", "1,2"], "X,Y,Z"),
        (["shot", "circuit", "-o", "s.png", "--at", "1,2,nan"], "X,Y,Z"),
        (["shot", "circuit", "-o", "s.png", "--time", "25:00"], "HH:MM"),
        (["shot", "circuit", "-o", "s.png", "--water", "3"], "only to what is imported"),
        (["import", "a.r32", "-o", "w", "--spacing", "0"], "outside"),
        (["import", "a.r32", "-o", "w", "--range", "9,1"], "MIN must be below MAX"),
    ],
)
def test_mistakes_are_explained(farshore, words, cause):
    outcome = farshore(*words)
    assert outcome.code > 0
    assert outcome.out == ""
    assert cause in outcome.err
    assert "Traceback" not in outcome.err


def test_a_real_process_prints_only_its_result(hill_world, tmp_path):
    program = [sys.executable, "-m", "farshore"]
    words = [*program, "shot", hill_world.folder, "-o", tmp_path / "s.png", "--json", *SMALL]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert (done.stdout.count("\n"), done.stderr) == (1, "")
    failed = subprocess.run([*program, "info", "nowhere", "--debug"], capture_output=True, text=True, check=False)
    assert "Traceback" in failed.stderr


def test_a_fault_in_farshore_leaves_a_log_and_says_where(farshore, monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_log_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr("farshore.api.opening.open_or_make", lambda *_: 1 / 0)
    said = farshore("info", "w").err
    (log,) = tmp_path.glob("*.log")
    assert str(log) in said
    assert "Traceback" not in said
    assert "ZeroDivisionError" in log.read_text()


def test_help_loads_no_heavy_library():
    words = [sys.executable, "-X", "importtime", "-m", "farshore", "--help"]
    trace = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[-1].strip() for line in trace.splitlines()}
    assert "click" in modules
    assert modules.isdisjoint({"numpy", "panda3d", "peewee", "PIL", "msgspec"})
