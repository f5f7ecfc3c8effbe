"""Conversions between compass angles and vectors.

Vectors are (east, north, up). A heading is in degrees clockwise from north, and a pitch in degrees above level.
The functions for one direction use plain floats, since they run in every frame.
"""

import math

import numpy as np

from farshore.common.arrays import Floats


def heading_vector(heading: float, length: float = 1.0) -> tuple[float, float]:
    """Return the level vector (east, north) of this length that points along a heading."""
    angle = math.radians(heading)
    return math.sin(angle) * length, math.cos(angle) * length


def direction_vector(heading: float, pitch: float) -> tuple[float, float, float]:
    """Return the unit vector (east, north, up) that points along a heading and a pitch."""
    angle = math.radians(pitch)
    east, north = heading_vector(heading, math.cos(angle))
    return east, north, math.sin(angle)


def heading_of(east: float, north: float) -> float:
    """Return the heading of a vector, from 0 to 360."""
    return signed_heading_of(east, north) % 360


def signed_heading_of(east: float, north: float) -> float:
    """Return the heading of a vector, from -180 to 180. Given (right, forward), this is the turn to the right."""
    return math.degrees(math.atan2(east, north))


def pitch_of(east: float, north: float, up: float) -> float:
    """Return the pitch of a vector, from -90 to 90."""
    return math.degrees(math.atan2(up, math.hypot(east, north)))


def bearing_vectors(bearings: Floats) -> tuple[Floats, Floats]:
    """Return the east and north parts of the unit vectors along many bearings, which are headings in radians."""
    return np.sin(bearings), np.cos(bearings)
