"""How the air dims and scatters sunlight. Lengths are in kilometres, and colours are linear red, green and blue.

The constants follow Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering Technique" (2020). Air
scatters blue light in all directions (Rayleigh), and dust scatters all colours forward (Mie).
"""

import math

import numpy as np

from farshore.common.arrays import Floats

# A sky map's rows go by the square root of a direction's z, and its columns by its x, as light.glsl reads them.
SKY_ROWS = 24
SKY_COLUMNS = 48

EYE_HEIGHT = 0.3
_EARTH_RADIUS = 6360.0
_TOP_OF_AIR = 60.0

# Each coefficient is the share of light that one kilometre takes at sea level. Density falls by e in a scale height.
_AIR_SCATTERING = np.array([5.8, 13.6, 33.1], np.float32) / 1000
_AIR_SCALE_HEIGHT = 8.0
_OZONE_ABSORPTION = np.array([0.65, 1.88, 0.085], np.float32) / 1000 * 1.8  # more, as it is taken to thin like air
_DUST_SCATTERING = 0.005
_DUST_SCALE_HEIGHT = 1.2
_DUST_EXTINCTION_RATIO = 1.1  # dust also absorbs a tenth of what it scatters
_DUST_ASYMMETRY = 0.74  # the g of Henyey and Greenstein's phase function
_HALO_STRENGTH = 0.45  # the share of the dust's glow around the sun that is shown

_RAY_SEGMENTS = 14
_SEGMENT_GROWTH = 2.5  # the power by which segments lengthen, so that most lie in the dense air near the eye
_MAX_EXPONENT = 12  # a ray that passes through the earth is dark long before exp overflows

# Light that was scattered before is taken to come evenly from the whole sky, which is blue and lit high up.
_SKYLIGHT = 0.05 * np.array([0.42, 0.72, 1.3], np.float32)
_SKYLIGHT_HEIGHT = 20.0


def transmitted(height: Floats | float, sine: Floats | float) -> Floats:
    """Return the (..., 3) share of light that gets from space down to a height, from an elevation with this sine."""
    heights = np.asarray(height)
    sines = np.asarray(sine)
    air = _sea_level_path(heights, sines, _AIR_SCALE_HEIGHT)[..., None]
    dust = _sea_level_path(heights, sines, _DUST_SCALE_HEIGHT)[..., None]
    share: Floats = np.exp(-_optical_depth(air, dust))
    return share


def scattered(sun_x: float, sun_z: float) -> Floats:
    """Return the (SKY_ROWS, SKY_COLUMNS, 3) light of the sky, for a sun of strength 1 in the direction (x, 0, z)."""
    # Arrays are [row, column, segment of the ray, colour], with a length of 1 where they do not vary.
    up = np.linspace(0, 1, SKY_ROWS, dtype=np.float32)[:, None, None] ** 2
    east = np.linspace(-1, 1, SKY_COLUMNS, dtype=np.float32)[:, None] * np.sqrt(1 - up * up)
    toward_sun = east * sun_x + up * sun_z  # the cosine of the angle between the ray and the sun

    distances, lengths = _ray_segments(up)
    heights = EYE_HEIGHT + distances * up + distances * distances / (2 * _EARTH_RADIUS)
    air = (lengths * np.exp(-heights / _AIR_SCALE_HEIGHT))[..., None]
    dust = (lengths * np.exp(-heights / _DUST_SCALE_HEIGHT))[..., None]

    # The earth curves, so the sun stands higher over a segment that lies toward it.
    sun_sines = (sun_z + distances * toward_sun / _EARTH_RADIUS).clip(-1, 1)
    by_air = air * _AIR_SCATTERING * _rayleigh_phase(toward_sun)[..., None]
    by_dust = dust * _DUST_SCATTERING * _HALO_STRENGTH * _mie_phase(toward_sun)[..., None]
    scattered_once = transmitted(heights, sun_sines) * (by_air + by_dust)
    scattered_again = _skylight(sun_z) * (air * _AIR_SCATTERING + dust * _DUST_SCATTERING)

    # A segment's light is dimmed by the segments before it, and by its own mean depth.
    depths = _optical_depth(air, dust)
    reaches_eye = np.exp(depths - np.cumsum(depths, axis=2)) * -np.expm1(-depths) / depths
    colour: Floats = (reaches_eye * (scattered_once + scattered_again)).sum(axis=2)
    return colour


def _ray_segments(up: Floats) -> tuple[Floats, Floats]:
    """Divide the rays with these sines, from the eye to space. Return each segment's middle distance and length."""
    to_space = np.sqrt((_EARTH_RADIUS * up) ** 2 + 2 * _EARTH_RADIUS * _TOP_OF_AIR) - _EARTH_RADIUS * up
    ends = to_space * np.linspace(0, 1, _RAY_SEGMENTS + 1, dtype=np.float32) ** _SEGMENT_GROWTH
    return (ends[..., 1:] + ends[..., :-1]) / 2, np.diff(ends)


def _optical_depth(air: Floats, dust: Floats) -> Floats:
    """Return the (..., 3) optical depth of so many (..., 1) kilometres of sea-level air and dust."""
    return air * (_AIR_SCATTERING + _OZONE_ABSORPTION) + dust * _DUST_SCATTERING * _DUST_EXTINCTION_RATIO


def _sea_level_path(height: Floats, sine: Floats, scale_height: float) -> Floats:
    """Return the kilometres at sea-level density that equal a ray from a height out to space.

    This is Schüler's approximation of Chapman's function (2012).
    """
    grazing = math.sqrt(math.pi / 2 * _EARTH_RADIUS / scale_height)
    upward = grazing / ((grazing - 1) * np.abs(sine) + 1) * np.exp(-height / scale_height)
    # A downward ray is a whole level ray through its lowest point, less the part that lies behind its start.
    lowest = (_EARTH_RADIUS + height) * np.sqrt(1 - sine * sine) - _EARTH_RADIUS
    downward = 2 * grazing * np.exp(np.minimum(-lowest / scale_height, _MAX_EXPONENT)) - upward
    path: Floats = scale_height * np.where(sine >= 0, upward, downward)
    return path


def _rayleigh_phase(cosine: Floats) -> Floats:
    return 3 / (16 * math.pi) * (1 + cosine**2)


def _mie_phase(cosine: Floats) -> Floats:
    g = _DUST_ASYMMETRY
    return (1 - g**2) / (4 * math.pi) / (1 + g**2 - 2 * g * cosine) ** 1.5


def _skylight(sun_z: float) -> Floats:
    """Return the (3,) light that reaches any point from the rest of the sky. The curve was chosen by eye."""
    light: Floats = _SKYLIGHT * transmitted(_SKYLIGHT_HEIGHT, sun_z) ** 0.5 * (0.08 + max(sun_z, 0) ** 0.6)
    return light
