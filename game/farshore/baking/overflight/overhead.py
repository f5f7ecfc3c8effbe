"""A built-up cell as a height field and pictures, for its `tile`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.baking.overflight.frames import wall_areas
from farshore.baking.overflight.viewpoints import FOV
from farshore.common.arrays import Bytes, Floats, Mask
from farshore.geometry.model import Model
from farshore.geometry.pose import Pose
from farshore.scene.model_camera import Attribute, ModelCamera
from farshore.terrain.filters import gaussian, highest_around, smoothed
from farshore.terrain.pyramid import NO_FACADES
from farshore.terrain.relief import coded_depth
from farshore.world.cells import CELL

FINE = 4  # photograph's pixels a metre
_SIDE = 512  # pixels of a photograph of walls
_WALLED = 0.13  # square metres of wall, on a square metre, for each metre of height
_WIDEST_DECK = 24  # metres from its edge to its middle
LOW = 1.5  # metres; anything lower is only in the picture
_TALL = 12.0  # metres; anything taller is in the shape, however thin


class Overhead(NamedTuple):
    colour: Bytes  # (2 * CELL, 2 * CELL, 3)
    points: Floats  # (CELL + 1, CELL + 1) metres
    roofs: Bytes  # (CELL, CELL, 4): normal x and y and depth of water as in a relief map; the share that is built on
    facades: Bytes  # (CELL, CELL, 12)
    raised: Mask  # like points: where something built is in their shape


def survey_overhead(
    camera: ModelCamera,
    colour: Bytes,
    span: tuple[float, float],
    ground: Floats,
    water: float,
    sides: Sequence[Pose],
    shines: bool,
    model: Model,
) -> Overhead:
    """camera: of a model whose run 0 is the ground. sides: where to look at the walls from."""
    camera.hover(CELL, CELL * FINE)
    built = camera.photograph(Attribute.RUN).view("<u4")[..., 0] & 0xFFFFFF > 0
    high, north, east, low = camera.photograph(Attribute.SHAPE).astype(np.float32).transpose(2, 0, 1)
    heights = span[0] + (high * 256 + low - 1) / 65534 * (span[1] - span[0])
    share = _mean(built, FINE)
    # Only as much as is built on counts, so that a pier's edge is no deeper than the sea beside it.
    roofs = [_mean(values * built, FINE) / (share + 1e-6) for values in (east, north, coded_depth(water - heights))]
    facades = np.tile(np.array(NO_FACADES, np.float32), (CELL, CELL, 1))
    if shines:
        facades[..., :3] = _mean(camera.photograph(Attribute.EMISSION)[..., 2::-1], FINE)
    points = _shape(np.where(built, heights, -np.inf), ground, water)
    rise = points - np.maximum(ground, water)
    lower, lowest = wall_areas(model, [highest_around(points - depth * rise) for depth in (0.45, 0.8)])
    airy = _airy(rise, np.minimum(lower, 3 * (lower - lowest)))  # a hut does not hold up what floats far above it
    points = np.where(airy, ground, points)
    share *= ~(airy[1:, 1:] | airy[:-1, :-1])
    _add_walls(facades, camera, sides, shines)
    return Overhead(
        colour, points, _bytes(np.dstack([*roofs, share * 255])), _bytes(facades), (points != ground) & ~airy
    )


def picture_from_above(camera: ModelCamera) -> Bytes:
    """(2 * CELL, 2 * CELL, 3)."""
    camera.hover(CELL, CELL * FINE)
    return _bytes(_mean(camera.photograph(Attribute.COLOUR)[..., 2::-1], FINE // 2))


def _bytes(values: Floats) -> Bytes:
    return (values + 0.5).clip(0, 255).astype(np.uint8)


def _mean(values: np.ndarray, factor: int) -> Floats:
    rows, cols = (size // factor for size in values.shape[:2])
    across = (
        values.reshape(rows, factor, -1).sum(axis=1, dtype=np.float32).reshape(rows, cols, factor, *values.shape[2:])
    )
    means: Floats = np.add.reduce(list(across.swapaxes(0, 2))).swapaxes(0, 1) / factor**2
    return means


def _shape(tops: Floats, ground: Floats, water: float) -> Floats:
    """The ground, raised to whatever is broad or tall."""
    around = np.pad(tops, FINE // 2, "edge").reshape(CELL + 1, FINE, CELL + 1, FINE).swapaxes(1, 2)
    ranked = np.sort(around.reshape(CELL + 1, CELL + 1, -1), axis=2)
    floor = np.maximum(ground, water)
    most, highest = np.maximum(ranked[..., FINE * FINE // 2], floor), ranked[..., -1]
    broad = highest_around(-highest_around(-most))
    surface = np.where(
        highest > highest_around(broad) + _TALL, highest, np.where(most > broad + _TALL / 3, most, broad)
    )
    points: Floats = np.where(surface > floor + LOW, surface, ground).astype(np.float32)
    return points


def _airy(rise: Floats, low_walls: Floats) -> Mask:
    """What is raised but open underneath, as a bridge is: air gets in from around it wherever there is no wall."""
    walled = highest_around(smoothed(low_walls)) > _WALLED * rise
    air, is_open = (rise <= 0).astype(np.float32), (rise <= 0) | ~walled
    for _ in range(_WIDEST_DECK):
        air = highest_around(air) * is_open
    airy: Mask = (air > 0) & (rise > 0)
    return airy


def _add_walls(facades: Floats, camera: ModelCamera, sides: Sequence[Pose], shines: bool) -> None:
    """Each texel takes the mean of the walls that were seen standing near it."""
    sums = np.zeros((9, CELL * CELL))
    for pose in sides:
        camera.stand(pose, FOV, _SIDE)
        walls = camera.photograph(Attribute.WALL).reshape(-1, 4)
        seen = np.flatnonzero(walls[:, 3])
        east, y, x, north = walls[seen].astype(int).T
        facts = [
            camera.photograph(fact).reshape(-1, 4)[seen, 2::-1].T
            for fact in (Attribute.COLOUR, Attribute.EMISSION)[: 1 + shines]
        ]
        for row, values in enumerate((None, east - 128, north - 128, *np.concatenate(facts))):
            sums[row] += np.bincount(y * CELL + x, values, CELL * CELL)
    spread = sums.reshape(9, CELL, CELL)
    for _ in range(3):
        spread = gaussian(np.pad(spread, ((0, 0), (1, 1), (1, 1)), "edge"))  # type: ignore[assignment]
    share = np.minimum(spread[0] * 4, 1)
    means = (spread[1:] * (share / (spread[0] + 1e-9))).transpose(1, 2, 0)
    facades[..., (3, 11)] += means[..., :2]
    facades[..., 4:7], facades[..., 7], facades[..., 8:11] = means[..., 2:5], share * 255, means[..., 5:]
