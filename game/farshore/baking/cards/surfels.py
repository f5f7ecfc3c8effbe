"""Sampling a model's surfaces as points with a colour and a normal: surfels (Pfister and others, 2000)."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from farshore.baking.cards.palette import Palette
from farshore.baking.columns import SHINE, TINT_AND_OPACITY
from farshore.baking.threads import map_in_threads
from farshore.common.arrays import Bytes, Floats, Ints, Mask
from farshore.geometry.model import Model
from farshore.geometry.model_editing import run_areas, run_bounds, triangle_runs
from farshore.geometry.rasterising import Fragments, rasterise
from farshore.world.packing import MAX_ALPHA_NOISE
from farshore.world.records import Alpha

FACINGS = 6  # east, west, north, south, up and down; half of a facing's number is its axis
# For each axis, the two that are the columns and rows of its grid. With it, they are right-handed.
GRID_AXES = np.array([[1, 2], [2, 0], [0, 1]])
GRID_OFFSET = 0.4871  # texels; not a half, so that no point lies just on an edge that was built at round metres

_TRIANGLES_AT_ONCE = 100_000  # This bounds the memory.
_TEXEL_MARGIN = 1.02  # The count follows the texel only roughly, and with this a second try is the last.
_MAX_OPEN_SHARE = 0.4  # of half of a box's surface; a ball has 1.05
_MAX_TWIG_DOUBLE_AREA = 4.0  # square texels
_LEAF_AREA = 0.95  # of its true area, since cards are tilted, and are mostly seen from between their axes
_MIN_SOLID_COSINE = 0.3  # A solid is sampled along each axis that it faces this much, so that its cards leave no gap.


class Surfels(NamedTuple):
    """Points at which lines along the axes meet a model. The lines are `texel` metres apart."""

    texel: float
    facings: Bytes  # (n,) the direction that the surface is seen from
    cols: Ints  # (n,) the line, on the grid of that facing's axis
    rows: Ints
    depths: Floats  # (n,) texels along that axis
    colours: Bytes  # (n, 4) RGB, and how much of that it gives off by itself
    normals: Ints  # (n, 3) int8
    runs: Ints  # (n,) the model's run
    is_closed: Mask  # (n,) whether it is on a solid surface, and not on a leaf or a twig

    def only(self, chosen: Mask | Ints) -> "Surfels":
        """Return some of them, chosen by a mask or by their numbers."""
        numbers = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        arrays: tuple[Any, ...] = self[1:]  # all but the texel
        return Surfels(self.texel, *(array.take(numbers, axis=0) for array in arrays))

    def positions(self) -> Floats:
        """Return their (n, 3) metres."""
        return grid_to_metres(self.facings // 2, self.cols, self.rows, self.depths, self.texel)


def one_in_every(stride: int, count: int) -> Ints:
    """Return about one in `stride` of the numbers below `count`, at random. Evenly spaced ones could miss a column."""
    return np.flatnonzero(np.random.default_rng(0).random(count, np.float32) < 1 / stride)


def grid_to_metres(axes: Ints, cols: Floats | Ints, rows: Floats | Ints, depths: Floats, texel: float) -> Floats:
    """Return the (n, 3) metres of n places, each on the grid of its own axis."""
    positions = np.empty((len(axes), 3), np.float32)
    numbers = np.arange(len(axes))
    positions[numbers, GRID_AXES[axes, 0]] = cols
    positions[numbers, GRID_AXES[axes, 1]] = rows
    positions[numbers, axes] = depths
    metres: Floats = (positions + np.float32(GRID_OFFSET)) * np.float32(texel)
    return metres


def sample_surfels(
    model: Model, is_wanted: Mask, run_alphas: Ints, palette: Palette, texel: float, max_count: float = math.inf
) -> Surfels:
    """Sample the wanted runs of a model. A see-through surface keeps as many of its points as it is opaque.

    If that would give more than `max_count` surfels, their texel is enlarged until it does not.
    """
    while True:
        batches, count = _sample_batches(model, is_wanted, _Sampler(model, run_alphas, palette, texel), max_count)
        if count <= max_count:
            _, *columns = zip(_no_surfels(texel), *batches, strict=True)
            return Surfels(texel, *map(np.concatenate, columns))
        batches.clear()
        texel *= math.sqrt(count / max_count) * _TEXEL_MARGIN


def _sample_batches(model: Model, is_wanted: Mask, sampler: "_Sampler", max_count: float) -> tuple[list[Surfels], int]:
    """Return surfels in batches, and their number. Those past `max_count` are only counted, to bound the memory."""
    runs = triangle_runs(model)
    counts: list[int] = []  # of every thread's batches

    def sample_from(start: int) -> list[Surfels]:
        some = start + np.flatnonzero(is_wanted[runs[start : start + _TRIANGLES_AT_ONCE]])
        kept = []
        for batch in sampler.sample(model.triangles[some].T, runs[some], np.random.default_rng(start)):
            counts.append(len(batch.runs))
            if sum(counts) <= max_count:
                kept.append(batch)
        return kept

    batches = list(chain.from_iterable(map_in_threads(sample_from, range(0, len(runs), _TRIANGLES_AT_ONCE))))
    return batches, sum(counts)


class _Triangles(NamedTuple):
    """Triangles that are sampled along one axis."""

    corners: Ints  # (3, n) vertices
    runs: Ints  # (n,)
    area_normals: Floats  # (n,) twice the area as seen along the axis, in texels; negative if it faces away
    shares: Floats  # (n,) of its points that are kept
    is_closed: Mask  # (n,)


class _Sampler:
    def __init__(self, model: Model, run_alphas: Ints, palette: Palette, texel: float) -> None:
        self._model = model
        self._run_alphas = run_alphas
        self._is_solid = np.isin(run_alphas, (Alpha.OPAQUE, Alpha.SHINING))
        self._is_open = open_runs(model)
        self._palette = palette
        self._texel = texel
        self._coordinates = np.ascontiguousarray(model.positions.T / np.float32(texel) - np.float32(GRID_OFFSET))

    def sample(self, corners: Ints, runs: Ints, random: np.random.Generator) -> Iterator[Surfels]:
        """Yield the surfels of some triangles, whose `corners` are (3, n) vertices."""
        places = self._coordinates.take(corners, axis=1)  # (axis, corner, triangle)
        to_second = places[:, 1] - places[:, 0]
        to_third = places[:, 2] - places[:, 0]
        area_normals = np.array([to_second[u] * to_third[v] - to_second[v] * to_third[u] for u, v in GRID_AXES])
        double_areas = np.sqrt((area_normals * area_normals).sum(axis=0))
        is_twig = self._is_open[runs] & (double_areas < _MAX_TWIG_DOUBLE_AREA)
        is_closed = self._is_solid[runs] & ~is_twig
        shares = _axis_shares(np.abs(area_normals) / (double_areas + 1e-20), is_closed)
        for axis, (col_axis, row_axis) in enumerate(GRID_AXES):
            own = np.flatnonzero(shares[axis])
            triangles = _Triangles(
                corners[:, own], runs[own], area_normals[axis, own], shares[axis, own], is_closed[own]
            )
            depths = places[axis].take(own, axis=1)
            for fragments in rasterise(places[col_axis].take(own, axis=1), places[row_axis].take(own, axis=1)):
                yield self._shade(fragments, triangles, axis, fragments.interpolate(depths), random)

    def _shade(
        self, fragments: Fragments, triangles: _Triangles, axis: int, depths: Floats, random: np.random.Generator
    ) -> Surfels:
        """Give fragments their colours and normals, and drop those that fall in holes."""
        model = self._model
        corners = triangles.corners.take(fragments.triangles, axis=1)
        runs = triangles.runs[fragments.triangles]
        area_normals = triangles.area_normals[fragments.triangles]
        texture = self._texture_at(fragments, corners, model.run_texture[runs], area_normals)
        run_colours = model.run_colour.take(runs, axis=0)
        colours = (texture.astype(np.uint16) * run_colours[:, TINT_AND_OPACITY] // 255).astype(np.uint8)

        alphas = colours[:, 3].astype(np.float32)
        opacities = np.where(self._is_solid[runs], 1, (alphas - MAX_ALPHA_NOISE) / (255 - 2 * MAX_ALPHA_NOISE))
        chances = opacities * triangles.shares[fragments.triangles]
        is_shine_masked = self._run_alphas[runs] == Alpha.SHINING
        colours[:, 3] = np.maximum(run_colours[:, SHINE], texture[:, 3] * is_shine_masked)

        nearest_corners = np.where(fragments.second > 0.5, corners[1], corners[0])
        nearest_corners = np.where(fragments.third > 0.5, corners[2], nearest_corners)
        surfels = Surfels(
            texel=self._texel,
            facings=(2 * axis + (area_normals < 0)).astype(np.uint8),
            cols=fragments.cols,
            rows=fragments.rows,
            depths=depths,
            colours=colours,
            normals=model.normals.take(nearest_corners, axis=0),
            runs=runs.astype(np.int32),
            is_closed=triangles.is_closed[fragments.triangles],
        )
        return surfels.only(random.random(len(chances), np.float32) < chances)

    def _texture_at(self, fragments: Fragments, corners: Ints, slots: Ints, area_normals: Floats) -> Bytes:
        first, second, third = self._model.uvs.take(corners, axis=0)
        to_second = second - first
        to_third = third - first
        uvs = first + to_second * fragments.second[:, None] + to_third * fragments.third[:, None]
        uv_areas = to_second[:, 0] * to_third[:, 1] - to_second[:, 1] * to_third[:, 0]
        return self._palette.look_up(slots, uvs[:, 0], uvs[:, 1], np.abs(uv_areas / area_normals))


def open_runs(model: Model) -> Mask:
    """Flag the runs whose faces cover little of the box around them, as a tree's twigs do."""
    lows, highs = run_bounds(model.positions, model)
    sizes = highs - lows
    half_boxes = (sizes * np.roll(sizes, 1, axis=1)).sum(axis=1)
    is_open: Mask = run_areas(model) < _MAX_OPEN_SHARE * half_boxes
    return is_open


def _axis_shares(cosines: Floats, is_closed: Mask) -> Floats:
    """Return the (3, n) share of points that each of n triangles keeps along each axis, from its normal's `cosines`.

    All are kept along the axis that it faces most. A leaf or a twig keeps just so many along the others that its points
    add up to its area, so that a crown is as dense as it was from any side.
    """
    largest = cosines.max(axis=0)
    leaf_shares = (_LEAF_AREA - largest).clip(0) / (cosines.sum(axis=0) - largest + 1e-6)
    other_shares = np.where(is_closed, cosines > _MIN_SOLID_COSINE, leaf_shares * (cosines > 0.1))
    shares: Floats = np.where(cosines == largest, largest > 0, other_shares).astype(np.float32)
    return shares


def _no_surfels(texel: float) -> Surfels:
    return Surfels(
        texel=texel,
        facings=np.empty(0, np.uint8),
        cols=np.empty(0, np.int32),
        rows=np.empty(0, np.int32),
        depths=np.empty(0, np.float32),
        colours=np.empty((0, 4), np.uint8),
        normals=np.empty((0, 3), np.int8),
        runs=np.empty(0, np.int32),
        is_closed=np.empty(0, bool),
    )
