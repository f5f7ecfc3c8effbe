"""The sun, the moon and the colours of the sky at any hour."""

import math
from typing import NamedTuple

import numpy as np

Vector = tuple[float, float, float]

# By the sine of the sun's elevation: direct light, zenith, horizon, and the glow around the sun or moon.
_KEYS = {
    -0.25: ((0.170, 0.220, 0.360), (0.006, 0.011, 0.032), (0.022, 0.034, 0.068), (0.010, 0.013, 0.020)),
    -0.10: ((0.030, 0.040, 0.070), (0.010, 0.018, 0.055), (0.055, 0.055, 0.100), (0.000, 0.000, 0.000)),
    -0.001: ((0.000, 0.000, 0.000), (0.040, 0.075, 0.200), (0.300, 0.250, 0.300), (0.000, 0.000, 0.000)),
    0.001: ((0.900, 0.300, 0.100), (0.040, 0.075, 0.200), (0.300, 0.250, 0.300), (0.900, 0.260, 0.030)),
    0.10: ((1.900, 1.050, 0.520), (0.070, 0.150, 0.380), (0.500, 0.490, 0.540), (0.750, 0.330, 0.080)),
    0.30: ((1.900, 1.560, 1.150), (0.085, 0.210, 0.560), (0.500, 0.620, 0.790), (0.380, 0.280, 0.140)),
    1.00: ((1.550, 1.480, 1.350), (0.090, 0.240, 0.640), (0.500, 0.660, 0.880), (0.220, 0.200, 0.160)),
}


class Daylight(NamedTuple):
    """Colours are linear."""

    light_direction: Vector  # toward the sun, or by night the moon
    light_colour: Vector
    zenith_colour: Vector
    horizon_colour: Vector
    glow_colour: Vector


def sun_direction(hour: float) -> Vector:
    """Due east at 06:00, overhead at noon, due west at 18:00."""
    angle = (hour - 6) * math.pi / 12
    return math.cos(angle), 0.0, math.sin(angle)


def daylight(hour: float) -> Daylight:
    x, _, z = sun_direction(hour)
    columns = np.array(list(_KEYS.values())).reshape(len(_KEYS), -1).T
    values = [float(np.interp(z, list(_KEYS), column)) for column in columns]
    colours = ((values[i], values[i + 1], values[i + 2]) for i in range(0, len(values), 3))
    return Daylight((x, 0.0, z) if z >= 0 else (-x, 0.0, -z), *colours)
