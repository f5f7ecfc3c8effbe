"""How far the rings of cells that the arc draws can reach from the camera."""

from farshore.world.cells import CELL

ARC_RINGS = 2  # the arc draws rings 0 and 1
HYSTERESIS = 16  # samples that the camera may go past a boundary before the rings must have moved

# The rings surround the nearest cell corner, which may be half a cell and the hysteresis away.
ARC_REACH = (ARC_RINGS + 0.5) * CELL + HYSTERESIS  # samples along an axis
RING_1_GAP = CELL / 2 - HYSTERESIS  # the fewest samples from the camera to ring 1
