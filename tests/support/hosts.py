"""A plain Panda3D program for a Landscape to live in.

It runs in a process of its own, since ShowBase and the PRC variables are global, and other tests apply config.prc.
"""

import multiprocessing
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

import numpy as np
from panda3d.core import CardMaker, LPoint3, PerspectiveLens, load_prc_file_data

SIZE = 160, 120
HEADLESS = f"""
load-display p3headlessgl
window-type offscreen
win-size {SIZE[0]} {SIZE[1]}
audio-library-name null
notify-level-device fatal
"""
MAGENTA = 1, 0, 1, 1

_base = None


@contextmanager
def host_process(prc=""):
    """Yield a function that calls `scenario(base, *arguments)` in the host, and returns its result."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start, (prc,)) as pool:
        yield lambda scenario, *arguments: pool.submit(_run, scenario, *arguments).result()


def _start(prc):
    global _base
    from direct.showbase.ShowBase import ShowBase

    warnings.simplefilter("error", RuntimeWarning)
    load_prc_file_data("host", HEADLESS)
    load_prc_file_data("scenario", prc)
    _base = ShowBase()
    _base.disable_mouse()


def _run(scenario, *arguments):
    """Run a scenario with a fresh lens, and with no node left over from the one before."""
    _base.render.get_children().detach()
    _base.camera.reparent_to(_base.render)
    _base.camera.clear_transform()
    _base.cam.get_children().detach()
    lens = PerspectiveLens()
    lens.set_fov(60, 46)
    lens.set_near_far(0.5, 100_000)
    _base.camNode.set_lens(lens)
    return scenario(_base, *arguments)


def picture(base):
    """Run the host for a frame, and return its window as (height, width, 3) RGB from 0 to 1, top row first."""
    base.taskMgr.step()
    texture = base.win.get_screenshot()
    pixels = np.frombuffer(texture.get_ram_image_as("RGB"), np.uint8)
    return pixels.reshape(texture.get_y_size(), texture.get_x_size(), 3)[::-1] / 255


def is_magenta(pixels):
    return np.abs(pixels - MAGENTA[:3]).max(axis=-1) < 0.1


def card(parent, half_width, colour=MAGENTA):
    """Add a square that stands across its parent's Y axis."""
    maker = CardMaker("card")
    maker.set_frame(-half_width, half_width, -half_width, half_width)
    maker.set_has_normals(True)
    node = parent.attach_new_node(maker.generate())
    node.set_color(colour)
    return node


def pixel_rays(base, size):
    """Return the engine's own ray through each pixel, as (height, width, 3) in `render`, one unit deep."""
    lens = base.camNode.get_lens()

    def ray(x, y):
        near = LPoint3()
        lens.extrude((x, y), near, LPoint3())
        return np.array(base.render.get_relative_vector(base.cam, near / near.y))

    width, height = size
    x = (np.arange(width) + 0.5) / width * 2 - 1
    y = 1 - (np.arange(height) + 0.5) / height * 2
    middle = ray(0, 0)
    return middle + x[:, None] * (ray(1, 0) - middle) + y[:, None, None] * (ray(0, 1) - middle)
