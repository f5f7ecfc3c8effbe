"""A Landscape's picture in a host's window, against a numpy ray cast along the host's own rays."""

import shutil
import subprocess
import threading
from typing import NamedTuple

import numpy as np
import pytest
from panda3d.core import ConfigVariableManager, OrthographicLens, Texture

from farshore.common.errors import FarshoreError
from farshore.common.resources import DATA
from tests.support import archives, terrains
from tests.support.hosts import card, host_process, is_magenta, picture, pixel_rays
from tests.support.raycast import Terrain

GRID = 256_000.0  # Metres from the world's 0,0 to the hills.


class Site(NamedTuple):
    folder: object
    terrain: Terrain
    water: float
    origin: tuple


def landscape(base, site, **options):
    from farshore import open_world
    from farshore.api.landscape import Landscape

    return Landscape(open_world(site.folder), base, site.origin, **options)


@pytest.fixture(scope="module")
def host():
    with host_process() as run:
        yield run


@pytest.fixture(scope="module")
def hills(tmp_path_factory):
    """768 m of hills and lakes, far from the world's 0,0. They are not baked, which is left to the Landscape."""
    heights = terrains.rough(768, seed=3)
    water = float(np.percentile(heights, 25))
    with terrains.imported_world(tmp_path_factory.mktemp("hills"), heights, water=water, cell=(1000, 1000)) as world:
        return Site(world.folder, Terrain(heights), water, (GRID, GRID))


@pytest.fixture(scope="module")
def mountains(tmp_path_factory):
    """A slope that climbs northward for 30 km."""
    y, x = np.mgrid[:768, :768]
    heights = (y * 3.0 + 150 * np.sin(x / 25) + 200).astype(np.float32)
    with terrains.imported_world(tmp_path_factory.mktemp("mountains"), heights, spacing=40.0, water=0.0) as world:
        return Site(world.folder, Terrain(heights, 40.0), 0.0, (0.0, 0.0))


def above(site, x, y, height):
    return x, y, max(float(site.terrain.height_at(np.array(x), np.array(y))), site.water) + height


def true_depths(base, site, size):
    """Return each pixel's depth to ground or water, in the camera's own units."""
    rays = pixel_rays(base, size).reshape(-1, 3)
    lengths = np.linalg.norm(rays, axis=1)
    eye = np.array(base.cam.get_pos(base.render))
    to_ground = site.terrain.cast(eye, rays / lengths[:, None]) / lengths
    to_water = (site.water - eye[2]) / rays[:, 2]
    return np.minimum(to_ground, np.where(to_water > 0, to_water, np.inf)).reshape(size[::-1])


class Hiding(NamedTuple):
    """Shares of the picture, for a card that fills the view."""

    hidden: float  # Where the land should hide the card.
    wrong: float  # Where the wrong one shows, though they are not within 3% of each other.

    def check(self):
        assert 0.1 < self.hidden < 0.9, "the view does not test anything"
        assert self.wrong < 0.01


def hiding(base, land, site, depth):
    screen = card(base.cam, depth * 5)
    screen.set_y(depth)
    land.wait_until_loaded()
    shown = is_magenta(picture(base))
    screen.remove_node()
    truth = true_depths(base, site, shown.shape[::-1])
    is_clear = np.abs(truth / depth - 1) > 0.03
    return Hiding((truth < depth).mean(), (is_clear & (shown != (truth > depth))).mean())


def look_and_hide(base, site, eye, hpr, depth, quality="auto"):
    base.camera.set_pos_hpr(eye, hpr)
    with landscape(base, site, quality=quality) as land:
        return hiding(base, land, site, depth)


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


def ride_a_vehicle(base, site):
    vehicle = base.render.attach_new_node("vehicle")
    vehicle.set_scale(2)
    base.camera.reparent_to(vehicle)
    base.camera.set_pos_hpr((1, -3, 2), (10, -15, 0))
    results = []
    with landscape(base, site) as land:
        for x, roll, fov in ((300, 0, (60, 46)), (420, 50, (100, 40))):
            vehicle.set_pos_hpr(above(site, x, 390, 25), (x, -5, roll))
            base.camNode.get_lens().set_fov(*fov)
            results.append(hiding(base, land, site, 30))
    return results


def test_it_follows_a_camera_on_a_moving_node_and_a_changing_lens(host, hills):
    for result in host(ride_a_vehicle, hills):
        result.check()


def move_in_a_task(base, site):
    """Return how much the frame in which the camera turned differs from the frames before and after it."""
    base.camera.set_pos_hpr(above(site, 380, 390, 60), (0, -20, 0))
    with landscape(base, site) as land:
        land.wait_until_loaded()
        before = picture(base)
        base.taskMgr.add(lambda _: base.camera.set_r(90), "turn")
        during = picture(base)
        return np.abs(during - before).mean(), np.abs(during - picture(base)).mean()


def test_the_land_is_not_a_frame_behind(host, hills):
    from_before, from_after = host(move_in_a_task, hills)
    assert from_before > 0.05
    assert from_after < 0.005


def roll_the_picture(base, site):
    base.camNode.get_lens().set_fov(50, 50)
    base.camera.set_pos_hpr(above(site, 380, 390, 150), (0, -8, 0))
    with landscape(base, site) as land:
        land.wait_until_loaded()
        level = picture(base)
        base.camera.set_r(180)
        land.wait_until_loaded()
        upside_down = picture(base)
        base.camera.set_r(0)
        land.wait_until_loaded()
        return np.abs(level - upside_down[::-1, ::-1]).mean(), np.abs(level - picture(base)).mean()


def test_the_sky_and_the_sea_roll_too(host, hills):
    assert max(host(roll_the_picture, hills)) < 0.01


def shorten_the_lens(base, site):
    base.camera.set_pos_hpr((15_000, 200, 3000), (0, -5, 0))
    with landscape(base, site) as land:
        land.wait_until_loaded()
        long = picture(base)
        base.camNode.get_lens().set_near_far(1, 50)
        short = picture(base)
        card(base.cam, 500).set_y(49)
        return np.abs(long - short).mean(), is_magenta(picture(base)).mean()


def test_land_beyond_the_far_plane_is_drawn_behind_every_model(host, mountains):
    difference, model_share = host(shorten_the_lens, mountains)
    assert difference < 0.005
    assert model_share == 1


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    """Three regions of flat bed. The easternmost has its water 15 m above the sea of the other two."""
    from farshore import import_world

    folder = tmp_path_factory.mktemp("lake")
    for col, water in enumerate((20, 20, 35)):
        archive = archives.write_oar(folder / f"{col}.oar", f"Bed {col}", np.zeros((256, 256)), water=water)
        import_world(archive, folder / "world", cell=(col, 0), no_bake=True)
    return Site(folder / "world", Terrain(np.zeros((256, 768))), 20.0, (0.0, 0.0))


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


def resize(base, site):
    """Move the camera to a buffer, as a post-processing filter does, and then resize that."""
    from panda3d.core import FrameBufferProperties, GraphicsPipe, WindowProperties

    base.camera.set_pos_hpr(above(site, 380, 390, 30), (10, -20, 15))
    window = base.win
    window_region = base.camNode.get_display_region(0)
    flags = GraphicsPipe.BF_refuse_window | GraphicsPipe.BF_resizeable
    wanted = FrameBufferProperties(window.get_fb_properties())
    wanted.back_buffers = 0
    shape = WindowProperties(size=(64, 64))
    buffer = base.graphicsEngine.make_output(base.pipe, "other", -1, wanted, shape, flags, window.get_gsg(), window)
    buffer.add_render_texture(Texture(), buffer.RTM_copy_ram)
    with landscape(base, site) as land:
        results = [hiding(base, land, site, 70)]
        window_region.camera = base.cam2d
        region = buffer.make_display_region()
        region.camera = base.cam
        region.set_clear_depth_active(True)
        base.win = buffer
        for size in ((64, 64), (200, 90)):
            buffer.set_size(*size)
            results.append(hiding(base, land, site, 70))
    still_clears = region.get_clear_depth_active()
    base.win = window
    base.graphicsEngine.remove_window(buffer)
    window_region.camera = base.cam
    return results, still_clears


def test_it_follows_the_camera_into_a_buffer_that_clears_and_is_resized(hills):
    with host_process() as host:
        results, still_clears = host(resize, hills)
    for result in results:
        result.check()
    assert still_clears


def state_of(base):
    lens = base.camNode.get_lens()
    variables = ConfigVariableManager.get_global_ptr().get_variables()
    return {
        "variables": {v.get_name(): [str(d) for d in v.get_references()] for v in variables if v.get_num_references()},
        "overridden": [v.get_name() for v in variables if v.has_local_value()],
        "tasks": sorted(task.name for task in base.taskMgr.getAllTasks()),
        "outputs": base.graphicsEngine.get_num_windows(),
        "regions": base.win.get_num_display_regions(),
        "nodes": [str(node) for root in (base.render, base.render2d) for node in root.find_all_matches("**")],
        "state": str(base.render.get_state()),
        "lens": (tuple(lens.get_fov()), lens.near, lens.far),
        "clear": (tuple(base.win.get_clear_color()), base.win.get_clear_color_active()),
        "threads": threading.active_count(),
        "picture": picture(base).tobytes(),
    }


def come_and_go(base, site):
    base.camera.set_pos_hpr(above(site, 380, 390, 30), (10, -20, 0))
    picture(base)
    states = [state_of(base)]
    pictures = []
    for _ in range(2):
        with landscape(base, site) as land:
            land.light(base.render)
            land.add_collider(base.camera)
            land.wait_until_loaded()
            pictures.append(picture(base))
        land.destroy()
        states.append(state_of(base))
    with pytest.raises(FarshoreError, match="destroyed"):
        land.wait_until_loaded()
    return states, pictures


def test_it_leaves_the_host_as_it_was_and_a_second_one_works(host, hills):
    host(look_and_hide, hills, (0, 0, 500), (0, 0, 0), 1)  # This bakes, and a bake's pool has threads.
    with host_process() as fresh:
        (before, between, after), (first, second) = fresh(come_and_go, hills)
    assert between == before
    assert after == before
    assert first.std() > 0.05
    assert np.abs(first - second).mean() < 0.01


def misuse(base, site, fault):
    lens = base.camNode.get_lens()
    options = {"quality": "best"} if fault == "quality" else {}
    site = site._replace(origin=(0, float("nan"))) if fault == "origin" else site
    if fault == "PerspectiveLens":
        base.camNode.set_lens(OrthographicLens())
    if fault == "film offset":
        lens.set_film_offset(0.1, 0)
    if fault == "near < far":
        lens.set_near_far(100, 1)
    if fault == "mirrored":
        base.camera.set_sx(-1)
    outputs = base.graphicsEngine.get_num_windows()
    with pytest.raises(FarshoreError) as refusal:
        landscape(base, site, **options)
    return str(refusal.value), base.graphicsEngine.get_num_windows() - outputs


@pytest.mark.parametrize("fault", ["quality", "origin", "PerspectiveLens", "film offset", "near < far", "mirrored"])
def test_what_cannot_work_is_refused_by_name(host, hills, fault):
    message, outputs_left = host(misuse, hills, fault)
    assert fault in message
    assert outputs_left == 0


def test_a_context_with_no_shaders_is_refused(hills):
    with host_process("load-display p3tinydisplay") as host:
        message, _ = host(misuse, hills, "none")
    assert "OpenGL 3.3" in message


def compare_light(base, site, hour):
    """Return the land's and a level grey card's colours at this hour, each over its colour at noon."""
    base.camera.set_pos_hpr((128, 128, 70), (0, -90, 0))
    plate = card(base.render, 5, (0.5, 0.5, 0.5, 1))
    plate.set_pos_hpr((128, 128, 31), (0, -90, 0))
    colours = []
    with landscape(base, site) as land:
        land.light(base.render)
        for land.hour in (12, hour):
            land.wait_until_loaded()
            pixels = picture(base)
            colours.append([pixels[:, :30].mean(axis=(0, 1)), pixels[60, 80]])
    return np.array(colours[1]) / colours[0]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    heights = np.full((256, 256), 30, np.float32)
    with terrains.imported_world(tmp_path_factory.mktemp("plain"), heights, water=20.0) as world:
        return Site(world.folder, Terrain(heights), 20.0, (0.0, 0.0))


@pytest.mark.parametrize("hour", [6.5, 9, 17.7, 19, 24])
def test_models_dim_and_redden_with_the_land(host, plain, hour):
    land, model = host(compare_light, plain, hour)
    assert model == pytest.approx(land, abs=0.07)


def compare_haze(base, site):
    """Return the colours of a card far beyond the haze's reach, and of the sky just above it."""
    base.camNode.get_lens().set_near_far(10, 1e6)
    base.camera.set_pos_hpr((128, 128, 60), (80, 0, 0))
    far_card = card(base.cam, 3000)
    far_card.set_pos(0, 300_000, 0)
    with landscape(base, site) as land:
        land.hour = 17.5
        land.light(far_card)
        land.wait_until_loaded()
        with_card = picture(base)[59, 80]
        far_card.hide()
        return with_card, picture(base)[59, 80]


def test_a_far_model_fades_into_the_sky(host, plain):
    model, sky = host(compare_haze, plain)
    assert model == pytest.approx(sky, abs=0.05)


def plain_picture(base, site):
    base.camera.set_pos_hpr((128, 0, 60), (0, -10, 0))
    with landscape(base, site) as land:
        land.wait_until_loaded()
        return picture(base), base.win.get_fb_properties().srgb_color


def test_an_srgb_window_shows_the_same_colours(host, plain):
    with host_process("framebuffer-srgb true") as srgb_host:
        in_srgb, is_srgb = srgb_host(plain_picture, plain)
    if not is_srgb:
        pytest.skip("this driver gives no sRGB window")
    usual, _ = host(plain_picture, plain)
    assert np.abs(in_srgb - usual).mean() < 0.015


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="glslang is not installed")
def test_the_depth_shader_links_as_glsl_330(tmp_path):
    for name, file in (("a.vert", "screen.vert.glsl"), ("a.frag", "host_depth.glsl")):
        (tmp_path / name).write_text("#version 330\n" + (DATA / "shaders" / file).read_text())
    done = subprocess.run(["glslangValidator", "-l", "a.vert", "a.frag"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def filter_the_scene(base, site):
    from direct.filter.FilterManager import FilterManager

    base.camera.set_pos_hpr(above(site, 380, 390, 30), (10, -20, 15))
    with landscape(base, site) as land:
        hiding(base, land, site, 70)
        base.camera.set_r(-60)
        filters = FilterManager(base.win, base.cam)
        texture = Texture()
        quad = filters.renderSceneInto(colortex=texture)
        quad.set_color(1, 1, 1, 1)
        quad.set_texture(texture)
        filtered = hiding(base, land, site, 70)
        base.camera.set_h(60)
        filters.cleanup()
        return filtered, hiding(base, land, site, 70)


def test_it_passes_through_a_filter_that_comes_and_goes(hills):
    with host_process("textures-power-2 none") as host:  # Or the filter's own quad would show its padding.
        for result in host(filter_the_scene, hills):
            result.check()


def outlive_the_host(base, site):
    with landscape(base, site) as land:
        land.light(base.render)
        land.add_collider(base.camera)
        picture(base)
        base.destroy()
    return [thread.name for thread in threading.enumerate() if thread.name.startswith("loader")]


def test_it_can_be_destroyed_after_its_host(plain):
    with host_process() as host:
        assert host(outlive_the_host, plain) == []
