"""Mesh houses of boards and roof tiles, their furniture, vehicles and railings. Each stands on the origin."""

import numpy as np

from tests.support.archives import WHITE
from tests.support.dense_archive import Face, Look
from tests.support.dense_shapes import UP, boxes, joined, moved, rectangles, tube, two_sided

GLASS = Look(WHITE, tint=(150, 190, 210, 110))
RAILING_LENGTH = 8  # metres
_DARK_GLASS = Look(WHITE, tint=(44, 60, 76, 255))
_RUBBER = Look(WHITE, tint=(30, 30, 32, 255))
_PAINTED = Look(WHITE, tint=(236, 234, 226, 255))
_STONE = Look(WHITE, tint=(128, 124, 116, 255))
_PITCH = np.radians(38)
_EAVES = 0.6  # metres by which a roof overhangs


def house(size, walls, roof, detail):
    """Return the faces of a house whose rooms cannot be seen into. `size` is that of its walls, with the ridge along X.

    No large face holds it up: its walls are single boards, and its roof single tiles.
    """
    length, width, _ = size
    plinth = boxes(-UP, (length + 0.3, width + 0.3, 2.4))
    frames, panes = _windows(size)
    return [
        Face(_boards(size, board_height=0.2 / np.sqrt(detail)), walls),
        Face(_roof_tiles(size, tile_side=0.55 / np.sqrt(detail)), roof),
        Face(plinth, _STONE),
        Face(frames, _PAINTED),
        Face(panes, _DARK_GLASS),
    ]


def _boards(size, board_height):
    length, width, height = size
    ridge = height + width / 2 * np.tan(_PITCH)
    boards = []
    for z in np.arange(board_height / 2, ridge, board_height):
        gable_width = width * min((ridge - z) / (ridge - height), 1)
        ends = [(sign * length / 2, 0, z) for sign in (1, -1)]
        boards.append(boxes(ends, (0.08, gable_width, board_height * 1.05)))
        if z < height:
            thirds = [(x * length / 3, sign * width / 2, z) for x in (-1, 0, 1) for sign in (1, -1)]
            boards.append(boxes(thirds, (length / 3, 0.08, board_height * 1.05)))
    return joined(boards)


def _roof_tiles(size, tile_side):
    length, width, height = size
    ridge = UP * (height + width / 2 * np.tan(_PITCH) + 0.15)
    xs = np.arange(-length / 2 - _EAVES, length / 2 + _EAVES + tile_side / 2, tile_side)
    distances = np.arange(tile_side / 2, width / 2 / np.cos(_PITCH) + _EAVES, tile_side)
    slopes = []
    for sign in (1, -1):
        downhill = np.array([0, sign * np.cos(_PITCH), -np.sin(_PITCH)])
        across = np.array([sign, 0, 0])
        centres = ridge + xs[:, None, None] * across + distances[:, None] * downhill
        along_tile = downhill + 0.12 * UP  # Each tile rests on the one below it.
        axes = [across, along_tile, np.cross(across, along_tile)]
        slopes.append(boxes(centres.reshape(-1, 3), (tile_side, tile_side * 1.3, 0.04), axes))
    return joined(slopes)


def _windows(size):
    length, width, height = size
    xs = np.linspace(-length / 2, length / 2, 9)[1::2]
    centres = [(x, sign * width / 2, z) for x in xs for sign in (1, -1) for z in np.arange(1.7, height - 0.8, 2.7)]
    return boxes(centres, (1.3, 0.16, 1.5)), boxes(centres, (1.05, 0.2, 1.25))


def greenhouse():
    """Return the faces of a frame with clear glass, 6 by 4 m."""
    posts = boxes([(x, y, 1.0) for x in np.linspace(-3, 3, 7) for y in (-2, 2)], (0.1, 0.1, 3.2))
    beams = boxes([(x, 0, 2.6) for x in np.linspace(-3, 3, 7)], (0.1, 4, 0.1))
    return [Face(joined([posts, beams]), _PAINTED), Face(boxes(UP, (6, 4, 3.2)), GLASS)]


def furniture(rng, looks, detail):
    """Return the faces of a table on turned legs, with a vase. It is under 1.2 m across, and has up to two looks."""
    rings = max(round(12 * np.sqrt(detail)), 3)
    sides = max(round(12 * np.sqrt(detail)), 3)
    height = rng.uniform(0.4, 0.9)
    leg = tube(np.linspace(0 * UP, height * UP, rings), rng.uniform(0.02, 0.05, rings), sides)
    legs = [moved(leg, (x, y, 0)) for x in (-0.4, 0.4) for y in (-0.3, 0.3)]
    top = boxes(height * UP, (*rng.uniform(0.9, 1.1, 2), 0.06))
    vase = tube(np.linspace(height * UP, (height + 0.5) * UP, rings), rng.uniform(0.08, 0.16, rings), sides)
    return [Face(joined([*legs, top]), looks[0]), Face(vase, looks[-1])]


def vehicle(rng, paint, detail):
    """Return the faces of a car that points along X, with a finely divided body."""
    rings = max(round(48 * np.sqrt(detail)), 6)
    sides = max(round(40 * np.sqrt(detail)), 6)
    shares = np.linspace(-1, 1, rings)
    body = tube(shares[:, None] * (rng.uniform(2, 2.5), 0, 0), (1 - shares**6) ** 0.5 * 0.9, sides)
    body = moved(body._replace(positions=body.positions * (1, 1, 0.45)), 0.7 * UP)
    tyre = tube([(0, y, 0) for y in (-0.13, -0.12, 0.12, 0.13)], [0, 0.35, 0.35, 0], sides)
    tyres = joined([moved(tyre, (x, y, 0.35)) for x in (-1.35, 1.35) for y in (-0.8, 0.8)])
    roof = boxes((-0.2, 0, 1.55), (2.1, 1.5, 0.06))
    cabin = boxes((-0.2, 0, 1.25), (2, 1.45, 0.55))
    return [Face(joined([body, roof]), paint), Face(tyres, _RUBBER), Face(cabin, GLASS)]


def railing():
    """Return the one face of a length of railing along X, with thin round bars."""
    bar = tube([-0.5 * UP, 1.2 * UP], [0.025, 0.025], sides=6)
    bars = [moved(bar, (x, 0, 0)) for x in np.arange(-RAILING_LENGTH / 2, RAILING_LENGTH / 2, 0.16)]
    rails = rectangles([0.25 * UP, 1.05 * UP], (RAILING_LENGTH / 2, 0, 0), 0.04 * UP)
    return [Face(joined([*bars, two_sided(rails)]), _PAINTED)]
