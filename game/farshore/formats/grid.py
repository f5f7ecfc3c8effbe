"""Measures of Second Life and OpenSimulator that several of their formats rely on."""

REGION_METRES = 256  # the side of an ordinary region; a varregion's sides are multiples of it
MAX_NAME_BYTES = 63  # of an object, or of an item in an inventory
