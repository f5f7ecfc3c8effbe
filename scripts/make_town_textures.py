"""Makes the textures of our own buildings, in models/. A facade has 8 x 8 windows, and its alpha marks the lit ones."""

from itertools import product

import numpy as np
from PIL import Image, ImageDraw

from farshore.common.resources import DATA
from farshore.terrain.noise import noise

Colour = tuple[int, int, int]
BAY = 64  # pixels


def weathered(side: int, colour: Colour, seed: int, roughness: float = 0.02) -> Image.Image:
    shade = 1 + roughness * (noise(seed, side, 80, 6) + 0.7 * noise(seed + 1, side, 6, 2))
    return Image.fromarray((np.array(colour) * shade[..., None]).clip(0, 255).astype(np.uint8))


def facade(name: str, wall: Colour, pane: tuple[int, int, int, int], glass: Colour, lit_share: float) -> None:
    rng, picture, mask = (
        np.random.default_rng(len(name)),
        weathered(8 * BAY, wall, 1, 0.012),
        Image.new("L", (8 * BAY,) * 2),
    )
    material, shine = ImageDraw.Draw(picture), ImageDraw.Draw(mask)
    for col, row in product(range(8), repeat=2):
        left, top, right, bottom = (edge + BAY * place for edge, place in zip(pane, (col, row) * 2, strict=True))
        lit = rng.random() < lit_share
        colour = np.array((236, 204, 138) if name == "house" else (206, 204, 178)) if lit else np.array(glass)
        if name == "house":
            shutter = (84, 116, 104) if col % 3 else (128, 92, 70)
            material.rectangle((left - 9, top, right + 9, bottom), shutter if (col + row) % 4 else wall)
            material.rectangle((left - 2, top - 2, right + 2, bottom + 3), (250, 250, 248))
        material.rectangle((left, top, right, bottom), tuple((colour * rng.uniform(0.82, 1.06)).astype(int).tolist()))
        shine.rectangle((left, top, right, bottom), 255 * lit)
        middle = (left + right) // 2
        material.line((middle, top, middle, bottom), wall, 2)
        shine.line((middle, top, middle, bottom), 0, 2)
    picture.putalpha(mask)
    save(name, picture)


def courses(name: str, colour: Colour, brick: tuple[int, int], joint: float, variety: float) -> None:
    """Rows of tiles, stones or planks, each row set half a one along."""
    y, x = np.mgrid[:128, :128]
    x = (x + y // brick[1] % 2 * brick[0] // 2) % 128
    shade = np.random.default_rng(3).normal(1, variety, (128, 128))[y // brick[1], x // brick[0]]
    shade *= np.where((y % brick[1] == brick[1] - 1) | (x % brick[0] == 0), joint, 1)
    save(
        name, Image.fromarray((np.asarray(weathered(128, colour, 5)) * shade[..., None]).clip(0, 255).astype(np.uint8))
    )


def paving(name: str, lines: list[tuple[int, int, int, int]], kerb: int) -> None:
    """It runs along u."""
    picture = weathered(128, (92, 92, 96), 7, 0.03)
    material = ImageDraw.Draw(picture)
    for top in (0, 128 - kerb) if kerb else ():
        material.rectangle((0, top, 128, top + kerb - 1), (170, 166, 158))
    for line in lines:
        material.rectangle(line, (226, 226, 220))
    save(name, picture)


def save(name: str, picture: Image.Image) -> None:
    picture.save(DATA / "models" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    facade("house", (228, 224, 216), (22, 16, 41, 44), (58, 70, 84), 0.34)
    facade("office", (206, 200, 188), (9, 14, 54, 46), (62, 80, 100), 0.3)
    facade("glass", (104, 124, 142), (2, 4, 61, 52), (82, 122, 156), 0.22)
    courses("roof", (232, 232, 232), (8, 16), 0.66, 0.05)
    courses("cobbles", (166, 158, 146), (16, 8), 0.78, 0.05)
    courses("planks", (160, 132, 100), (128, 8), 0.55, 0.07)
    paving("road", [(16, 63, 56, 64), (80, 63, 120, 64)], 16)
    paving("runway", [(20, 62, 84, 65), (0, 5, 128, 6), (0, 121, 128, 122)], 0)
