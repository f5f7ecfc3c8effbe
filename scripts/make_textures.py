"""Makes the seamless textures in models/. In the detail maps every channel averages to mid grey."""

import numpy as np
from PIL import Image

from farshore.common.arrays import Floats
from farshore.common.resources import DATA
from farshore.terrain.noise import noise

SIZE = 512


def sand() -> Floats:
    """Ripples with a gentle windward side and a steep lee."""
    across = np.arange(SIZE) / SIZE
    bend = noise(1, SIZE, 220, 70, 2) * 0.42 + noise(2, SIZE, 50, 25) * 0.07
    phase = 2 * np.pi * (19 * across + 5 * across[:, None] + bend)
    strength = 1 + 0.35 * noise(3, SIZE, 200, 60)
    return np.sin(phase + 0.5 * np.sin(phase)) * strength + 0.16 * noise(4, SIZE, 6, 1.5)


def grass() -> Floats:
    return noise(5, SIZE, 9, 1.5) + 0.9 * noise(6, SIZE, 90, 8, 1.1)


def gravel() -> Floats:
    stones = np.maximum(noise(7, SIZE, 16, 9) - 0.5, 0) ** 0.7 + np.maximum(noise(8, SIZE, 40, 22) - 1.5, 0) ** 0.6
    return 2.2 * stones + 0.45 * noise(9, SIZE, 8, 2) + 0.6 * noise(10, SIZE, 120, 12, 1.3)


def snow() -> Floats:
    return noise(11, SIZE, 110, 8, 2, stretch=0.5) + 0.05 * noise(12, SIZE, 4, 1.5)


def rock() -> Floats:
    """Beds that step in and out, broken by cracks."""
    beds = np.tanh(2.5 * noise(13, SIZE, 60, 7, 1.6, stretch=5))
    blocks = np.tanh(3 * noise(14, SIZE, 110, 16, 1.8, stretch=0.6))
    cracks = np.exp(-9 * np.abs(noise(15, SIZE, 130, 10, 2, stretch=0.6)))
    return 0.6 * beds + 0.6 * blocks - 0.6 * cracks + 0.7 * noise(16, SIZE, 70, 2, 1.6)


def slopes(heights: Floats) -> list[Floats]:
    return [np.roll(heights, 1, axis) - np.roll(heights, -1, axis) for axis in (1, 0)]


def save(name: str, channels: list[Floats]) -> None:
    planes = []
    for channel in channels:
        levels = np.clip((channel - channel.mean()) / channel.std() * 40, -120, 120)
        planes.append(np.rint(levels - levels.mean() + 127.5).astype(np.uint8))
    Image.fromarray(np.stack(planes, axis=-1)[::-1]).save(DATA / "models" / name, optimize=True)


def save_picture(name: str, colour: tuple[int, int, int], shade: Floats) -> None:
    pixels = np.clip(np.array(colour) * shade[..., None], 0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(DATA / "models" / name, optimize=True)


def plywood() -> Floats:
    rings = np.sin(7 * noise(18, 256, 150, 60, 2, stretch=5))
    return 1 + 0.035 * rings + 0.02 * noise(19, 256, 8, 2, stretch=12)


def leaves() -> Floats:
    return 0.8 + 0.14 * np.tanh(2 * noise(20, 128, 9, 4)) + 0.05 * noise(21, 128, 40, 12)


if __name__ == "__main__":
    save("ground.png", [sand(), grass(), gravel(), snow()])
    save("cliff.png", [*slopes(rock()), rock()])
    swell = noise(17, SIZE, 70, 7, 2.1, stretch=0.55)
    save("waves.png", [*slopes(swell), swell])
    clouds = noise(22, SIZE, 110, 3, 1.75)
    save("clouds.png", [clouds, np.roll(clouds, -2, 1) - np.roll(clouds, 2, 1), noise(23, SIZE, 70, 3, 1.5, stretch=5)])
    save_picture("plywood.png", (206, 174, 128), plywood())
    save_picture("leaves.png", (255, 255, 255), leaves())
    save_picture("white.png", (255, 255, 255), np.ones((4, 4)))
