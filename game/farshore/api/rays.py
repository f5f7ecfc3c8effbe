"""The casting of a ray against the ground, the water and solid objects."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

import numpy as np
from panda3d.core import LPoint3, LVector3

from farshore.api.land_queries import LandQueries
from farshore.common.arrays import Floats, cross, unit
from farshore.common.errors import FarshoreError
from farshore.world.cells import CELL

MAX_RAY_SAMPLES = 200_000  # The longest ray, which is 200 km on a grid.
_PROBES_A_SAMPLE = 4  # How often a ray is compared with the ground. It can miss only a sliver of a crest.
_REFINEMENTS = 3  # Each divides the doubt about a hit by _REFINING_PROBES, which leaves a hundredth of a millimetre.
_REFINING_PROBES = 32
_UP = np.array([0.0, 0.0, 1.0])

HitKind = Literal["ground", "water", "object"]


class RayHit(NamedTuple):
    """The first thing that a ray met, in the coordinates of the host's `render`."""

    kind: HitKind
    point: LPoint3
    normal: LVector3
    distance: float  # Metres from the ray's start.
    region: str | None  # The region's name, or None on the open sea.


class _Ray(NamedTuple):
    start: Floats
    direction: Floats  # Of length 1.

    def at(self, distances: Floats | float) -> Floats:
        """Return the points at these metres along the ray, with a last axis of 3."""
        points: Floats = self.start + np.multiply.outer(distances, self.direction)
        return points


class _Contact(NamedTuple):
    distance: float
    kind: HitKind
    normal: Floats


def cast_ray(
    land: LandQueries, start: Iterable[float], direction: Iterable[float], max_distance: float, water: bool
) -> RayHit | None:
    """Return the first surface that a ray enters from outside, within `max_distance` metres."""
    ray = _checked_ray(start, direction)
    limit = MAX_RAY_SAMPLES * land.spacing
    if not 0 <= max_distance <= limit:
        raise FarshoreError(f"A ray's max_distance must be 0 to {limit:,.0f} m, and not {max_distance}.")
    # The ray is taken one cell's width at a time, so that a near hit reads no far cells.
    stride = CELL * land.spacing
    for near in np.arange(0, max_distance, stride).tolist():
        contact = _first_contact(land, ray, near, min(near + stride, max_distance), water)
        if contact:
            x, y, z = ray.at(contact.distance).tolist()
            normal = LVector3(*contact.normal)
            return RayHit(contact.kind, LPoint3(x, y, z), normal, contact.distance, land.region(x, y))
    return None


def _checked_ray(start: Iterable[float], direction: Iterable[float]) -> _Ray:
    point = np.array(tuple(start), np.float64)
    vector = np.array(tuple(direction), np.float64)
    if not (point.shape == vector.shape == (3,) and np.isfinite([point, vector]).all() and vector.any()):
        raise FarshoreError(
            f"A ray needs a start and a direction of three finite numbers each, and a direction that is not zero. "
            f"It was given {point.tolist()} and {vector.tolist()}."
        )
    return _Ray(point, vector / np.linalg.norm(vector))


def _first_contact(land: LandQueries, ray: _Ray, near: float, far: float, water: bool) -> _Contact | None:
    """Return the first thing that a ray meets between two distances."""
    probes = np.linspace(near, far, math.ceil((far - near) / land.spacing * _PROBES_A_SAMPLE) + 1)
    contacts = []
    to_ground = _first_descent(land.ground, ray, probes)
    if to_ground is not None:
        x, y, _ = ray.at(to_ground)
        contacts.append(_Contact(to_ground, "ground", land.normals(x, y)))
    to_water = _first_descent(land.water, ray, probes) if water else None
    if to_water is not None:
        contacts.append(_Contact(to_water, "water", _UP))
    ends = ray.at(np.array([near, far]))
    on_object = _first_triangle(land.solid_triangles(ends.min(axis=0), ends.max(axis=0)), ray)
    if on_object and on_object.distance <= far:
        contacts.append(on_object)
    return min(contacts, key=lambda contact: contact.distance, default=None)


def _first_descent(height_at: Callable[[Floats, Floats], Floats], ray: _Ray, probes: Floats) -> float | None:
    """Return the distance at which a ray first passes from above a height field to below it, among the probes."""
    for _ in range(1 + _REFINEMENTS):
        x, y, z = ray.at(probes).T
        is_below = z < height_at(x, y)
        descents = np.flatnonzero(~is_below[:-1] & is_below[1:])
        if not len(descents):
            return None
        above = probes[descents[0]]
        below = probes[descents[0] + 1]
        probes = np.linspace(above, below, _REFINING_PROBES + 1)
    return float(below)


def _first_triangle(corners: Floats, ray: _Ray) -> _Contact | None:
    """Return the first of these (n, 3, 3) triangles whose front the ray meets."""
    a, b, c = (corners - ray.start).transpose(1, 0, 2)
    normals = cross(b - a, c - a)
    # The ray passes through a triangle's front if it has all three edges on the same hand.
    hands = np.array([cross(a, b), cross(b, c), cross(c, a)]) @ ray.direction
    approach = normals @ ray.direction
    crossed = np.flatnonzero((hands <= 0).all(axis=0) & (approach < 0))
    distances = (a[crossed] * normals[crossed]).sum(axis=1) / approach[crossed]
    if not (distances >= 0).any():
        return None
    first = np.argmin(np.where(distances >= 0, distances, np.inf))
    return _Contact(float(distances[first]), "object", unit(normals[crossed[first]]))
