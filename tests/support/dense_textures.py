"""Paints the textures of a dense region. Pixels are (height, width, 3 or 4) with the top row first."""

import io
import struct

import numpy as np
from PIL import Image, ImageDraw

_COMPRESSION_RATIOS = [512, 128, 32, 8]  # of each quality layer; a grid's uploader ends at one in eight
_QUANTISATION_MARKER = b"\xff\x5c"
_MANTISSA_BITS = 0x7FF  # of a quantisation step
_MANTISSA_CHANGE = 400  # This changes a band's contrast by a fifth at most.
_TWIG = (74, 56, 40, 255)


def encoded(pixels):
    """Return pixels as a grid's uploader stores them: lossy JPEG 2000, in layers."""
    file = io.BytesIO()
    image = Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8))
    image.save(file, "JPEG2000", no_jp2=True, irreversible=True, mct=1, quality_layers=_COMPRESSION_RATIOS)
    return file.getvalue()


def varied(texture, rng):
    """Return a texture from `encoded` with other pixels, and the same cost to decode.

    Encoding hundreds of textures takes minutes. This only changes the quantisation step of each band of frequencies.
    """
    marker = texture.index(_QUANTISATION_MARKER)
    (length,) = struct.unpack_from(">H", texture, marker + 2)
    first = marker + 5  # past the marker, the length and the style
    end = marker + 2 + length
    steps = np.frombuffer(texture[first:end], ">u2").astype(int)
    changes = rng.integers(-_MANTISSA_CHANGE, _MANTISSA_CHANGE, len(steps))
    mantissas = np.clip((steps & _MANTISSA_BITS) + changes, 0, _MANTISSA_BITS)
    steps = steps & ~_MANTISSA_BITS | mantissas
    return texture[:first] + steps.astype(">u2").tobytes() + texture[end:]


def mottled(rng, side, colour, stretch=1):
    """Return a colour with grain at every scale, as a photograph has. The grain is `stretch` times as tall as wide."""
    grain = np.zeros((side, side))
    for cells in (4, 16, 64, side):
        noise = rng.normal(size=(max(cells // stretch, 1), cells)).astype(np.float32)
        grain += np.asarray(Image.fromarray(noise).resize((side, side), Image.Resampling.BILINEAR))
    sensor_noise = rng.normal(0, 3, (side, side, 3))
    return np.asarray(colour) * (1 + 0.06 * grain[..., None]) + sensor_noise


def fabric(rng, side):
    """Return a cloth of two colours in stripes."""
    stripes = np.arange(side) * rng.integers(4, 24) // side % 2
    first = mottled(rng, side, rng.uniform(60, 220, 3))
    return first + stripes[:, None, None] * rng.uniform(-50, 50, 3)


def leaf_spray(rng, side, colour, leaf_length, leaf_width, blossom=None):
    """Return a twig of leaves that grows from the middle of the lower edge. Sizes are shares of the side.

    With the colour `blossom`, most of the leaves are flowers.
    """
    image = Image.new("RGBA", (side, side), (*colour, 0))
    draw = ImageDraw.Draw(image)
    foot = np.array([0.5, 1.0])
    for angle in np.linspace(-1.0, 1.0, 9):
        fork = foot - (0, rng.uniform(0.15, 0.4))
        tip = 0.5 + 0.4 * np.array([np.sin(angle * 1.9), -np.cos(angle * 1.9)])
        draw.line(_in_pixels([foot, fork, tip], side), _TWIG, max(side // 170, 1))
        for share in rng.uniform(0.25, 1, round(0.075 / (leaf_length * leaf_width))):
            stalk = fork + (tip - fork) * share + rng.normal(0, 0.015, 2)
            if blossom and rng.random() < 0.8:
                _draw_flower(draw, rng, side, stalk + rng.normal(0, 0.02, 2), 0.02, blossom)
            else:
                _draw_leaf(draw, rng, side, stalk, leaf_length, leaf_width, colour)
    return np.asarray(image)


def flower_clump(rng, side, petals):
    """Return stems that stand on the lower edge, with flowers of the colour `petals`."""
    green = (66, 112, 44)
    image = Image.new("RGBA", (side, side), (*green, 0))
    draw = ImageDraw.Draw(image)
    heads = rng.uniform((0.08, 0.08), (0.92, 0.6), (44, 2))
    for head in heads:
        foot = np.array([0.25 + head[0] / 2, 1])
        draw.line(_in_pixels([foot, head], side), _shade(rng, green), max(side // 100, 1))
        _draw_leaf(draw, rng, side, foot + (head - foot) * rng.uniform(0.1, 0.6), 0.14, 0.05, green)
    for head in heads:
        _draw_flower(draw, rng, side, head, 0.05, petals)
    return np.asarray(image)


def _draw_leaf(draw, rng, side, stalk, length, width, colour):
    angle = rng.uniform(0, 2 * np.pi)
    along = np.array([np.cos(angle), np.sin(angle)]) * length
    across = np.array([-np.sin(angle), np.cos(angle)]) * width / 2
    outline = [(0, 0), (0.25, 0.9), (0.6, 0.9), (1, 0), (0.6, -0.9), (0.25, -0.9)]
    points = [stalk + along * forward + across * sideways for forward, sideways in outline]
    draw.polygon(_in_pixels(points, side), _shade(rng, colour))


def _draw_flower(draw, rng, side, centre, radius, colour):
    angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    radii = radius * (0.85 + 0.25 * np.cos(5 * angles))
    points = centre + radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    draw.polygon(_in_pixels(points, side), _shade(rng, colour))


def _shade(rng, colour):
    """Return an opaque colour near the given one."""
    channels = np.asarray(colour) * rng.uniform(0.78, 1.18) + rng.normal(0, 4, 3)
    return (*np.clip(channels, 0, 255).astype(int).tolist(), 255)


def _in_pixels(points, side):
    return (np.asarray(points) * side).ravel().tolist()
