"""Foliage is made coarser by keeping a share of its leaves, and enlarging them so that they cover as much.

This is the stochastic simplification of Cook, Halstead, Planck and Ryu (2007).
"""

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask
from farshore.geometry.grading.surface import Piece, Surface, is_built, means_by
from farshore.geometry.meshes import POSITION

_MAX_LEAF_TRIANGLES = 32
_MIN_LEAVES = 16  # in one face
_MIN_POINTS_PER_TRIANGLE = 0.7  # A box has 8 for its 12, and an open sheet has more.
_MIN_BREADTH = 1.2  # its area over the variance of its points; a square has 2, and a twig less than 1
_MIN_KEPT_LEAVES = 12
_MAX_ENLARGEMENT = 6.0  # Beyond it the crown loses its shape. So dense a crown covers itself many times anyway.
_ORDER_BITS = 5  # for each axis, in the order along which leaves are picked


def leaf_triangles(surface: Surface) -> Mask:
    """Flag the triangles of leaves: small open parts, of which a face has many that are turned every way."""
    part_triangles = np.bincount(surface.parts, minlength=surface.point_parts.max() + 1)
    is_open = np.bincount(surface.point_parts) > _MIN_POINTS_PER_TRIANGLE * part_triangles
    is_flat_pair = part_triangles <= 8  # The front and the back of a card or two share their points.
    middles = means_by(surface.point_parts, surface.points, len(part_triangles))
    spreads = means_by(surface.point_parts, (surface.points - middles[surface.point_parts]) ** 2, len(middles))
    is_broad = np.bincount(surface.parts, surface.areas, len(middles)) > _MIN_BREADTH * spreads.sum(axis=1)
    is_leaf: Mask = ((is_open & is_broad | is_flat_pair) & (part_triangles <= _MAX_LEAF_TRIANGLES))[surface.parts]
    for face in np.unique(surface.faces[is_leaf]):
        own = is_leaf & (surface.faces == face)
        is_leaf[own] = len(np.unique(surface.parts[own])) >= _MIN_LEAVES and not is_built(surface, own)
    return is_leaf


class Leaves:
    """Thins the leaves of one face to any share."""

    def __init__(self, surface: Surface, chosen: Mask) -> None:
        """`chosen` flags their triangles."""
        self._faces = surface.faces[chosen]
        _, self._triangle_leaves = np.unique(surface.parts[chosen], return_inverse=True)
        used, corners = np.unique(surface.triangles[chosen], return_inverse=True)
        self._vertices = surface.vertices[used]
        self._triangles = corners.reshape(-1, 3)
        self._vertex_leaves = np.zeros(len(used), int)
        self._vertex_leaves[self._triangles] = self._triangle_leaves[:, None]
        self._areas = np.bincount(self._triangle_leaves, surface.areas[chosen]) + 1e-12  # They are divided by.
        self._middles = means_by(self._vertex_leaves, self._vertices[:, POSITION], len(self._areas))
        self._order = _z_order(self._middles)

    def thinned(self, share: float) -> Piece:
        """Keep about this share, spread evenly. A larger leaf is likelier to stay, and is enlarged less."""
        count = max(share * len(self._areas), _MIN_KEPT_LEAVES)
        chances = (self._areas * count / self._areas.sum()).clip(max=1)
        is_kept = np.zeros(len(chances), bool)
        is_kept[self._order] = np.diff(np.rint(np.cumsum(chances[self._order])), prepend=0) > 0
        enlargements = np.minimum(chances**-0.5, _MAX_ENLARGEMENT)

        positions = self._vertices[:, POSITION]
        offsets = positions - self._middles[self._vertex_leaves]
        middles = self._drawn_inward(offsets, enlargements)
        enlarged = middles[self._vertex_leaves] + offsets * enlargements[self._vertex_leaves, None]
        vertices = self._vertices.copy()
        vertices[:, POSITION] = enlarged.clip(positions.min(axis=0), positions.max(axis=0))
        kept = is_kept[self._triangle_leaves]
        return Piece(vertices, self._triangles[kept], self._faces[kept])

    def _drawn_inward(self, offsets: Floats, enlargements: Floats) -> Floats:
        """Return the leaves' middles, moved together so that the enlarged leaves spread as widely as all did."""
        centre = self._middles.mean(axis=0)
        spread = self._middles.var(axis=0) + 1e-12
        added_spread = (offsets**2 * (enlargements[self._vertex_leaves, None] ** 2 - 1)).mean(axis=0)
        added_spread /= 3  # The points of a card vary a third as much as its corners do.
        middles: Floats = centre + (self._middles - centre) * np.sqrt((1 - added_spread / spread).clip(0.5, 1))
        return middles


def _z_order(points: Floats) -> Ints:
    """Return the order of (n, 3) points along Morton's curve, in which neighbours mostly follow one another."""
    shares = (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-9)
    steps = (shares * ((1 << _ORDER_BITS) - 1)).astype(int)
    keys = np.zeros(len(points), int)
    for bit in range(_ORDER_BITS):
        keys |= (steps >> bit & 1) @ (1, 2, 4) << 3 * bit
    return np.argsort(keys, kind="stable")
