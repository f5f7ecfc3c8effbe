"""Crops, hedges and many trees are upright see-through sheets, which a picture from above would not show."""

from collections.abc import Sequence

import numpy as np

from farshore.baking.columns import TINT, UNIT_NORMAL
from farshore.common.arrays import Bytes, Floats, Mask
from farshore.geometry.model import Model
from farshore.geometry.model_editing import run_bounds, run_means
from farshore.scene.texture_stacks import picture_of
from farshore.world.records import Alpha, BakedTexture
from farshore.world.store import Store

_MAX_LEAF_COVER = 0.6  # the mean opacity of a leafy texture; a facade with windows has more
_THUMBNAIL_SIDE = 16  # pixels; enough for a mean
_LEAN = 0.7  # metres across for each metre up. A sheet's two sides then cover what it hides from a view 25° down.
_MAX_LEANING_WIDTH = 4.0  # metres; a tall sheet would otherwise cover far more ground than its plant does
_MAX_UPRIGHT_NORMAL_Z = 64  # of UNIT_NORMAL, which is within 30° of upright
_UPRIGHT_SHADE = 0.35  # of its sRGB colour, since an upright face gets less than half the light of the ground


def leafy_slots(store: Store, textures: Sequence[BakedTexture | None]) -> Mask:
    """Flag the textures that are mostly see-through, as those of leaves are."""
    return np.array([_is_leafy(store, texture) for texture in textures])


def with_leaves_leaning(model: Model, is_leafy_slot: Mask) -> Model:
    """Lean each face with a leafy texture back about its middle, and keep it as dark as it was when upright."""
    is_leafy = is_leafy_slot[model.run_texture]
    return model._replace(positions=_leaning_positions(model, is_leafy), run_colour=_shaded_colours(model, is_leafy))


def _is_leafy(store: Store, texture: BakedTexture | None) -> bool:
    if texture is None or texture.alpha not in (Alpha.CUTOUT, Alpha.BLENDED):
        return False
    opacity = picture_of(store, texture, _THUMBNAIL_SIDE)[..., 3]
    return bool(opacity.mean() < 255 * _MAX_LEAF_COVER)


def _leaning_positions(model: Model, is_leafy: Mask) -> Floats:
    heights = model.positions[:, 2]
    bottoms, tops = run_bounds(heights, model)
    run_leans = np.minimum(_LEAN, _MAX_LEANING_WIDTH / (tops - bottoms + 1e-6)) * is_leafy
    middles = np.repeat((bottoms + tops) / 2, model.run_vertices)
    metres_back = (heights - middles) * np.repeat(run_leans, model.run_vertices)
    positions = model.positions.copy()
    positions[:, :2] -= model.normals[:, :2] / UNIT_NORMAL * metres_back[:, None]
    return positions


def _shaded_colours(model: Model, is_leafy: Mask) -> Bytes:
    upright_shares = run_means(np.abs(model.normals[:, 2]) < _MAX_UPRIGHT_NORMAL_Z, model)
    brightness = 1 - _UPRIGHT_SHADE * upright_shares * is_leafy
    colours = model.run_colour.copy()
    colours[:, TINT] = colours[:, TINT] * brightness[:, None]
    return colours
