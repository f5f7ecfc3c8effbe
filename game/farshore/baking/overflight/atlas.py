"""All the textures of a model in one picture.

A face's colour depends only on its uv. So its chart is just its tinted texture, repeated over that range of uv,
and all faces that are painted alike share one.
"""

from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from farshore.common.arrays import Bytes, Floats, Ints
from farshore.geometry.model import Model
from farshore.geometry.model_editing import run_bounds, triangle_runs

LARGEST = 2048
PADDING = 3
_FINEST = 0.09  # metres a texel; a pixel at 100 m is 0.12 m


class Atlas(NamedTuple):
    uvs: Floats  # for the model's vertices
    colour: Bytes  # (side, side, 4), bottom row first
    emission: Bytes | None  # (side, side, 3)


def make_atlas(
    model: Model,
    sides: Sequence[int],
    picture_of: Callable[[int], Bytes],
    masked: Container[int] = (),
    largest: int = LARGEST,
) -> Atlas:
    """sides: the texels a side of each slot's picture. masked: the slots whose alpha says what shines."""
    lows, highs = run_bounds(model.uvs, model)
    shifts, spans = np.floor(lows + 1e-3), _metres_a_repeat(model)
    kinds = np.column_stack([model.run_texture, model.run_colour, np.rint(np.log2(spans))])
    _, examples, chart = np.unique(kinds, axis=0, return_index=True, return_inverse=True)
    start, end, metres = np.full((len(examples), 2), np.inf), np.zeros((len(examples), 2)), np.zeros((len(examples), 2))
    np.minimum.at(start, chart, lows - shifts)
    np.maximum.at(end, chart, highs - shifts)
    np.maximum.at(metres, chart, spans)
    native = np.array(sides)[model.run_texture[examples], None]
    for texel in _FINEST * LARGEST / largest * 1.12 ** np.arange(200):
        # Texels a repeat; 0 along an axis where one texel will do.
        density = np.floor(np.minimum(np.minimum(metres / texel, native), (largest - 16) / (end - start + 1e-9)))
        density *= (density >= 2) & (native > 4)
        padding = PADDING if texel < 2 else 0  # some models have more charts than padding leaves room for
        firsts = np.floor(start * density).astype(int) - padding
        sizes = np.ceil(end * density).astype(int) + padding + 1 - firsts
        if packing := packed(sizes, largest):
            break
    assert packing
    side, corners = packing
    colour, emission = np.zeros((side, side, 4), np.uint8), np.zeros((side, side, 3), np.uint8)
    for run, each, first, (width, height), (x, y) in zip(examples, density, firsts, sizes, corners, strict=True):
        tile = _resized(picture_of(int(model.run_texture[run])), each) * (model.run_colour[run, :4] / np.float32(255))
        rows, cols = (first[1] + np.arange(height)) % tile.shape[0], (first[0] + np.arange(width)) % tile.shape[1]
        window = np.s_[y : y + height, x : x + width]
        colour[window] = (tile + 0.5).astype(np.uint8)[rows[:, None], cols]
        shine = np.maximum(model.run_colour[run, 4], colour[window][..., 3:] if model.run_texture[run] in masked else 0)
        if shine.any():
            emission[window] = colour[window][..., :3] * (shine / 255)
    own = np.repeat(chart, model.run_vertices)
    texels = (model.uvs - np.repeat(shifts, model.run_vertices, axis=0)) * density[own] + 0.5 * (density[own] == 0)
    uvs = ((texels + (corners - firsts)[own]) / side).astype(np.float32)
    return Atlas(uvs, colour, emission if emission.any() else None)


def packed(sizes: Ints, largest: int = LARGEST) -> tuple[int, Ints] | None:
    """The side of the smallest square that takes these (n, 2) rectangles on shelves, and their corners in it."""
    order = np.lexsort((-sizes[:, 0], -sizes[:, 1]))
    for side in 2 ** np.arange(5, largest.bit_length()):
        if sizes.prod(axis=1).sum() > side * side or sizes.max() > side:
            continue
        corners, x, y, shelf = np.empty_like(sizes), 0, 0, 0
        for index, (width, height) in zip(order, sizes[order].tolist(), strict=True):
            if x + width > side:
                x, y, shelf = 0, y + shelf, 0
            corners[index], x, shelf = (x, y), x + width, max(shelf, height)
        if y + shelf <= side:
            return int(side), corners
    return None


def _resized(picture: Bytes, size: Floats) -> Bytes:
    image = Image.frombytes("CMYK", picture.shape[1::-1], picture.tobytes())  # so that alpha weighs nothing
    return np.asarray(image.resize((max(int(size[0]), 1), max(int(size[1]), 1)), Image.Resampling.BOX))


def _metres_a_repeat(model: Model) -> Floats:
    """(runs, 2), along u and v."""
    points, uvs = model.positions[model.triangles], model.uvs[model.triangles]
    (a, b), ((au, av), (bu, bv)) = (
        (points[:, 1:] - points[:, :1]).transpose(1, 0, 2),
        (uvs[:, 1:] - uvs[:, :1]).transpose(1, 2, 0),
    )
    runs, flat = triangle_runs(model), np.abs(au * bv - av * bu)
    along = (np.linalg.norm(a * q[:, None] - b * p[:, None], axis=1) for p, q in ((av, bv), (au, bu)))
    spans = np.column_stack([np.bincount(runs, lengths) for lengths in along]) / (
        np.bincount(runs, flat)[:, None] + 1e-12
    )
    clipped: Floats = spans.clip(1e-3, 1e4)
    return clipped
