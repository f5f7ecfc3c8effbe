"""The cheaper shaders for dry land and deep water must draw what the one for any ground does."""

import json

import numpy as np
import pytest

from farshore.geometry.pose import Pose
from farshore.scene import arc_patches, tile_shaders
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.scene.shading import surface_shader
from farshore.terrain.triangle_kinds import ByKind
from tests.support import terrains
from tests.support.archives import block, write_oar
from tests.support.built_up import import_plain
from tests.support.files import picture

POSES = {
    "shore": Pose(1024, 330, 6, 30, -12),
    "from the air": Pose(900, -300, 700, 10, -35),
    "toward a low sun": Pose(1900, 1000, 60, 270, -5),
}


@pytest.fixture(scope="module")
def island(tmp_path_factory):
    """A hill whose sides fall to 60 m under the sea."""
    y, x = np.mgrid[:2048, :2048]
    dome = (1 - np.hypot(x - 1024, y - 1024) / 900).clip(0)
    heights = dome * (220 + terrains.rough(2048) / 4) - 60
    with terrains.baked_world(tmp_path_factory.mktemp("island"), heights.astype(np.float32), water=0) as world:
        yield world


def draw(world, pose):

    with OffscreenRenderer(world, Settings.load(size=(320, 180), quality="low", hour=17.2)) as renderer:
        renderer.aim(pose)
        return renderer.picture().astype(int)


@pytest.mark.parametrize("name", POSES)
def test_they_draw_the_same_picture(island, name, monkeypatch):
    cheap = draw(island, POSES[name])

    def general_patch(kind, view_state, extra_maps):
        return {"detail", "fine", "water", "ripples"}

    def general_tile(vertex, view_state, features):
        return surface_shader(vertex, view_state, features | {"water", "ripples"})

    monkeypatch.setattr(arc_patches, "_features_of", general_patch)
    monkeypatch.setattr(tile_shaders, "surface_shader", general_tile)
    monkeypatch.setattr(tile_shaders, "ByKind", lambda dry, mixed, deep: ByKind(mixed, mixed, mixed))
    general = draw(island, POSES[name])

    difference = np.abs(cheap - general)
    assert difference.any()
    assert np.percentile(difference, 99.8) <= 3


def test_shot_times_more_frames_and_saves_the_same_picture(farshore, island, tmp_path):
    def shot(file, *words):
        done = farshore("shot", island.folder, "-o", file, "--size", "160x90", "--json", *words)
        return json.loads(done.out)

    plain = shot(tmp_path / "plain.png")
    timed = shot(tmp_path / "timed.png", "--frames", 3)
    assert timed.pop("frame_ms") > 0
    assert timed.pop("frame_cpu_ms") > 0
    assert timed == plain
    assert (tmp_path / "timed.png").read_bytes() == (tmp_path / "plain.png").read_bytes()


def test_a_shadow_beyond_the_near_pass_shows_in_the_first_picture(farshore):
    import_plain(farshore)
    farshore(
        "import",
        write_oar("a.oar", objects=[block((128, 128, 45), (10, 10, 30))]),
        "-o",
        "w",
        "--cell",
        "0,0",
        "--replace",
    )
    colours, _ = picture(farshore, (110, 128, 130), (0, -90), "--time", "9:00", "--fov", 30, "--quality", "low")
    shaded = colours[100, 100].sum()
    sunlit = colours[20, 100].sum()
    assert shaded < 0.8 * sunlit
