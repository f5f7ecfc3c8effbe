"""Whatever is not foliage is made coarser by vertex clustering (Rossignac and Borrel, 1993), with two changes.

Only points that face into the same octant merge, so a twig or a board keeps its sides however thin it is. And a merged
point moves outward until the area is as it was, so a wall of boards stays closed while a railing stays open.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask, starts_of, unit
from farshore.geometry.grading.surface import (
    Piece,
    Surface,
    area_vectors,
    distinct,
    is_built,
    means_by,
    parts_of,
    sums_by,
)
from farshore.geometry.materials import MAX_FACES
from farshore.geometry.meshes import POSITION

_MAX_BOARD_TRIANGLES = 28  # Closed parts with no more may merge together. Twigs would grow webs between them.
_SIDES = 2 ** np.arange(-7, -1.9, 0.5)  # of the cubes that are tried, as shares of the prim's diagonal
_OCTANT_BIAS = 0.1  # keeps the points of a level or an upright sheet in one octant, in spite of rounding
_OUTWARD_SHARES = np.linspace(0, 1, 4)  # of the way from a cluster's mean to its outermost point
_KEPT_AREA_POWER = 0.17  # A face keeps at least its share of triangles to this power of its area: 76% for a fifth.
_MERGED_BOARD_AREA = 1.3  # times that of the boards; a merged one is thicker, and a gap in a wall shows
_OCTANTS = 8


class _Clustering(NamedTuple):
    side: float  # of its cubes
    clusters: Ints  # (points,) the cluster of each
    triangles: Ints  # those that are left, as indices


class Solids:
    """Makes ever coarser versions of some triangles of a surface."""

    def __init__(self, surface: Surface, chosen: Mask) -> None:
        self._surface = surface
        self._triangles = surface.triangles[chosen]
        self._faces = surface.faces[chosen]
        self._areas = surface.areas[chosen]
        self._corners = surface.vertex_points[self._triangles]
        self._outward = _outward_directions(surface.points, self._corners, surface.area_vectors[chosen])
        self._charts = parts_of(self._triangles, len(surface.vertices))  # Texture coordinates run on within each.
        self._point_groups = self._groups(chosen)
        self._triangle_groups = self._point_groups[self._corners[:, 0]]
        self._pieces = distinct(self._triangle_groups * MAX_FACES + self._faces)  # what a group has in one face
        self._face_triangles = np.bincount(self._faces)
        self._clusterings = self._ever_coarser()
        self._latest = _Clustering(0.0, np.arange(len(surface.points)), np.arange(len(self._triangles)))

    def reduced(self, share: float, max_side: float) -> Piece:
        """Keep about this share of the triangles, or more if cubes of `max_side` need it. Ask for the finest first."""
        target = int(share * len(self._triangles))
        while len(self._latest.triangles) > target and self._latest.side < min(max_side, _SIDES[-1]):
            self._latest = next(self._clusterings)
        clusters = self._latest.clusters
        kept = self._without_small_parts(self._latest.triangles, share)
        places = self._places(clusters, kept)

        # Vertices merge only within a chart, or the texture would smear across its seams.
        vertex_clusters = clusters[self._surface.vertex_points]
        keys = self._charts * len(clusters) + vertex_clusters
        first_vertices, merged = distinct(keys)
        vertices = means_by(merged, self._surface.vertices, len(first_vertices))
        vertices[:, POSITION] = places.take(vertex_clusters[first_vertices], axis=0) / self._surface.proportions
        return Piece(vertices, merged[self._triangles.take(kept, axis=0)], self._faces[kept])

    def _groups(self, chosen: Mask) -> Ints:
        """Return the (points,) group within which each may merge: its part, or all the boards of its face."""
        part_count = self._surface.point_parts.max() + 1
        parts = self._surface.parts[chosen]
        part_triangles = np.bincount(parts)[parts]
        is_closed = np.bincount(self._surface.point_parts)[parts] <= part_triangles / 2 + 2  # by Euler's formula
        is_board = is_closed & (part_triangles <= _MAX_BOARD_TRIANGLES)
        for face in np.unique(self._faces):  # Boards that touch at their corners make one large part.
            is_board[self._faces == face] |= is_built(self._surface, chosen & (self._surface.faces == face))
        groups = self._surface.point_parts.copy()
        groups[self._corners[is_board]] = part_count + self._faces[is_board, None]
        return groups

    def _ever_coarser(self) -> Iterator[_Clustering]:
        octants = (self._outward > -_OCTANT_BIAS) @ (1, 2, 4)
        kinds = self._point_groups * _OCTANTS + octants
        points = self._surface.points - self._surface.points.min(axis=0)
        lows, highs = _part_bounds(points, self._surface.point_parts)
        mean_edge = np.sqrt(self._areas.mean())
        extents = np.ascontiguousarray((highs - lows).T)
        middles = np.ascontiguousarray((lows + highs).T) / 2
        axes = np.ascontiguousarray(points.T)
        for side in _SIDES[np.searchsorted(_SIDES[:-1], mean_edge) :]:  # Smaller cubes would merge little.
            # A part is not divided along an axis on which it fits in a cube, or gaps would open between boards.
            filed_at = np.where(extents < side, middles, axes)
            keys = kinds
            for cubes in (filed_at / side).astype(np.int64):
                keys = keys * (cubes.max() + 1) + cubes
            clusters = distinct(keys).numbers
            yield _Clustering(side, clusters, self._distinct_triangles(clusters))

    def _distinct_triangles(self, clusters: Ints) -> Ints:
        """Return one triangle for each three clusters that any joins. A front and a back are distinct."""
        a, b, c = clusters.take(self._corners.T)
        remaining = np.flatnonzero((a != b) & (b != c) & (c != a))
        a, b, c = a[remaining], b[remaining], c[remaining]
        lowest = np.minimum(np.minimum(a, b), c)
        highest = np.maximum(np.maximum(a, b), c)
        is_ascending = (a < b) ^ (b < c) ^ (c < a)
        keys = ((lowest * len(clusters) + highest) * len(clusters) + a + b + c - lowest - highest) * 2 + is_ascending
        return remaining[distinct(keys).firsts]

    def _without_small_parts(self, triangles: Ints, share: float) -> Ints:
        """Drop each face's smallest parts, until it has this share of its triangles or too much area would go."""
        firsts, pieces = self._pieces
        areas = np.bincount(pieces, self._areas)
        counts = np.bincount(pieces[triangles], minlength=len(areas))
        best_first = np.argsort(-areas / np.sqrt(counts.clip(1)), kind="stable")
        is_kept = self._triangle_groups[firsts] > self._surface.point_parts.max()  # Boards stay, since they merge.
        for face in np.flatnonzero(self._face_triangles):
            own = best_first[self._faces[firsts[best_first]] == face]
            is_affordable = np.cumsum(counts[own]) <= share * self._face_triangles[face]
            is_needed = np.cumsum(areas[own]) - areas[own] < share**_KEPT_AREA_POWER * areas[own].sum()
            is_kept[own] |= is_affordable | is_needed
        kept: Ints = triangles[is_kept[pieces[triangles]]]
        return kept

    def _places(self, clusters: Ints, kept: Ints) -> Floats:
        """Return the (clusters, 3) places at which each group's kept triangles have most nearly its whole area."""
        points = self._surface.points
        count = clusters.max() + 1
        means = means_by(clusters, points, count)
        reaches = np.einsum("ij,ij->i", points, sums_by(clusters, self._outward, count).take(clusters, axis=0))
        farthest = np.full(count, -np.inf)
        np.maximum.at(farthest, clusters, reaches)
        is_outermost = reaches == farthest[clusters]
        outermost = means_by(clusters[is_outermost], points.compress(is_outermost, axis=0), count)

        corners = clusters[self._corners.take(kept, axis=0)]
        group_count = self._point_groups.max() + 1
        wanted_areas = np.bincount(self._triangle_groups, self._areas, group_count).astype(float)
        wanted_areas[self._surface.point_parts.max() + 1 :] *= _MERGED_BOARD_AREA
        misses = []
        for share in _OUTWARD_SHARES:
            areas = np.linalg.norm(area_vectors(means + share * (outermost - means), corners), axis=1)
            misses.append(np.abs(np.bincount(self._triangle_groups[kept], areas, group_count) - wanted_areas))
        shares = np.zeros((count, 1))
        shares[clusters, 0] = _OUTWARD_SHARES[np.argmin(misses, axis=0)][self._point_groups]
        places: Floats = means + shares * (outermost - means)
        return places


def _part_bounds(points: Floats, point_parts: Ints) -> tuple[Floats, Floats]:
    """Return for each of (n, 3) points the lowest and the highest corner of the box around its part."""
    by_part = points.take(np.argsort(point_parts), axis=0)
    starts = starts_of(np.bincount(point_parts))
    return np.minimum.reduceat(by_part, starts)[point_parts], np.maximum.reduceat(by_part, starts)[point_parts]


def _outward_directions(points: Floats, corners: Ints, facings: Floats) -> Floats:
    """Return (points, 3) unit vectors that lead away from the surface: along its normal, and out over an open edge.

    Each triangle counts by its angle at the point, so that a box's corner points along its diagonal.
    """
    at_corners = points.take(corners, axis=0)
    to_next = unit(np.roll(at_corners, -1, axis=1) - at_corners)
    to_previous = -np.roll(to_next, 1, axis=1)
    angles = np.arccos(np.einsum("ijk,ijk->ij", to_next, to_previous).clip(-1, 1))[..., None]
    # Over the whole fan of an inner point, the second term adds up to nothing.
    inward = unit(to_next + to_previous) * 2 * np.sin(angles / 2)
    directions = unit(facings)[:, None] * angles - inward
    return unit(sums_by(corners.ravel(), directions.reshape(-1, 3), len(points)))
