"""Crops, hedges and many trees are upright see-through sheets, which a picture from above would not show."""

from collections.abc import Sequence

import numpy as np

from farshore.common.arrays import Mask
from farshore.geometry.model import Model
from farshore.geometry.model_editing import run_bounds, run_means
from farshore.scene.batches import picture_of
from farshore.world.records import Alpha, BakedTexture
from farshore.world.store import Store

_MOST_COVER = 0.6  # of a texture; a wall with windows has more
_LEAN = 0.7  # for each side of a sheet; both together cover what it hides from a flier who looks down at 25°
_WIDEST = 4.0  # metres
_SHADE = 0.35  # of its sRGB colour: an upright face gets less than half the light of the ground


def leafy_slots(store: Store, textures: Sequence[BakedTexture | None]) -> Mask:
    def is_leafy(texture: BakedTexture | None) -> bool:
        if not texture or texture.alpha not in (Alpha.CUTOUT, Alpha.BLENDED):
            return False
        return bool(picture_of(store, texture, 16)[..., 3].mean() < 255 * _MOST_COVER)

    return np.array(list(map(is_leafy, textures)))


def laid_down(model: Model, leafy: Mask) -> Model:
    """Each face in a leafy slot, leaning back about its middle, and as dark as it was when upright."""
    lows, highs = run_bounds(model.positions[:, 2], model)
    leans = np.minimum(_LEAN, _WIDEST / (highs - lows + 1e-6)) * leafy[model.run_texture]
    middles, leans = np.repeat([(lows + highs) / 2, leans], model.run_vertices, axis=1)
    positions = model.positions.copy()
    positions[:, :2] -= model.normals[:, :2] / 127 * ((positions[:, 2] - middles) * leans)[:, None]
    upright = run_means(np.abs(model.normals[:, 2]) < 64, model)
    material = model.run_colour.copy()
    material[:, :3] = material[:, :3] * (1 - _SHADE * upright * leafy[model.run_texture])[:, None]
    return model._replace(positions=positions, run_colour=material)
