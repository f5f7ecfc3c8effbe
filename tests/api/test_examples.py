"""The programs in examples/ and the code in docs/library.md, each run headless in a process of its own."""

import multiprocessing
import os
import re
import runpy
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from panda3d.core import ClockObject, load_prc_file_data

from tests.support import terrains
from tests.support.hosts import HEADLESS, picture

ROOT = Path(__file__).parents[2]
WATER = 20.0
SHORE = 160.0  # Metres north at which the beach leaves the water.
SLOPE = 0.1
START = 128.0, 110.0


@pytest.fixture(scope="module")
def beach(tmp_path_factory):
    """The folder of a world whose bed climbs northward to a beach, and then to a hill."""
    y, x = np.mgrid[:512, :256]
    heights = WATER + (y - SHORE) * SLOPE + 90 * np.exp(-((y - 380) ** 2 + (x - 128) ** 2) / 70**2)
    with terrains.baked_world(tmp_path_factory.mktemp("beach"), heights.astype(np.float32), water=WATER) as world:
        return world.folder


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def run_example(name, folder, play):
    """Run an example as a program, with `play(base)` in place of ShowBase's endless loop. Return its result."""
    from direct.showbase.ShowBase import ShowBase

    results = []
    load_prc_file_data("", HEADLESS)
    ShowBase.run = lambda base: results.append(play(base))
    sys.argv = [name, str(folder), *map(str, START)]
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    return results[0]


def wait_for_green(base):
    """Return the first frame that shows grass. The example does not wait for the land to load."""
    for _ in range(500):
        pixels = picture(base)
        if share_of_green(pixels) > 0.1:
            break
    return pixels


def share_of_green(pixels):
    red, green, blue = np.moveaxis(pixels, -1, 0)
    return ((green > red) & (green > blue + 0.05)).mean()


def test_the_least_program_shows_land_under_a_sky(beach):
    pixels = in_new_process(run_example, "terrain.py", beach, wait_for_green)
    red, _, blue = pixels[0, :10].mean(axis=0)
    assert blue > red + 0.1
    assert share_of_green(pixels) > 0.1


def sail_ashore_and_back(base):
    boat = base.render.find("boat")
    base.clock.mode = ClockObject.M_non_real_time
    base.clock.dt = 0.1
    red, green, _ = np.moveaxis(wait_for_green(base), -1, 0)
    log = {"hull pixels": (red > 3 * green).sum()}
    for key, frames in (("arrow_up", 80), ("arrow_down", 20)):
        base.messenger.send(key)
        for _ in range(frames):
            base.taskMgr.step()
        base.messenger.send(f"{key}-up")
        log[key] = tuple(boat.get_pos())
        log[f"{key} text"] = base.aspect2d.find("**/+TextNode").node().text
    return log


def test_the_boat_floats_runs_aground_and_backs_off(beach):
    log = in_new_process(run_example, "boat.py", beach, sail_ashore_and_back)
    _, north, height = log["arrow_up"]
    bow = START[1] + north + 3
    assert log["hull pixels"] > 10
    assert height == WATER
    assert 0 < bow - (SHORE - 0.5 / SLOPE) < 1.3  # It is past the depth of its draught by at most one frame's travel.
    assert "Aground" in log["arrow_up text"]
    assert log["arrow_down"][1] < north - 3
    assert "Aground" not in log["arrow_down text"]


def run_python(code, folder):
    """Run code in a headless interpreter that has imported nothing else, and return what it prints."""
    prelude = f"from panda3d.core import load_prc_file_data\nload_prc_file_data('', {HEADLESS!r})\n"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "game")}
    command = [sys.executable, "-c", prelude + code]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_guide_runs_from_top_to_bottom(tmp_path):
    np.full((256, 256), 25, "<f4").tofile(tmp_path / "valley.r32")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "library.md").read_text("utf-8"), re.DOTALL)
    ending = "print(hit.kind, round(hit.distance, 3), height, ground, water, *profile)"
    printed = run_python("\n".join([*blocks, ending]), tmp_path)
    assert printed.splitlines()[-1] == "ground 475.0 25.0 25.0 12.0 25.0 25.0 25.0"


def test_importing_and_drawing_change_no_setting_of_the_host(beach, tmp_path):
    code = f"""
from direct.showbase.ShowBase import ShowBase
from panda3d.core import ConfigPageManager, get_model_path

def settings():
    return str(ConfigPageManager.get_global_ptr()), str(get_model_path())

base = ShowBase()
before = settings()
import farshore
with farshore.open_world({str(beach)!r}) as world, farshore.Landscape(world, base) as land:
    land.wait_until_loaded()
    base.taskMgr.step()
    assert settings() == before, settings()
print("unchanged")
"""
    assert run_python(code, tmp_path) == "unchanged\n"
