"""A Landscape follows its host's camera and window, and leaves the host as it was."""

import threading

import numpy as np
import pytest
from panda3d.core import ConfigVariableManager, OrthographicLens, Texture

from farshore.common.errors import FarshoreError
from tests.api.sites import above, hiding, landscape, look_and_hide
from tests.support.hosts import host_process, picture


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
