"""Renews the pictures in docs/pictures. Run it from the top of the checkout: python -m scripts.make_screenshots"""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from benchmarks import impostors
from farshore.api.opening import open_world
from farshore.baking.baker import bake_if_stale
from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings, View
from farshore.world.cells import Block
from farshore.world.records import Level
from farshore.world.summary import built_up_box
from tests.support import towns

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
SIZE = 1280, 720
# The pose, the hour and the field of view.
SHOTS = {
    "opening": (None, 9.0, 75),
    "coast": (Pose(4452, 2392, 22.5, 338, 5), 8.0, 70),
    "airport": (Pose(2660, 1230, 62, 87, -4), 17.2, 48),
    "dusk": (Pose(2900, 3900, 300, 50, 4), 17.7, 70),
    "night": (Pose(4950, 3700, 130, 12, 2), 23.0, 65),
}
DEBUG_POSE = Pose(4400, 2480, 130, 10, -20)


def save(name, picture):
    picture.save(FOLDER / f"{name}.jpg", quality=86)


def sheet(pictures, columns, size):
    """With each one's name on it."""
    whole = Image.new("RGB", (columns * size[0], len(pictures) // columns * size[1]))
    for number, (name, pixels) in enumerate(pictures.items()):
        one = Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS)
        ImageDraw.Draw(one).text((10, 6), name, font_size=20, stroke_width=2, stroke_fill="black")
        whole.paste(one, (number % columns * size[0], number // columns * size[1]))
    return whole


def demo():
    with open_world("archipelago") as world:
        bake_if_stale(world)
        with OffscreenRenderer(world, Settings.load(size=SIZE, quality="ultra")) as renderer:
            for name, (pose, hour, renderer.scene.fov) in SHOTS.items():
                renderer.scene.set_hour(hour)
                renderer.aim(pose or world.properties.start)
                save(name, Image.fromarray(renderer.picture()))
        with OffscreenRenderer(world, Settings.load(size=(852, 480), quality="low", hour=7.0)) as renderer:
            renderer.aim(DEBUG_POSE)
            views = {}
            for view in list(View)[View.NORMAL : View.DISTANCE]:
                renderer.scene.set_view(view)
                views[view.name.lower()] = renderer.picture()
            save("views", sheet(views, 3, (426, 240)))


def levels():
    with tempfile.TemporaryDirectory() as folder, towns.sited(Path(folder)) as (world, _, _):
        pose = impostors.pose_at(built_up_box(world, Block(*towns.SITE, 1, 1)), 130, 37, 20)
        with impostors.renderer_of(world) as renderer:
            pictures = {level: impostors.look(renderer, pose, level)[0][np.s_[100:550, 240:1040]] for level in Level}
    save("levels", sheet(pictures, 2, (640, 360)))


if __name__ == "__main__":
    demo()
    levels()
