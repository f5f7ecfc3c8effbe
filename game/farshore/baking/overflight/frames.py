"""What a height field cannot hold, such as a bridge, its cables or a mast. A `tile` keeps it as a few plain faces."""

from collections.abc import Mapping, Sequence

import numpy as np

from farshore.baking.objects.textures import bake_texture
from farshore.common.arrays import Floats, Ints, Mask, cross, unit
from farshore.common.resources import DATA
from farshore.geometry.model import Model
from farshore.geometry.model_editing import (
    join_models,
    only_runs,
    run_bounds,
    triangle_areas,
    triangle_runs,
    without_unused_prims,
)
from farshore.terrain.filters import highest_around
from farshore.world.cells import CELL
from farshore.world.records import Alpha, BakedTexture
from farshore.world.store import Store

MOST_TRIANGLES = 1_200
_SAMPLES = 400_000
_HIGH_UP = 6.0  # metres; what is lower is well enough shown by the picture on the ground


def wall_areas(model: Model, ceilings: Sequence[Floats]) -> list[Floats]:
    """Each (CELL + 1, CELL + 1): the square metres of steep faces around each point, below its ceiling."""
    a, b, c = model.positions[model.triangles.T]
    areas = triangle_areas(model) * (np.abs(unit(cross(b - a, c - a))[:, 2]) < 0.75)
    counts = np.ceil(areas * min(_SAMPLES / (areas.sum() + 1e-9), 4)).astype(int)
    owner = np.repeat(np.arange(len(areas)), counts)
    shares = np.random.default_rng(0).dirichlet((1, 1, 1), len(owner))
    places = np.einsum("nc,cnx->nx", shares, np.array([a, b, c])[:, owner])
    x, y = np.rint(places[:, :2]).clip(0, CELL).astype(int).T
    weights, point = areas[owner] / counts[owner], y * (CELL + 1) + x
    return [
        np.bincount(point, weights * (places[:, 2] < own[y, x]), own.size).reshape(own.shape).astype(np.float32)
        for own in ceilings
    ]


def faces_in_the_air(model: Model, faces: Ints, raised: Mask, floor: Floats, count: int) -> Mask:
    """For each of `count` faces. faces: of each of the model's runs."""
    lows, highs = run_bounds(model.positions, model)
    x, y = np.rint((lows + highs)[:, :2] / 2).clip(0, CELL).astype(int).T
    covered = highest_around(raised.astype(np.float32))[y, x] > 0
    chosen = np.zeros(count, bool)
    chosen[faces[~covered & (highs[:, 2] > floor[y, x] + _HIGH_UP)]] = True
    return chosen


def untextured(
    store: Store, model: Model, textures: Sequence[BakedTexture | None]
) -> tuple[Model, tuple[BakedTexture, ...]]:
    """Each face in its texture's mean colour, so that tiles can be merged without an atlas. Glass and leaves go."""
    solid = np.array([texture is None or texture.alpha in (Alpha.OPAQUE, Alpha.SHINING) for texture in textures])
    model = only_runs(model, np.flatnonzero(solid[model.run_texture] & (model.run_colour[:, 3] >= 250)))
    means = np.array([texture.mean if texture and texture.mean else (170, 170, 170) for texture in textures])
    material = model.run_colour.copy()
    material[:, :3] = material[:, :3] * means[model.run_texture] // 255
    white = bake_texture((DATA / "models" / "white.png").read_bytes(), store)
    model = model._replace(
        run_colour=material, run_texture=0 * model.run_texture + 1, repeats=np.full(2, CELL, np.float32)
    )
    return without_unused_prims(model), (white,) * (1 + bool(len(material)))


def merged_frames(quarters: Mapping[int, Model]) -> Model:
    """By their places in Tile.children, each as wide as a cell; and so is the result. The largest faces stay."""
    parts = []
    for place, model in quarters.items():
        corner = np.array([place % 2, place // 2, 0]) * CELL
        width = model.repeats[0]  # its true metres, in which its spheres are
        spheres = model.spheres + np.array([*corner * width / CELL, 0, 0])
        parts.append(model._replace(positions=(model.positions + corner) * (0.5, 0.5, 1), spheres=spheres.astype("f4")))
    whole = join_models(parts)._replace(repeats=2 * parts[0].repeats)
    true = whole._replace(positions=whole.positions * (whole.repeats[0] / CELL, whole.repeats[0] / CELL, 1))
    order = np.argsort(-np.bincount(triangle_runs(true), triangle_areas(true)) / true.run_triangles, kind="stable")
    kept = only_runs(whole, order[np.cumsum(whole.run_triangles[order]) <= 2 * MOST_TRIANGLES])
    return without_unused_prims(kept)
