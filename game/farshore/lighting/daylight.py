"""The sun, the moon and the colours of the sky at any hour, from the scattering of their light in the air."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats

Vector = tuple[float, float, float]

SKY_MAP = 24, 48  # rows by the root of a direction's z, and columns by its x, as light.glsl reads them

# Kilometres, from Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering Technique" (2020).
_EARTH, _TOP, _EYE = 6360.0, 60.0, 0.3
_RAYLEIGH, _RAYLEIGH_HEIGHT = np.array([5.8, 13.6, 33.1], np.float32) / 1000, 8.0
_MIE, _MIE_HEIGHT, _MIE_FORWARD = 0.005, 1.2, 0.74
_OZONE = np.array([0.65, 1.88, 0.085], np.float32) / 1000 * 1.8  # taken to thin out as the air does
_STEPS = 14

_SUN, _SKY = 1.75, 19.0  # the sky is far brighter beside the sun than is true, as it looks to the eye
_MOON = np.array([0.085, 0.125, 0.23], np.float32)  # as a share of the sun, to an eye that is used to the dark
_TWILIGHT = np.array([0.012, 0.045, 0.17], np.float32)  # the blue of light that was scattered many times
_STARLIGHT = np.array([0.004, 0.007, 0.017], np.float32)


class Daylight(NamedTuple):
    """Colours are linear."""

    light_direction: Vector  # toward the sun, or by night the moon
    light_colour: Vector
    ambient_colour: Vector
    cloud_light: Vector  # the sun reaches the clouds after it has left the ground


def sun_direction(hour: float) -> Vector:
    """Due east at 06:00, overhead at noon, due west at 18:00."""
    angle = (hour - 6) * math.pi / 12
    return math.cos(angle), 0.0, math.sin(angle)


@lru_cache(maxsize=4)
def daylight(hour: float) -> tuple[Daylight, Floats]:
    """And the sky's map, (rows, columns, 3)."""
    x, _, z = sun_direction(hour)
    moonlight = _MOON * np.interp(-z, (0.03, 0.25), (0, 1))
    sky: Floats = np.full((*SKY_MAP, 3), _STARLIGHT)
    if z > -0.2:  # the eye opens as the sun sinks
        sky += _scattered(x, z) * np.interp(z, (-0.2, -0.1, 0.0, 0.12, 0.4), (0, 6, 2.2, 1.45, 1))
    if z < 0:
        sky += _scattered(-x, -z) * moonlight * 0.2
    sky += _TWILIGHT * np.interp(z, (-0.22, -0.1, 0.0, 0.15), (0, 0.25, 1, 0))
    sky = sky / (1 + 0.62 * sky.max(axis=2, keepdims=True)) * 1.12
    light = (
        _SUN * _transmitted(_EYE, abs(z)) ** 0.8 * (np.interp(z, (0, 0.02, 0.3, 1), (0, 2.4, 1.45, 1.0)) + moonlight)
    )
    mean = sky[SKY_MAP[0] // 4 :].mean(axis=(0, 1))
    ambient = 0.72 * mean + 0.36 * mean.mean() + 0.14 * moonlight
    clouds = _SUN * _transmitted(5.0, max(z, z * 0.12)) ** 0.8 * np.interp(z, (-0.13, 0), (0, 1)) ** 2 + 0.3 * moonlight
    colours = (tuple(colour.tolist()) for colour in (light, ambient, clouds))
    return Daylight((x, 0.0, z) if z >= 0 else (-x, 0.0, -z), *colours), sky.astype(np.float32)


def _transmitted(height: Floats | float, sine: Floats | float) -> Floats:
    """The share of light that gets from space to this height, from this elevation."""
    air, dust = (
        _column(np.asarray(height), np.asarray(sine), scale)[..., None] for scale in (_RAYLEIGH_HEIGHT, _MIE_HEIGHT)
    )
    share: Floats = np.exp(-air * (_RAYLEIGH + _OZONE) - dust * _MIE * 1.1)
    return share


def _column(height: Floats, sine: Floats, scale: float) -> Floats:
    """Kilometres of sea-level air along a ray: Schüler's approximation of Chapman's function (2012)."""
    grazing = math.sqrt(math.pi / 2 * _EARTH / scale)
    upward = grazing / ((grazing - 1) * np.abs(sine) + 1) * np.exp(-height / scale)
    lowest = (_EARTH + height) * np.sqrt(1 - sine * sine) - _EARTH
    column: Floats = scale * np.where(sine >= 0, upward, 2 * grazing * np.exp(np.minimum(-lowest / scale, 12)) - upward)
    return column


def _scattered(sun_x: float, sun_z: float) -> Floats:
    up = np.linspace(0, 1, SKY_MAP[0], dtype=np.float32)[:, None, None] ** 2
    east = np.linspace(-1, 1, SKY_MAP[1], dtype=np.float32)[:, None] * np.sqrt(1 - up * up)
    toward = east * sun_x + up * sun_z
    far = np.sqrt((_EARTH * up) ** 2 + 2 * _EARTH * _TOP) - _EARTH * up
    edges = far * np.linspace(0, 1, _STEPS + 1, dtype=np.float32) ** 2.5
    along, lengths = (edges[..., 1:] + edges[..., :-1]) / 2, np.diff(edges)
    heights = _EYE + along * up + along * along / (2 * _EARTH)
    air, dust = ((lengths * np.exp(-heights / scale))[..., None] for scale in (_RAYLEIGH_HEIGHT, _MIE_HEIGHT))
    depths = air * (_RAYLEIGH + _OZONE) + dust * _MIE * 1.1
    seen = np.exp(depths - np.cumsum(depths, axis=2)) * -np.expm1(-depths) / depths
    sunlit = _transmitted(heights, (sun_z + along * toward / _EARTH).clip(-1, 1))
    rayleigh = 3 / (16 * math.pi) * (1 + toward**2)
    mie = (1 - _MIE_FORWARD**2) / (4 * math.pi) / (1 + _MIE_FORWARD**2 - 2 * _MIE_FORWARD * toward) ** 1.5
    once = sunlit * (air * _RAYLEIGH * rayleigh[..., None] + dust * _MIE * 0.45 * mie[..., None])
    # Light that was scattered before comes from the whole sky, which is lit high up, and blue.
    again = (
        0.05
        * np.array([0.42, 0.72, 1.3], np.float32)
        * _transmitted(20.0, sun_z) ** 0.5
        * (0.08 + max(sun_z, 0) ** 0.6)
    )
    colour: Floats = _SKY * (seen * (once + again * (air * _RAYLEIGH + dust * _MIE))).sum(axis=2)
    return colour
