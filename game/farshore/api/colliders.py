"""The ground and solid objects around a moving node, as solids of Panda3D's collision system or of Bullet."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from panda3d.core import BitMask32, CollisionNode, CollisionPolygon, LPoint3, NodePath, PandaNode

from farshore.api.land_queries import LandQueries
from farshore.common.arrays import Floats
from farshore.common.errors import FarshoreError

if TYPE_CHECKING:
    from panda3d.bullet import BulletWorld

MAX_RADIUS_SAMPLES = 128  # That is 131,000 triangles, which take seconds to make.
DEFAULT_RADIUS_SAMPLES = 16  # At 30 frames a second, nothing slower than 480 samples a second can outrun it.
_CHUNK = 8  # Samples along a chunk's side. Its 128 triangles are quick to make, and quick to test one by one.

Chunk = tuple[int, int]  # Its column and row, counted in chunks from the world's 0,0.


class Collider(ABC):
    """Keeps the land solid around a node. The solids are square chunks under `root`, which come and go as it moves."""

    def __init__(self, land: LandQueries, render: NodePath[Any], node: NodePath[Any], radius: float | None) -> None:
        limit = MAX_RADIUS_SAMPLES * land.spacing
        self._radius = DEFAULT_RADIUS_SAMPLES * land.spacing if radius is None else radius
        if not 0 < self._radius <= limit:
            raise FarshoreError(f"A collider's radius must be above 0 and at most {limit:g} m, and not {radius}.")
        self._land = land
        self._render = render
        self._node = node
        self._chunk_width = _CHUNK * land.spacing
        self._chunks: dict[Chunk, NodePath[Any] | None] = {}  # None stands for a chunk with nothing solid.
        self.root = render.attach_new_node("farshore collider")
        self.update()

    @property
    def is_removed(self) -> bool:
        return self.root.is_empty()

    def update(self) -> None:
        """Catch up with the node. The Landscape does this in every frame."""
        if self._node.is_empty():
            self.remove()
            return
        # A chunk is kept a little longer than it is needed, so that pacing over a border makes nothing anew.
        for chunk in self._chunks.keys() - self._chunks_within(self._radius + self._chunk_width):
            self._drop(chunk)
        for chunk in self._chunks_within(self._radius) - self._chunks.keys():
            self._chunks[chunk] = self._make(chunk)

    def remove(self) -> None:
        """Take all the solids away, and stop following the node."""
        for chunk in list(self._chunks):
            self._drop(chunk)
        self.root.remove_node()

    @abstractmethod
    def _add_solid(self, triangles: Floats, corner: LPoint3) -> NodePath[Any]:
        """Add a node under `root` at a chunk's corner, for (n, 3, 3) triangles in metres from that corner."""

    def _remove_solid(self, solid: NodePath[Any]) -> None:
        solid.remove_node()

    def _attach(self, node: PandaNode, corner: LPoint3) -> NodePath[Any]:
        solid = self.root.attach_new_node(node)
        solid.set_pos(corner)
        return solid

    def _chunks_within(self, reach: float) -> set[Chunk]:
        x, y, _ = np.array(self._node.get_pos(self._render), np.float64) + self._land.origin

        def span(middle: float) -> range:
            first = math.floor((middle - reach) / self._chunk_width)
            last = math.floor((middle + reach) / self._chunk_width)
            return range(first, last + 1)

        return set(product(span(x), span(y)))

    def _make(self, chunk: Chunk) -> NodePath[Any] | None:
        corner = np.array([*chunk, 0]) * self._chunk_width - self._land.origin
        low = corner + np.array([0, 0, -np.inf])
        high = corner + np.array([self._chunk_width, self._chunk_width, np.inf])
        triangles = np.concatenate([_ground_triangles(self._land, corner), self._land.solid_triangles(low, high)])
        if not len(triangles):
            return None
        return self._add_solid(triangles - corner, LPoint3(*corner))

    def _drop(self, chunk: Chunk) -> None:
        solid = self._chunks.pop(chunk)
        if solid is not None:
            self._remove_solid(solid)


class PandaCollider(Collider):
    """A collider of `CollisionPolygon`s, which a traverser's objects collide into."""

    def __init__(
        self, land: LandQueries, render: NodePath[Any], node: NodePath[Any], radius: float | None, mask: BitMask32
    ) -> None:
        self._mask = mask
        super().__init__(land, render, node, radius)

    def _add_solid(self, triangles: Floats, corner: LPoint3) -> NodePath[Any]:
        node = CollisionNode("land")
        node.set_from_collide_mask(BitMask32.all_off())
        node.set_into_collide_mask(self._mask)
        for triangle in triangles.tolist():
            points = [LPoint3(*point) for point in triangle]
            if CollisionPolygon.verify_points(*points):  # It refuses a triangle with no area.
                node.add_solid(CollisionPolygon(*points))
        return self._attach(node, corner)


class BulletCollider(Collider):
    """A collider of static rigid bodies in a `BulletWorld`."""

    def __init__(
        self, land: LandQueries, render: NodePath[Any], node: NodePath[Any], radius: float | None, physics: BulletWorld
    ) -> None:
        self._physics = physics
        super().__init__(land, render, node, radius)

    def _add_solid(self, triangles: Floats, corner: LPoint3) -> NodePath[Any]:
        # Loading Bullet is left to the hosts that use it.
        from panda3d.bullet import BulletRigidBodyNode, BulletTriangleMesh, BulletTriangleMeshShape

        mesh = BulletTriangleMesh()
        for a, b, c in triangles.tolist():
            mesh.add_triangle(LPoint3(*a), LPoint3(*b), LPoint3(*c))
        body = BulletRigidBodyNode("land")
        body.add_shape(BulletTriangleMeshShape(mesh, dynamic=False))
        solid = self._attach(body, corner)
        self._physics.attach(body)
        return solid

    def _remove_solid(self, solid: NodePath[Any]) -> None:
        self._physics.remove(solid.node())
        super()._remove_solid(solid)


def _ground_triangles(land: LandQueries, corner: Floats) -> Floats:
    """Return a chunk's ground as (n, 3, 3) triangles that face up: two to a sample, and none off the map."""
    offsets = np.arange(_CHUNK + 1) * land.spacing
    x, y = np.meshgrid(corner[0] + offsets, corner[1] + offsets)
    # The edges are read from just inside. On the line itself they may fall off the map, or beyond a step.
    inside_x, inside_y = np.meshgrid(corner[0] + _inset(offsets), corner[1] + _inset(offsets))
    points = np.stack([x, y, land.ground(inside_x, inside_y)], axis=-1)
    south_west = points[:-1, :-1]
    south_east = points[:-1, 1:]
    north_west = points[1:, :-1]
    north_east = points[1:, 1:]
    lower = np.stack([south_west, south_east, north_east], axis=-2)
    upper = np.stack([south_west, north_east, north_west], axis=-2)
    triangles = np.concatenate([lower, upper]).reshape(-1, 3, 3)
    on_the_map: Floats = triangles[~np.isnan(triangles).any(axis=(1, 2))]
    return on_the_map


def _inset(offsets: Floats) -> Floats:
    """Return a chunk's offsets with both ends moved in by more than rounding, and by too little to matter."""
    margin = 1e-6 * offsets[-1]
    return np.clip(offsets, margin, offsets[-1] - margin)
