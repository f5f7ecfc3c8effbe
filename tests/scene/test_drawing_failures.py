"""Whatever stops a picture from being right ends in a clear error. Each case gets a process of its own."""

import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support import terrains
from tests.support.archives import block, write_oar
from tests.support.installations import NO_EGL, installation_with, run, with_a_typo
from tests.support.window import x_server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these use Linux's limits and libraries")

SMALL = "--size", "64x64"
TWO_GIGABYTES = "-v 2000000"


@pytest.fixture(scope="module")
def land(tmp_path_factory):
    folder = tmp_path_factory.mktemp("land") / "land"
    terrains.baked_world(folder, terrains.rough(512) + 30, water=20).index.close()
    return folder


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def error_of(done):
    """Return the one line with which a command failed."""
    assert done.returncode == 1, done.stderr
    lines = [line for line in done.stderr.splitlines() if line and not line.startswith("Xlib:") and "%" not in line]
    assert len(lines) == 1, done.stderr
    assert lines[0].startswith("Error: ")
    return lines[0]


def test_shot_names_a_shader_that_does_not_compile(land):
    said = error_of(run("shot", land, "-o", "s.png", *SMALL, root=with_a_typo("sea.frag.glsl")))
    assert "sea.frag" in said
    assert "`misspelt' undeclared" in said
    assert not Path("s.png").exists()


def test_shot_names_a_shader_that_does_not_link(land):
    root = installation_with("sky.vert.glsl", "out Sky {", "out Sky {\nvec4 extra;")
    said = error_of(run("shot", land, "-o", "s.png", *SMALL, root=root))
    assert "linking" in said
    assert "`Sky'" in said


def test_the_game_ends_on_a_shader_that_does_not_compile(land):
    with x_server() as display:
        done = run("fly", land, *SMALL, root=with_a_typo("screen.frag.glsl"), DISPLAY=display)
    assert "`misspelt' undeclared" in error_of(done)


def test_photograph_ends_on_a_shader_that_does_not_compile(land):
    done = run("photograph", land, "-o", "out", "--region", "land 0,0", *SMALL, root=with_a_typo("shaded.frag.glsl"))
    assert "`misspelt' undeclared" in error_of(done)
    assert not list(Path("out").rglob("*.jpg"))


def test_an_overflight_with_a_broken_shader_is_not_kept():
    write_oar("a.oar", objects=[block((99, 99, 40), (30, 30, 20))])
    assert run("import", "a.oar", "-o", "w").returncode == 0
    assert "`misspelt' undeclared" in error_of(run("bake", "w", "--all", root=with_a_typo("attribute.frag.glsl")))
    assert "0 high" in run("info", "w").stdout


def test_shot_ends_cleanly_with_a_display_but_no_egl(land):
    with x_server() as display:
        done = run("shot", land, "-o", "s.png", "--depth", "d.npy", *SMALL, DISPLAY=display, **NO_EGL)
    assert done.returncode == 0, done.stderr
    assert "(error)" not in done.stderr
    assert np.isfinite(np.load("d.npy")[-1]).all()


@pytest.mark.parametrize(
    "words",
    [
        ["shot", "-o", "s.png", "--size", "16384x16384"],
        ["shot", "-o", "s.png", "--size", "10000x10000"],
        ["shot", "-o", "s.png", "--size", "7000x7000", "--quality", "high"],
        ["photograph", "-o", "out", "--region", "land 0,0", "--size", "8192x8192"],
        ["fly", "--size", "16384x16384"],
        ["fly", "--size", "6000x6000", "--quality", "high"],
    ],
    ids=" ".join,
)
def test_a_picture_too_large_for_the_memory_is_refused(land, words):
    with x_server() as display:
        said = error_of(run(*words, land, ulimit=TWO_GIGABYTES, DISPLAY=display))
    assert "not enough memory" in said
    assert "--size" in said


def test_an_ordinary_picture_fits_under_the_same_limit(land):
    done = run("shot", land, "-o", "s.png", "--depth", "d.npy", "--quality", "high", *SMALL, ulimit=TWO_GIGABYTES)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("words", "too_large"),
    [
        (["shot", "-o", "s.png", "--size", "640x480"], "s.png"),
        (["shot", "-o", "s.png", "--depth", "d.npy", "--size", "128x128"], "d.npy"),
        (["map", "-o", "s.png"], "s.png"),
    ],
)
def test_a_write_that_fails_leaves_the_earlier_files(land, words, too_large):
    earlier = {Path("s.png"): b"a picture", Path("d.npy"): b"its distances"}
    for path, content in earlier.items():
        path.write_bytes(content)
    said = error_of(run(*words, land, ulimit="-f 40", MESA_SHADER_CACHE_DISABLE="true"))  # KB a file
    assert said.startswith(f"Error: {too_large}: File too large")
    assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == earlier


def test_a_picture_is_written_through_a_link_and_stays_private(farshore, land):
    Path("real.png").touch(0o600)
    Path("s.png").symlink_to("real.png")
    assert farshore("map", land, "-o", "s.png", "--size", 512).code == 0
    assert Path("s.png").is_symlink()
    assert Path("real.png").stat().st_mode & 0o777 == 0o600
    with Image.open("real.png") as picture:
        assert picture.size == (512, 512)
