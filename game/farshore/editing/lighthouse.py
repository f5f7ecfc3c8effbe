"""The built-in lighthouse. Lengths are in metres, and heights count from the ground at its middle."""

from msgspec.structs import replace

from farshore.geometry.prim_builders import CYLINDER, plain, standing_prim, tapered
from farshore.geometry.prims import Light, Prim

LAMP_HEIGHT = 32.0

_WHITE = plain((238, 234, 226))
_RED = plain((186, 48, 40))
_IRON = plain((52, 56, 60))
_STONE = plain((140, 136, 128))
_LIT_GLASS = plain((255, 238, 180), shines=True)
_WARM_LIGHT = Light((1.0, 0.85, 0.6), radius=20.0)

_TOWER_FOOT = 2
_TOWER_WIDTH = 8.4  # at its foot
_STRIPES = 5
_STRIPE_HEIGHT = 5.5
_STRIPE_TAPER = 0.9  # the width of a stripe's top, as a share of its foot's
_THIN_RING = replace(CYLINDER, profile_hollow=47500)  # 95% hollow, the most that a grid allows


def lighthouse() -> list[Prim]:
    """Return the prims of a lighthouse that stands on the origin, with a footing deep enough for a slope."""
    footing = standing_prim((0, 0, -6), (12, 12, 8), _STONE, shape=tapered(CYLINDER, 0.88), light=_WARM_LIGHT)
    gallery = standing_prim((0, 0, 29.5), (7, 7, 0.5), _IRON, shape=CYLINDER)
    parapet = standing_prim((0, 0, 30), (6.8, 6.8, 0.9), _RED, shape=_THIN_RING)
    lantern = standing_prim((0, 0, 30), (3.6, 3.6, 3.6), _LIT_GLASS, shape=CYLINDER, light=_WARM_LIGHT)
    roof = standing_prim((0, 0, 33.6), (4.8, 4.8, 2.4), _RED, shape=tapered(CYLINDER, 0.0))
    door = standing_prim((0, -4.1, _TOWER_FOOT), (1.4, 0.4, 2.4), _IRON)
    return [footing, *_striped_tower(), gallery, parapet, lantern, roof, door]


def _striped_tower() -> list[Prim]:
    stripes = []
    width = _TOWER_WIDTH
    for number in range(_STRIPES):
        foot = (0, 0, _TOWER_FOOT + number * _STRIPE_HEIGHT)
        size = (width, width, _STRIPE_HEIGHT)
        material = _RED if number % 2 else _WHITE
        stripes.append(standing_prim(foot, size, material, shape=tapered(CYLINDER, _STRIPE_TAPER)))
        width *= _STRIPE_TAPER
    return stripes
