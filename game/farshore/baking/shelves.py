"""Packing rectangles into a picture."""

from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Ints


class Shelves(NamedTuple):
    """Rectangles that stand side by side in rows."""

    corners: Ints  # (n, 2) the lowest x and y of each
    height: int  # of all the rows together


def on_shelves(sizes: Ints, width: int) -> Shelves:
    """Put rectangles of (n, 2) widths and heights in rows of this width, the tallest first."""
    order = np.lexsort((-sizes[:, 0], -sizes[:, 1]))
    corners = []
    x = 0
    shelf_y = 0
    shelf_height = 0
    for own_width, own_height in sizes[order].tolist():
        if x + own_width > width:
            x = 0
            shelf_y += shelf_height
            shelf_height = 0
        corners.append((x, shelf_y))
        x += own_width
        shelf_height = max(shelf_height, own_height)
    in_order = np.empty_like(sizes)
    in_order[order] = corners
    return Shelves(in_order, shelf_y + shelf_height)
