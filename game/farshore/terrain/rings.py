"""How far the rings that the arc draws can reach."""

from farshore.world.cells import CELL

ARC_RINGS = 2

HYSTERESIS = 16  # samples past a boundary by which the rings must have moved

ARC_REACH = (ARC_RINGS + 0.5) * CELL + HYSTERESIS  # the farthest that the arc's cells extend along an axis
