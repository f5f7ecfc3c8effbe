"""All the textures of a model in one picture.

A *chart* is a rectangle of the atlas. A face's colour depends only on its uvs, so its chart is just its tinted
texture, repeated over the range of those uvs. Faces with the same texture, tint and scale share one chart.
"""

from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from farshore.baking.cards.sheet import CardSheet
from farshore.baking.columns import SHINE, TINT_AND_OPACITY
from farshore.baking.overflight.results import MAX_ATLAS_SIDE
from farshore.baking.shelves import on_shelves
from farshore.common.arrays import Bytes, Floats, Ints, Mask
from farshore.geometry.model import Model
from farshore.geometry.model_editing import run_bounds, triangle_runs

_MIN_SIDE = 32  # pixels; a smaller texture would save nothing

_FINEST_TEXEL = 0.09  # metres, in the largest atlas; a pixel at 100 m is 0.12 m
_TEXEL_GROWTH = 1.12  # Each attempt to fit the charts takes a fifth off their area.
_MAX_ATTEMPTS = 200  # Long before this, every chart is down to one texel.
_PADDING = 3  # texels around a chart, so that filtering does not reach into the next
_MAX_PADDED_TEXEL = 2.0  # metres; a model that needs larger texels has more charts than padding leaves room for
_CHART_SLACK = 16  # texels by which a chart stays smaller than the atlas, for its padding and rounding
_MIN_TEXELS_A_REPEAT = 2  # With fewer, one texel of the mean colour looks the same.
_MAX_PLAIN_SIDE = 4  # pixels; a texture this small is taken for one colour
_UV_ROUNDING = 1e-3  # A uv just under a whole number belongs to the repeat that begins there.
_MIN_REPEAT = 1e-3  # metres; this and the next bound the scale of a face with degenerate uvs
_MAX_REPEAT = 1e4


class Atlas(NamedTuple):
    """A square picture that holds all of a model's colours. Its arrays have their bottom row first."""

    uvs: Floats  # (vertices, 2), in place of the model's own
    colour: Bytes  # (side, side, 4)
    emission: Bytes | None  # (side, side, 3), or None if nothing shines
    sheet_corner: Ints  # (2,) the lowest x and y of the cards' sheet


class Packing(NamedTuple):
    """The places of n rectangles in a square."""

    side: int
    corners: Ints  # (n, 2) the lowest x and y of each


class _Charts(NamedTuple):
    """The charts that a model needs, before they have sizes. Each pair of columns is for u and v."""

    run_chart: Ints  # (runs,)
    run_shifts: Floats  # (runs, 2) the whole repeats that are taken off its uvs, so that they begin in the first
    example_runs: Ints  # (charts,) one run of each chart
    uv_lows: Floats  # (charts, 2) the range of the shifted uvs
    uv_highs: Floats
    repeat_metres: Floats  # (charts, 2) the most that one repeat of the texture spans
    texture_sides: Ints  # (charts, 1) pixels


class _AtlasLayout(NamedTuple):
    """The charts in an atlas. Each array is (charts, 2), in texels along u and v."""

    densities: Floats  # for each repeat of the texture; 0 along an axis where one texel will do
    firsts: Ints  # where in its repeated texture the chart begins
    sizes: Ints
    corners: Ints  # where in the atlas it begins
    side: int  # of the atlas
    sheet_corner: Ints  # (2,)


def make_atlas(
    model: Model,
    sides: Sequence[int],
    picture_of: Callable[[int], Bytes],
    masked: Container[int] = (),
    largest: int = MAX_ATLAS_SIDE,
    cards: CardSheet | None = None,
) -> Atlas:
    """Draw a model's textures and tints into the finest atlas that fits `largest` pixels a side.

    For each texture slot, `picture_of` returns (h, w, 4) pixels with the bottom row first, and `sides` has their
    longer side. In the `masked` slots, alpha says what shines. The sheet of any `cards` is copied in whole.
    """
    charts = _find_charts(model, sides)
    sheet_height, sheet_width = cards.shine.shape if cards else (0, 0)
    layout = _lay_out(charts, largest, (sheet_width, sheet_height))
    colour = np.zeros((layout.side, layout.side, 4), np.uint8)
    emission = np.zeros((layout.side, layout.side, 3), np.uint8)
    is_used = np.zeros((layout.side, layout.side), bool)
    for chart, run in enumerate(charts.example_runs):
        slot = int(model.run_texture[run])
        run_colour = model.run_colour[run]
        pixels = _draw_chart(picture_of(slot), run_colour[TINT_AND_OPACITY], layout, chart)
        x, y = layout.corners[chart]
        width, height = layout.sizes[chart]
        area = np.s_[y : y + height, x : x + width]
        colour[area] = pixels
        is_used[area] = True
        shine = np.maximum(run_colour[SHINE], pixels[..., 3:] if slot in masked else 0)
        if shine.any():
            emission[area] = pixels[..., :3] * (shine / 255)
    if cards:
        x, y = layout.sheet_corner
        area = np.s_[y : y + sheet_height, x : x + sheet_width]
        colour[area] = cards.picture
        is_used[area] = cards.picture.view(np.uint32)[..., 0] > 0
        if cards.shine.any():
            emission[area] = cards.picture[..., :3] * (cards.shine[..., None] / np.float32(255))
    uvs = _atlas_uvs(model, charts, layout)
    return Atlas(uvs, _with_gaps_filled(colour, is_used), emission if emission.any() else None, layout.sheet_corner)


def pack_rectangles(sizes: Ints, largest: int = MAX_ATLAS_SIDE) -> Packing | None:
    """Fit (n, 2) widths and heights into the smallest square whose side is a power of two, up to `largest`."""
    area = sizes.prod(axis=1).sum()
    side = _MIN_SIDE
    while side <= largest:
        if area <= side * side and sizes.max() <= side:
            shelves = on_shelves(sizes, side)
            if shelves.height <= side:
                return Packing(side, shelves.corners)
        side *= 2
    return None


def _with_gaps_filled(colour: Bytes, is_used: Mask) -> Bytes:
    """Give each unused texel the colour below it, or else the one on its left, so that no mipmap blends in black."""
    side = len(colour)
    filled = colour.copy()
    texels = filled.view(np.uint32)[..., 0]
    has_colour = is_used.copy()
    for row in range(1, side):
        np.copyto(texels[row], texels[row - 1], where=~has_colour[row])
        has_colour[row] |= has_colour[row - 1]
    for row in np.flatnonzero(~has_colour.all(axis=1)).tolist():
        texels[row] = texels[row, np.maximum.accumulate(np.where(has_colour[row], np.arange(side), 0))]
    return filled


def _find_charts(model: Model, sides: Sequence[int]) -> _Charts:
    """Give one chart to all the runs that have the same texture and tint, and a scale within a factor of two."""
    run_lows, run_highs = run_bounds(model.uvs, model)
    run_shifts = np.floor(run_lows + _UV_ROUNDING)
    run_repeats = _repeat_metres(model)
    looks = np.column_stack([model.run_texture, model.run_colour, np.rint(np.log2(run_repeats))])
    _, example_runs, run_chart = np.unique(looks, axis=0, return_index=True, return_inverse=True)

    shape = len(example_runs), 2
    uv_lows = np.full(shape, np.inf)
    np.minimum.at(uv_lows, run_chart, run_lows - run_shifts)
    uv_highs = np.zeros(shape)
    np.maximum.at(uv_highs, run_chart, run_highs - run_shifts)
    repeat_metres = np.zeros(shape)
    np.maximum.at(repeat_metres, run_chart, run_repeats)
    texture_sides = np.array(sides)[model.run_texture[example_runs], None]
    return _Charts(run_chart, run_shifts, example_runs, uv_lows, uv_highs, repeat_metres, texture_sides)


def _repeat_metres(model: Model) -> Floats:
    """Return the (runs, 2) metres that one repeat of each run's texture spans, along u and along v.

    On a triangle, those are the lengths of the derivatives of position by u and by v. A run has the mean of its
    triangles', weighted by their areas in the texture.
    """
    corners = model.positions[model.triangles]
    first_edge, second_edge = (corners[:, 1:] - corners[:, :1]).transpose(1, 0, 2)
    uvs = model.uvs[model.triangles]
    (first_u, first_v), (second_u, second_v) = (uvs[:, 1:] - uvs[:, :1]).transpose(1, 2, 0)

    # By Cramer's rule, each derivative is one of these lengths over the determinant.
    along_u = np.linalg.norm(first_edge * second_v[:, None] - second_edge * first_v[:, None], axis=1)
    along_v = np.linalg.norm(first_edge * second_u[:, None] - second_edge * first_u[:, None], axis=1)
    determinants = np.abs(first_u * second_v - first_v * second_u)

    runs = triangle_runs(model)
    lengths = np.column_stack([np.bincount(runs, along_u), np.bincount(runs, along_v)])
    metres: Floats = lengths / (np.bincount(runs, determinants)[:, None] + 1e-12)
    return metres.clip(_MIN_REPEAT, _MAX_REPEAT)


def _lay_out(charts: _Charts, max_side: int, sheet_size: tuple[int, int]) -> _AtlasLayout:
    """Try ever larger texels, until the charts fit an atlas of `max_side` pixels a side, beside a sheet."""
    for texel in _FINEST_TEXEL * MAX_ATLAS_SIDE / max_side * _TEXEL_GROWTH ** np.arange(_MAX_ATTEMPTS):
        densities = _densities(charts, texel, max_side)
        padding = _PADDING if texel < _MAX_PADDED_TEXEL else 0
        firsts = np.floor(charts.uv_lows * densities).astype(int) - padding
        lasts = np.ceil(charts.uv_highs * densities).astype(int) + padding
        sizes = lasts + 1 - firsts
        if packing := pack_rectangles(np.vstack([sizes, sheet_size]), max_side):
            return _AtlasLayout(densities, firsts, sizes, packing.corners[:-1], packing.side, packing.corners[-1])
    raise AssertionError("An atlas has more texels than any impostor has faces.")


def _densities(charts: _Charts, texel: float, max_side: int) -> Floats:
    """Return `_AtlasLayout.densities` for texels of so many metres. No chart is finer than its texture."""
    wanted = np.minimum(charts.repeat_metres / texel, charts.texture_sides)
    fitting = (max_side - _CHART_SLACK) / (charts.uv_highs - charts.uv_lows + 1e-9)
    densities: Floats = np.floor(np.minimum(wanted, fitting))
    has_detail = (densities >= _MIN_TEXELS_A_REPEAT) & (charts.texture_sides > _MAX_PLAIN_SIDE)
    return densities * has_detail


def _draw_chart(texture: Bytes, tint: Bytes, layout: _AtlasLayout, chart: int) -> Bytes:
    """Return the (h, w, 4) pixels of one chart, whose `tint` is RGBA."""
    tinted = _resized(texture, layout.densities[chart]) * (tint / np.float32(255))
    one_repeat = (tinted + 0.5).astype(np.uint8)
    repeat_height, repeat_width, _ = one_repeat.shape
    first_col, first_row = layout.firsts[chart]
    width, height = layout.sizes[chart]
    rows = (first_row + np.arange(height)) % repeat_height
    cols = (first_col + np.arange(width)) % repeat_width
    pixels: Bytes = one_repeat[rows[:, None], cols]
    return pixels


def _resized(texture: Bytes, size: Floats) -> Bytes:
    """Return (h, w, 4) pixels at this width and height, but no smaller than one pixel."""
    height, width, _ = texture.shape
    # Pillow would weight RGBA by its alpha, and treats the four channels of CMYK alike.
    image = Image.frombytes("CMYK", (width, height), texture.tobytes())
    new_width, new_height = (max(int(length), 1) for length in size)
    return np.asarray(image.resize((new_width, new_height), Image.Resampling.BOX))


def _atlas_uvs(model: Model, charts: _Charts, layout: _AtlasLayout) -> Floats:
    vertex_charts = np.repeat(charts.run_chart, model.run_vertices)
    shifted = model.uvs - np.repeat(charts.run_shifts, model.run_vertices, axis=0)
    densities = layout.densities[vertex_charts]
    texels = shifted * densities + 0.5 * (densities == 0)  # A chart of one texel is read at its middle.
    origins = (layout.corners - layout.firsts)[vertex_charts]
    uvs: Floats = ((texels + origins) / layout.side).astype(np.float32)
    return uvs
