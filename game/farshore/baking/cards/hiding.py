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
_PROBES_A_RUN = 24
_SURFELS_AT_ONCE = 100_000  # This bounds the memory.
_FACING_VECTORS = np.repeat(np.eye(3), 2, axis=0) * np.tile([1, -1], 3)[:, None]


def without_hidden(surfels: Surfels) -> Surfels:
    """Return the surfels without those that are in the clear from no view.

    Each surfel of a solid is judged by the views that it faces. Leaves and twigs are too many for that, so a run's are
    kept or dropped together, by a few probes.
    """
    solids = np.flatnonzero(surfels.is_closed)
    if not len(solids):
        return surfels
    probes = _choose_probes(surfels)
    facings = surfels.facings[solids]
    places = _places_of(surfels, np.concatenate([solids, probes]))

    def seen_from(view: tuple[int, int]) -> Mask:
        to_eye = np.array(direction_vector(*view), np.float32)
        is_facing = (_FACING_VECTORS @ to_eye > _MIN_COSINE).take(facings)
        is_seen = np.concatenate([is_facing, np.ones(len(probes), bool)])
        judged = np.flatnonzero(is_seen)
        if len(judged):
            pixels, nearness = _project(places.take(judged, axis=1), to_eye)
            is_seen[judged] = _are_clear(pixels, nearness, solid_count=len(judged) - len(probes))
        return is_seen

    is_seen = reduce(np.logical_or, map_in_threads(seen_from, _VIEWS))
    run_shows = np.zeros(surfels.runs.max() + 1, bool)
    run_shows[surfels.runs[probes[is_seen[len(solids) :]]]] = True
    is_kept = run_shows[surfels.runs]
    is_kept[solids] = is_seen[: len(solids)]
    return surfels.only(is_kept)


def _choose_probes(surfels: Surfels) -> Ints:
    """Return the numbers of about _PROBES_A_RUN of each run's surfels that are not on solids, or all if it has few."""
    leaves = np.flatnonzero(~surfels.is_closed)
    runs = surfels.runs[leaves]
    chances = _PROBES_A_RUN / np.bincount(runs).clip(1).astype(np.float32)
    probes: Ints = leaves[np.random.default_rng(0).random(len(leaves), np.float32) < chances[runs]]
    return probes


def _places_of(surfels: Surfels, numbers: Ints) -> Floats:
    """Return the (3, n) texels of the surfels with these numbers."""
    places = np.empty((3, len(numbers)), np.float32)
    for first in range(0, len(numbers), _SURFELS_AT_ONCE):
        some = np.s_[first : first + _SURFELS_AT_ONCE]
        places[:, some] = surfels.only(numbers[some]).positions().T / np.float32(surfels.texel)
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


def _are_clear(pixels: Ints, nearness: Floats, solid_count: int) -> Mask:
    """Flag the places that have no solid surface before them in their pixels. The first so many are on solids."""
    solids = np.s_[:solid_count]
    nearest = np.full(pixels.max() + 1, -np.inf, np.float32)
    np.maximum.at(nearest, pixels[solids], nearness[solids])
    is_in_front = nearness > nearest[pixels] - _TOLERANCE
    is_covered = np.bincount(pixels[solids][is_in_front[solids]], minlength=len(nearest)) >= _MIN_COVERING
    are_clear: Mask = is_in_front | ~is_covered[pixels]
    return are_clear
