from farshore.geometry.prim_builders import CYLINDER, plain, standing_prim, tapered
from farshore.geometry.prims import Light, Prim

LAMP_HEIGHT = 32.0  # metres

_WHITE, _RED, _IRON, _STONE = plain((238, 234, 226)), plain((186, 48, 40)), plain((52, 56, 60)), plain((140, 136, 128))
_GLOW = Light((1.0, 0.85, 0.6), 20.0)


def lighthouse() -> list[Prim]:
    """Standing on the origin, with a footing deep enough for a slope."""
    prims = [standing_prim((0, 0, -6), (12, 12, 8), _STONE, shape=tapered(CYLINDER, 0.88), light=_GLOW)]
    width = 8.4
    for band in range(5):
        foot, material = (0, 0, 2 + band * 5.5), _RED if band % 2 else _WHITE
        prims.append(standing_prim(foot, (width, width, 5.5), material, shape=tapered(CYLINDER, 0.9)))
        width *= 0.9
    return [
        *prims,
        standing_prim((0, 0, 29.5), (7, 7, 0.5), _IRON, shape=CYLINDER),
        standing_prim((0, 0, 30), (6.8, 6.8, 0.9), _RED, shape=CYLINDER._replace(profile_hollow=47500)),
        standing_prim((0, 0, 30), (3.6, 3.6, 3.6), plain((255, 238, 180), shines=True), shape=CYLINDER, light=_GLOW),
        standing_prim((0, 0, 33.6), (4.8, 4.8, 2.4), _RED, shape=tapered(CYLINDER, 0.0)),
        standing_prim((0, -4.1, 2), (1.4, 0.4, 2.4), _IRON),
    ]
