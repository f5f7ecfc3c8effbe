"""A near cell that is too heavy for the budget shows its real objects close by, and its impostor's from there on."""

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask
from farshore.geometry.model import GRADES

REAL_REACH = 100.0  # metres within which its real objects are drawn
_OVERLAP = 8.0  # metres in which both are, since the cards of a house lie around its middle
_MAX_LIGHT_TRIANGLES = 48  # A prim whose coarsest grade has no more is as cheap as its share of an impostor.
_MAX_HEAVY_TRIANGLES = 15_000  # in a cell; four such cells leave half of the least budget for everything else


def is_too_heavy(table: Ints) -> bool:
    """Return whether a cell would lose large things to the least budget. `table` is from `triangle_table`."""
    coarsest = table[:, GRADES - 1]
    return bool(coarsest[coarsest > _MAX_LIGHT_TRIANGLES].sum() > _MAX_HEAVY_TRIANGLES)


def is_left_out(stands_in: Mask, distances: Floats, radii: Floats) -> Mask:
    """Flag the prims of such a cell that are on the other kind's side. All are (prims,), and lengths are metres."""
    return np.where(stands_in, distances + radii < REAL_REACH - _OVERLAP, distances - radii > REAL_REACH)
