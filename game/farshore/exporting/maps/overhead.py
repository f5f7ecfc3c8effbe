"""A cell's objects from straight above. They are rasterised with numpy, since a grid's server seldom has OpenGL."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farshore.baking.columns import SHINE, TINT_AND_OPACITY
from farshore.common.arrays import Bytes, Floats, Ints, Mask, unit
from farshore.exporting.maps.shading import brightness
from farshore.geometry.model import Model
from farshore.geometry.model_editing import triangle_runs
from farshore.geometry.rasterising import Fragments, rasterise
from farshore.world.cells import CELL
from farshore.world.packing import unpack_texture
from farshore.world.records import Alpha, BakedTexture
from farshore.world.store import Store

# Where in its pixel a point is taken. The very middle often lies on an edge, where glass would be drawn twice.
_SAMPLE_PLACE = (0.5037, 0.5091)
_FINEST_GRADE = 1  # its bit in `Model.run_grades`
_MIN_SOLID_OPACITY = 250  # of 255, in a face's tint
_MAX_OPACITY = 0.999  # This keeps the logarithm of what shows through finite.
_MIN_CASTING_OPACITY = 0.5  # What is clearer casts no shadow.
_MISSING_TEXTURE = np.array([[[160, 160, 160, 255]]], np.uint8)
_MAX_LEVEL = 9  # A texture at level n has 2**n texels a side, and none is baked larger than this.
_CACHED_TEXTURES = 256
_PIXELS_AT_A_TIME = 1 << 18


class Overhead(NamedTuple):
    """The objects in each of (side, side) pixels, with row 0 south."""

    colours: Floats  # (side, side, 3) lit sRGB from 0 to 255, multiplied by the share that is covered
    clearness: Floats  # the share of the ground that shows through
    tops: Floats  # metres of the highest thing that casts a shadow, or minus infinity


def objects_from_above(store: Store, model: Model, textures: Sequence[BakedTexture | None], floor: Floats) -> Overhead:
    """Draw what of a model is above `floor`, which is (side, side) metres over its cell."""
    faces = _UpwardFaces(store, model, textures, len(floor))
    canvas = _Canvas(floor)
    canvas.draw_solid(faces)
    canvas.draw_see_through(faces)
    return Overhead(
        canvas.colours.reshape(*floor.shape, 3), canvas.clearness.reshape(floor.shape), canvas.tops.reshape(floor.shape)
    )


class _UpwardFaces:
    """Those triangles of a model's finest grade that face up and may cover a pixel, from the lowest to the highest."""

    def __init__(self, store: Store, model: Model, textures: Sequence[BakedTexture | None], side: int) -> None:
        self._store = store
        self._model = model
        self._textures = textures
        self._side = side
        self._texels = lru_cache(_CACHED_TEXTURES)(self._load_texels)

        runs = triangle_runs(model)
        finest = np.flatnonzero(model.run_grades[runs] & _FINEST_GRADE)
        corners = model.triangles[finest].T
        xs, ys = (model.positions[:, axis].take(corners) * (side / CELL) - _SAMPLE_PLACE[axis] for axis in (0, 1))
        areas = _signed_areas(xs, ys)
        shown = np.flatnonzero((areas > 0) & _holds_a_pixel(xs, side) & _holds_a_pixel(ys, side))
        shown = shown[np.argsort(model.positions[:, 2].take(corners[:, shown]).sum(axis=0), kind="stable")]

        self._corners = corners[:, shown]  # (3, triangles)
        self._xs = xs[:, shown]
        self._ys = ys[:, shown]
        self._heights = model.positions[:, 2].take(self._corners)
        self._us, self._vs = (model.uvs[:, axis].take(self._corners) for axis in (0, 1))
        self._runs = runs[finest[shown]]
        self._slots = model.run_texture[self._runs]
        # Each triangle takes its texture at about one texel a pixel.
        pixels_per_repeat = np.sqrt(areas[shown] / np.abs(_signed_areas(self._us, self._vs)).clip(1e-12))
        self._levels = np.rint(np.log2(pixels_per_repeat)).clip(0, _MAX_LEVEL).astype(int)

        has_holes = np.array([texture and texture.alpha in (Alpha.CUTOUT, Alpha.BLENDED) for texture in textures], bool)
        opacities = model.run_colour[self._runs, TINT_AND_OPACITY][:, -1]
        self.is_see_through = has_holes[self._slots] | (opacities < _MIN_SOLID_OPACITY)

    def fragments(self, triangles: Ints) -> Iterator[tuple[Fragments, Ints, Floats]]:
        """Yield batches of these triangles' points in the picture, with each one's pixel number and its metres."""
        for batch in rasterise(self._xs[:, triangles], self._ys[:, triangles]):
            is_inside = (batch.cols >= 0) & (batch.cols < self._side) & (batch.rows >= 0) & (batch.rows < self._side)
            batch = _chosen(batch._replace(triangles=triangles[batch.triangles]), np.flatnonzero(is_inside))
            yield batch, batch.rows * self._side + batch.cols, batch.interpolate(self._heights)

    def shade(self, points: Fragments) -> tuple[Floats, Floats]:
        """Return the (n, 3) lit sRGB of these points from 0 to 255, and their (n,) opacity from 0 to 1."""
        run_colours = self._model.run_colour[self._runs[points.triangles]] / np.float32(255)
        colours = self._sample(points) * run_colours[:, TINT_AND_OPACITY]
        first, second, third = self._model.normals[self._corners[:, points.triangles]].astype(np.float32)
        normals = unit(first + (second - first) * points.second[:, None] + (third - first) * points.third[:, None])
        light = brightness(*normals.T)
        light += run_colours[:, SHINE] * (1 - light).clip(0)
        return (colours[:, :3] * light[:, None]).clip(0, 255), colours[:, 3] / 255

    def _sample(self, points: Fragments) -> Bytes:
        """Return the (n, 4) texel at each point."""
        us = points.interpolate(self._us)
        vs = points.interpolate(self._vs)
        keys = (self._slots * (_MAX_LEVEL + 1) + self._levels)[points.triangles]
        order = np.argsort(keys, kind="stable")
        sampled = np.empty((len(keys), 4), np.uint8)
        for alike in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            texels = self._texels(*divmod(int(keys[alike[0]]), _MAX_LEVEL + 1))
            side = len(texels)
            rows, cols = (np.floor(shares[alike] * side).astype(np.int64) % side for shares in (vs, us))
            sampled[alike] = texels[rows, cols]
        return sampled

    def _load_texels(self, slot: int, level: int) -> Bytes:
        """Return a square texture as (side, side, 4), whose alpha is its opacity."""
        texture = self._textures[slot]
        if texture is None:
            return _MISSING_TEXTURE
        texels = unpack_texture(self._store.get(texture.asset), 1 << level).copy()
        if texture.alpha is Alpha.SHINING:
            texels[..., 3] = 255
        return texels


class _Canvas:
    """The pixels that are being drawn, one row after another. Its arrays mean the same as in Overhead."""

    def __init__(self, floor: Floats) -> None:
        self._depths = floor.astype(np.float32).ravel()  # metres of the highest solid thing so far
        self.colours = np.zeros((floor.size, 3), np.float32)
        self.clearness = np.ones(floor.size, np.float32)
        self.tops = np.full(floor.size, -np.inf, np.float32)

    def draw_solid(self, faces: _UpwardFaces) -> None:
        """Find the highest solid triangle in each pixel, and then shade only that."""
        size = len(self._depths)
        triangles = np.full(size, -1, np.int32)
        second = np.zeros(size, np.float32)
        third = np.zeros(size, np.float32)
        for points, pixels, heights in faces.fragments(np.flatnonzero(~faces.is_see_through)):
            np.maximum.at(self._depths, pixels, heights)
            highest = np.flatnonzero(heights == self._depths[pixels])
            triangles[pixels[highest]] = points.triangles[highest]
            second[pixels[highest]] = points.second[highest]
            third[pixels[highest]] = points.third[highest]

        covered = np.flatnonzero(triangles >= 0)
        self.clearness[covered] = 0
        self.tops[covered] = self._depths[covered]
        for start in range(0, len(covered), _PIXELS_AT_A_TIME):
            pixels = covered[start : start + _PIXELS_AT_A_TIME]
            points = Fragments(triangles[pixels], pixels, pixels, second[pixels], third[pixels])  # Only weights count.
            self.colours[pixels], _ = faces.shade(points)

    def draw_see_through(self, faces: _UpwardFaces) -> None:
        """Lay leaves and glass over what is solid, from the lowest to the highest."""
        for points, pixels, heights in faces.fragments(np.flatnonzero(faces.is_see_through)):
            showing = np.flatnonzero(heights >= self._depths[pixels])
            if not len(showing):
                continue
            showing = showing[np.argsort(pixels[showing], kind="stable")]
            colours, opacities = faces.shade(_chosen(points, showing))
            self._blend(pixels[showing], colours, opacities)
            casting = showing[opacities >= _MIN_CASTING_OPACITY]
            np.maximum.at(self.tops, pixels[casting], heights[casting])

    def _blend(self, pixels: Ints, colours: Floats, opacities: Floats) -> None:
        """Blend layers in. `pixels` is sorted, and the layers of one pixel run from the lowest to the highest."""
        starts = np.flatnonzero(np.diff(pixels, prepend=-1))
        counts = np.diff(starts, append=len(pixels))
        # What passes through several layers is a product, so it is a sum of logarithms.
        logs = np.log1p(-opacities.clip(0, _MAX_OPACITY), dtype=np.float64)
        sums = np.cumsum(logs)
        through_higher = np.exp(np.repeat(sums[starts + counts - 1], counts) - sums)
        through_all = np.exp(np.add.reduceat(logs, starts))
        added = np.add.reduceat(colours * (opacities * through_higher)[:, None], starts)
        touched = pixels[starts]
        self.colours[touched] = self.colours[touched] * through_all[:, None] + added
        self.clearness[touched] *= through_all


def _chosen(points: Fragments, indices: Ints) -> Fragments:
    return Fragments._make(values[indices] for values in points)


def _signed_areas(xs: Floats, ys: Floats) -> Floats:
    """Return twice the area of each triangle, from (3, triangles) corners. It is negative if they run clockwise."""
    areas: Floats = (xs[1] - xs[0]) * (ys[2] - ys[0]) - (xs[2] - xs[0]) * (ys[1] - ys[0])
    return areas


def _holds_a_pixel(corners: Floats, side: int) -> Mask:
    """Flag the triangles that span the middle of a pixel along one axis, from their (3, triangles) corners."""
    first = np.ceil(corners.min(axis=0)).clip(0)
    last = np.floor(corners.max(axis=0)).clip(None, side - 1)
    holds: Mask = first <= last
    return holds
