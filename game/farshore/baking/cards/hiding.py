"""Dropping the surfels that solids hide from every side, such as those on the inner faces of a wall's boards.

A card is a little out of place, so these would poke through it. They would also take most of a house's texels.
"""

import numpy as np

from farshore.baking.cards.surfels import Surfels
from farshore.common.arrays import Floats, Mask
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
_FACING_VECTORS = np.repeat(np.eye(3), 2, axis=0) * np.tile([1, -1], 3)[:, None]


def without_hidden(surfels: Surfels) -> Surfels:
    """Return the surfels without those on solids that face no view from which they are in the clear."""
    solids = surfels.only(surfels.is_closed)
    if not len(solids.facings):
        return surfels
    places = np.ascontiguousarray(solids.positions().T) / np.float32(surfels.texel)
    is_seen = np.zeros(len(solids.facings), bool)
    for heading, elevation in _VIEWS:
        to_eye = np.array(direction_vector(heading, elevation), np.float32)
        facing = np.flatnonzero((_FACING_VECTORS @ to_eye > _MIN_COSINE)[solids.facings])
        if len(facing):
            is_seen[facing] |= _are_clear(places.take(facing, axis=1), to_eye)
    is_kept = ~surfels.is_closed
    is_kept[surfels.is_closed] = is_seen
    return surfels.only(is_kept)


def _are_clear(places: Floats, to_eye: Floats) -> Mask:
    """Flag which of (3, n) places have no solid surface before them, in a view without perspective."""
    right = np.array([-to_eye[1], to_eye[0], 0], np.float32)
    right /= np.linalg.norm(right)
    across, up, nearness = np.einsum("ij,jn->in", np.array([right, np.cross(to_eye, right), to_eye]), places)
    cols = ((across - across.min()) / _PIXEL).astype(np.intp)
    rows = ((up - up.min()) / _PIXEL).astype(np.intp)
    pixels = rows * (cols.max() + 1) + cols
    nearest = np.full(pixels.max() + 1, -np.inf, np.float32)
    np.maximum.at(nearest, pixels, nearness)
    is_in_front = nearness > nearest[pixels] - _TOLERANCE
    is_covered = np.bincount(pixels[is_in_front], minlength=len(nearest)) >= _MIN_COVERING
    are_clear: Mask = is_in_front | ~is_covered[pixels]
    return are_clear
