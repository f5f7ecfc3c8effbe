"""Dropping the surfels that solids hide from every side, such as those on the inner faces of a wall's boards.

A card is a little out of place, so these would poke through it. They would also take most of a house's texels.
"""

from functools import reduce

import numpy as np

from farshore.baking.cards.surfels import Surfels
from farshore.baking.threads import map_in_threads
from farshore.common.arrays import Floats, Ints, Mask
from farshore.geometry.directions import direction_vector

# Each is a heading and degrees above level. Those from below see the undersides of bridges.
_VIEWS = (
    *((heading, 18) for heading in range(10, 360, 45)),
    *((heading, 55) for heading in range(30, 360, 90)),
    *((heading, -25) for heading in range(55, 360, 120)),
    (0, 89),
)
_PIXEL = 2.0  # texels; a solid then has a surfel in every pixel that it covers
_TOLERANCE = 3.0  # texels by which a surfel may lie behind the nearest in its pixel, as those on a slope do
_MIN_COVERING = 3  # surfels; a surface puts four or more in a pixel, and a railing or a stray leaf fewer
_MIN_COSINE = 0.15  # between a view and a surfel's facing
_SURFELS_AT_ONCE = 100_000  # This bounds the memory.
_FACING_VECTORS = np.repeat(np.eye(3), 2, axis=0) * np.tile([1, -1], 3)[:, None]


def without_hidden(surfels: Surfels) -> Surfels:
    """Return the surfels without those on solids that face no view from which they are in the clear."""
    facings = surfels.facings[surfels.is_closed]
    if not len(facings):
        return surfels
    places = _places_of_solids(surfels)

    def seen_from(view: tuple[int, int]) -> Mask:
        to_eye = np.array(direction_vector(*view), np.float32)
        is_seen: Mask = (_FACING_VECTORS @ to_eye > _MIN_COSINE).take(facings)
        facing = np.flatnonzero(is_seen)
        if len(facing):
            is_seen[facing] = _are_clear(*_project(places.take(facing, axis=1), to_eye))
        return is_seen

    is_kept = ~surfels.is_closed
    is_kept[surfels.is_closed] = reduce(np.logical_or, map_in_threads(seen_from, _VIEWS))
    return surfels.only(is_kept)


def _places_of_solids(surfels: Surfels) -> Floats:
    """Return the (3, n) texels of the surfels that are on solids."""
    solids = np.flatnonzero(surfels.is_closed)
    places = np.empty((3, len(solids)), np.float32)
    for first in range(0, len(solids), _SURFELS_AT_ONCE):
        some = np.s_[first : first + _SURFELS_AT_ONCE]
        places[:, some] = surfels.only(solids[some]).positions().T / np.float32(surfels.texel)
    return places


def _project(places: Floats, to_eye: Floats) -> tuple[Ints, Floats]:
    """Return the (n,) pixels of (3, n) places in a view without perspective, and their (n,) texels toward the eye."""
    right = np.array([-to_eye[1], to_eye[0], 0], np.float32)
    right /= np.linalg.norm(right)

    def pixels_along(direction: Floats) -> Ints:
        texels = np.einsum("j,jn->n", direction, places)
        pixels: Ints = ((texels - texels.min()) / _PIXEL).astype(np.int32)
        return pixels

    cols = pixels_along(right)
    rows = pixels_along(np.cross(to_eye, right))
    return rows * np.intp(cols.max() + 1) + cols, np.einsum("j,jn->n", to_eye, places)


def _are_clear(pixels: Ints, nearness: Floats) -> Mask:
    """Flag the places that have no solid surface before them in their pixels."""
    nearest = np.full(pixels.max() + 1, -np.inf, np.float32)
    np.maximum.at(nearest, pixels, nearness)
    is_in_front = nearness > nearest[pixels] - _TOLERANCE
    is_covered = np.bincount(pixels[is_in_front], minlength=len(nearest)) >= _MIN_COVERING
    are_clear: Mask = is_in_front | ~is_covered[pixels]
    return are_clear
