"""The pixels of a texture's variant: its alpha as the material reads it, and its emission painted in."""

import math

import numpy as np
from PIL import Image

from farshore.common.arrays import Bytes, Floats
from farshore.geometry.appearances import Layer, UvMapping
from farshore.geometry.emission import merge_emission, to_linear

_LINEAR = to_linear(np.arange(256, dtype=np.float32) / 255)  # for each byte of sRGB


def masked(picture: Image.Image, cutoff: int) -> Image.Image:
    """Return an RGBA picture that is solid where its alpha reaches the cutoff, and clear elsewhere."""
    mask = picture.copy()
    mask.putalpha(picture.getchannel("A").point(lambda alpha: 255 * (alpha >= cutoff)))
    return mask


def shrunk_by_channel(picture: Image.Image, max_side: int) -> Image.Image:
    """Shrink an RGBA picture whose alpha is no opacity. Pillow would weigh the colours by it, and lose those at 0."""
    colour = picture.convert("RGB")
    alpha = picture.getchannel("A")
    colour.thumbnail((max_side, max_side))
    alpha.thumbnail((max_side, max_side))
    colour.putalpha(alpha)
    return colour


def painted_size(pictures: list[Image.Image], layers: list[Layer], max_side: int) -> tuple[int, int]:
    """Return the width and height that hold the detail of each layer's picture, up to `max_side` pixels."""
    texels = [_texels_crossed(picture, layer.mapping) for picture, layer in zip(pictures, layers, strict=True)]
    width, height = np.max(texels, axis=0).round().clip(1, max_side).astype(int).tolist()
    return width, height


def mapped(picture: Image.Image, mapping: UvMapping, size: tuple[int, int]) -> Bytes:
    """Return (height, width, 4) pixels that show an RGBA picture, which repeats, as it lies on one square of uvs."""
    if mapping == UvMapping():
        return np.array(picture.resize(size, Image.Resampling.BILINEAR))
    width, height = size
    # The nearest texel is taken below, so the picture is first shrunk to about one texel a pixel.
    across, up = _texels_crossed(picture, mapping)
    source = np.asarray(picture.reduce(min(max(int(min(across / width, up / height)), 1), max(picture.size))))
    u = (np.arange(width) + 0.5)[None, :, None] / width - 0.5
    v = 0.5 - (np.arange(height) + 0.5)[:, None, None] / height
    uvs = u * np.array(mapping.u_axis) + v * np.array(mapping.v_axis) + np.array(mapping.offset) + 0.5
    source_rows, source_cols, _ = source.shape
    cols = np.floor(uvs[..., 0] * source_cols).astype(int) % source_cols
    rows = np.floor((1 - uvs[..., 1]) * source_rows).astype(int) % source_rows
    pixels: Bytes = source[rows, cols]
    return pixels


def with_emission(base_pixels: Bytes, base: Layer, emissive_pixels: Bytes, emissive: Layer) -> Bytes:
    """Merge the (height, width, 4) pixels of two layers into sRGB, and the share of it that shines."""
    merged = merge_emission(_linear_colour(base_pixels, base), _linear_colour(emissive_pixels, emissive))
    pixels: Bytes = np.rint(255 * np.dstack([merged.colour, merged.shine]).clip(0, 1)).astype(np.uint8)
    return pixels


def _linear_colour(pixels: Bytes, layer: Layer) -> Floats:
    colour: Floats = _LINEAR[pixels[..., :3]] * np.array(layer.colour, np.float32)
    return colour


def _texels_crossed(picture: Image.Image, mapping: UvMapping) -> tuple[float, float]:
    """Return how many of a picture's texels a whole step along u crosses, and one along v."""
    across, up = (math.hypot(u * picture.width, v * picture.height) for u, v in (mapping.u_axis, mapping.v_axis))
    return across, up
