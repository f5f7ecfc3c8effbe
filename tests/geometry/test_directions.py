"""Compass angles are checked against Panda3D's rotations, whose headings turn the other way."""

import numpy as np
import pytest
from panda3d.core import LQuaterniond

from farshore.geometry.directions import (
    bearing_vectors,
    direction_vector,
    heading_of,
    heading_vector,
    pitch_of,
    signed_heading_of,
)


def forward_in_panda(heading, pitch):
    rotation = LQuaterniond()
    rotation.set_hpr((-heading, pitch, 0))
    return tuple(rotation.get_forward())


@pytest.mark.parametrize(("heading", "pitch"), [(0, 0), (90, 10), (37, -80), (200, 45), (315, -5)])
def test_angles_and_vectors_convert_both_ways(heading, pitch):
    east, north, up = forward_in_panda(heading, pitch)
    assert direction_vector(heading, pitch) == pytest.approx((east, north, up))
    assert heading_of(3 * east, 3 * north) == pytest.approx(heading)
    assert pitch_of(3 * east, 3 * north, 3 * up) == pytest.approx(pitch)

    east, north, _ = forward_in_panda(heading, 0)
    assert heading_vector(heading, 5) == pytest.approx((5 * east, 5 * north))
    assert np.ravel(bearing_vectors(np.radians([heading]))) == pytest.approx([east, north])


def test_west_is_270_or_a_quarter_turn_to_the_left():
    assert heading_of(-1, 0) == 270
    assert signed_heading_of(-1, 0) == -90
