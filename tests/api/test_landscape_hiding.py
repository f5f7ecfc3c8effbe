"""A host's models and a Landscape hide one another."""

import shutil
import subprocess

import numpy as np
import pytest
from panda3d.core import ClockObject

from farshore.common.resources import DATA
from tests.api.sites import above, landscape, look_and_hide
from tests.support.hosts import card, host_process, is_magenta, picture


@pytest.mark.parametrize(
    ("height", "hpr", "depth"),
    [
        (0.8, (20, -50, 0), 1),
        (6, (-40, -15, 35), 20),
        (40, (130, -25, -90), 64),
        (60, (0, -20, 180), 150),
        (80, (70, -90, 20), 80),
    ],
)
def test_models_and_land_hide_one_another(host, hills, height, hpr, depth):
    host(look_and_hide, hills, above(hills, 380, 390, height), hpr, depth).check()


def test_they_do_at_20_km(host, mountains):
    host(look_and_hide, mountains, (15_000, 200, 6000), (0, -12, 25), 20_000, "medium").check()


@pytest.mark.parametrize(
    "prc", ["framebuffer-multisample 1\nmultisamples 4", "gl-version 3 3", "textures-power-2 none"]
)
def test_they_do_in_other_contexts_with_a_multisampled_land(hills, prc):
    with host_process(prc) as host:
        host(look_and_hide, hills, above(hills, 380, 390, 30), (10, -20, 15), 70, "high").check()


def shorten_the_lens(base, site):
    base.camera.set_pos_hpr((15_000, 200, 3000), (0, -5, 0))
    with landscape(base, site) as land:
        land.wait_until_loaded()
        base.clock.mode = ClockObject.M_slave  # The clouds must not drift between the two pictures.
        long = picture(base)
        base.camNode.get_lens().set_near_far(1, 50)
        short = picture(base)
        base.clock.mode = ClockObject.M_normal
        card(base.cam, 500).set_y(49)
        return np.abs(long - short).mean(), is_magenta(picture(base)).mean()


def test_land_beyond_the_far_plane_is_drawn_behind_every_model(host, mountains):
    difference, model_share = host(shorten_the_lens, mountains)
    assert difference < 0.005
    assert model_share == 1


@pytest.mark.parametrize(
    ("eye", "pitch", "water"),
    [((128, 60, 24), -25, 20), ((640, 60, 39), -25, 35), ((-900, 60, 24), -25, 20), ((128, 60, 16), 25, 20)],
    ids=["in a region", "on a higher lake", "on the open sea", "from below"],
)
def test_water_hides_a_hull(host, lake, eye, pitch, water):
    host(look_and_hide, lake._replace(water=water), eye, (0, pitch, 10), 9).check()


def draw_a_gui(base, site):
    base.camera.set_pos_hpr(above(site, 380, 390, 0.3), (0, -80, 0))
    button = card(base.render2d, 0.5)
    with landscape(base, site) as land:
        land.wait_until_loaded()
        share = is_magenta(picture(base)).mean()
    button.remove_node()
    return share


def test_the_gui_stays_on_top(host, hills):
    assert host(draw_a_gui, hills) == 0.25


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="glslang is not installed")
def test_the_depth_shader_links_as_glsl_330(tmp_path):
    for name, file in (("a.vert", "screen.vert.glsl"), ("a.frag", "host_depth.glsl")):
        (tmp_path / name).write_text("#version 330\n" + (DATA / "shaders" / file).read_text())
    done = subprocess.run(["glslangValidator", "-l", "a.vert", "a.frag"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
