"""Makes the textures of the generated towns in models/. Run it as: python -m scripts.make_town_textures

Lengths are in pixels, and colours are RGB bytes. Both were chosen by eye.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from farshore.common.arrays import Floats
from farshore.common.resources import DATA
from farshore.terrain.noise import noise

Colour = tuple[int, int, int]

BAYS = 8  # A facade has this many windows each way, so that the pattern of lit ones seldom repeats.
BAY = 64  # the width and the height of the wall around one window
SMALL_SIDE = 128  # of the textures that are not facades

WARM_LIGHT = (236, 204, 138)
COOL_LIGHT = (206, 204, 178)
GREEN_SHUTTER = (84, 116, 104)
BROWN_SHUTTER = (128, 92, 70)
WINDOW_FRAME = (250, 250, 248)
ASPHALT = (92, 92, 96)
KERB = (170, 166, 158)
ROAD_PAINT = (226, 226, 220)


class Rectangle(NamedTuple):
    """The first and the last pixel each way, as Pillow draws it."""

    left: int
    top: int
    right: int
    bottom: int

    def moved(self, right: int, down: int) -> "Rectangle":
        return Rectangle(self.left + right, self.top + down, self.right + right, self.bottom + down)

    def grown(self, sideways: int, up: int = 0, down: int = 0) -> "Rectangle":
        return Rectangle(self.left - sideways, self.top - up, self.right + sideways, self.bottom + down)


class Facade(NamedTuple):
    """The style of a wall with windows."""

    seed: int
    wall: Colour
    pane: Rectangle  # within its bay
    dark_glass: Colour
    lit_glass: Colour
    lit_share: float  # of the windows
    has_shutters: bool = False


FACADES = {
    "house": Facade(
        seed=5,
        wall=(228, 224, 216),
        pane=Rectangle(22, 16, 41, 44),
        dark_glass=(58, 70, 84),
        lit_glass=WARM_LIGHT,
        lit_share=0.34,
        has_shutters=True,
    ),
    "office": Facade(
        seed=6,
        wall=(206, 200, 188),
        pane=Rectangle(9, 14, 54, 46),
        dark_glass=(62, 80, 100),
        lit_glass=COOL_LIGHT,
        lit_share=0.3,
    ),
    "glass": Facade(
        seed=5,
        wall=(104, 124, 142),
        pane=Rectangle(2, 4, 61, 52),
        dark_glass=(82, 122, 156),
        lit_glass=COOL_LIGHT,
        lit_share=0.22,
    ),
}


def shaded(colours: Colour | Image.Image, brightness: Floats) -> Image.Image:
    """Multiply one colour, or a picture, by (height, width) factors."""
    pixels = np.asarray(colours) * brightness[..., None]
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def weathered(side: int, colour: Colour, seed: int, roughness: float = 0.02) -> Image.Image:
    """Return a square of one colour, with stains and grain."""
    stains = noise(seed, side, longest=80, shortest=6)
    grain = noise(seed + 1, side, longest=6, shortest=2)
    return shaded(colour, 1 + roughness * (stains + 0.7 * grain))


def facade(style: Facade) -> Image.Image:
    """Return a wall of windows. Its alpha marks the panes that are lit at night."""
    rng = np.random.default_rng(style.seed)
    picture = weathered(BAYS * BAY, style.wall, seed=1, roughness=0.012)
    lit_mask = Image.new("L", picture.size)
    picture_pen = ImageDraw.Draw(picture)
    mask_pen = ImageDraw.Draw(lit_mask)
    for col, row in product(range(BAYS), repeat=2):
        pane = style.pane.moved(col * BAY, row * BAY)
        if style.has_shutters:
            picture_pen.rectangle(pane.grown(sideways=9), shutter_colour(col, row, style.wall))
            picture_pen.rectangle(pane.grown(sideways=2, up=2, down=3), WINDOW_FRAME)

        is_lit = rng.random() < style.lit_share
        glass = np.array(style.lit_glass if is_lit else style.dark_glass) * rng.uniform(0.82, 1.06)
        picture_pen.rectangle(pane, tuple(glass.astype(int).tolist()))
        mask_pen.rectangle(pane, 255 if is_lit else 0)

        middle = (pane.left + pane.right) // 2
        mullion = (middle, pane.top, middle, pane.bottom)
        picture_pen.line(mullion, style.wall, width=2)
        mask_pen.line(mullion, 0, width=2)
    picture.putalpha(lit_mask)
    return picture


def shutter_colour(col: int, row: int, wall: Colour) -> Colour:
    """Every fourth window has no shutters, and every third column has brown ones."""
    if (col + row) % 4 == 0:
        return wall
    return BROWN_SHUTTER if col % 3 == 0 else GREEN_SHUTTER


def courses(colour: Colour, width: int, height: int, joint_brightness: float, variety: float) -> Image.Image:
    """Return rows of tiles, stones or planks of this size. `variety` is the deviation of their brightness."""
    y, x = np.mgrid[:SMALL_SIDE, :SMALL_SIDE]
    course = y // height
    x = (x + course % 2 * width // 2) % SMALL_SIDE  # Every other row is set half a piece along.
    brightness = np.random.default_rng(3).normal(1, variety, (SMALL_SIDE, SMALL_SIDE))[course, x // width]
    is_joint = (y % height == height - 1) | (x % width == 0)
    brightness *= np.where(is_joint, joint_brightness, 1)
    return shaded(weathered(SMALL_SIDE, colour, seed=5), brightness)


def paving(markings: list[Rectangle], kerb_width: int = 0) -> Image.Image:
    """Return a length of asphalt that runs from left to right."""
    picture = weathered(SMALL_SIDE, ASPHALT, seed=7, roughness=0.03)
    pen = ImageDraw.Draw(picture)
    if kerb_width:
        for top in (0, SMALL_SIDE - kerb_width):
            pen.rectangle(Rectangle(0, top, SMALL_SIDE, top + kerb_width - 1), KERB)
    for marking in markings:
        pen.rectangle(marking, ROAD_PAINT)
    return picture


def main() -> None:
    textures = {name: facade(style) for name, style in FACADES.items()}
    textures["roof"] = courses((232, 232, 232), width=8, height=16, joint_brightness=0.66, variety=0.05)
    textures["cobbles"] = courses((166, 158, 146), width=16, height=8, joint_brightness=0.78, variety=0.05)
    textures["planks"] = courses((160, 132, 100), width=128, height=8, joint_brightness=0.55, variety=0.07)

    road_dashes = [Rectangle(16, 63, 56, 64), Rectangle(80, 63, 120, 64)]
    textures["road"] = paving(road_dashes, kerb_width=16)
    runway_dash = Rectangle(20, 62, 84, 65)
    runway_edges = [Rectangle(0, 5, 128, 6), Rectangle(0, 121, 128, 122)]
    textures["runway"] = paving([runway_dash, *runway_edges])

    for name, picture in textures.items():
        picture.save(DATA / "models" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
