"""Crops and flower beds are low, upright sheets with holes, which a picture from above would not show."""

import numpy as np

from farshore.baking.columns import TINT, UNIT_NORMAL
from farshore.common.arrays import Ints
from farshore.geometry.model import Model
from farshore.geometry.model_editing import run_bounds, run_means
from farshore.world.records import Alpha

_MAX_HEIGHT = 3.0  # metres; what is taller is kept by the cards of larger tiles
_LEAN = 1.8  # metres across for each metre up. A sheet's two sides then cover what it hides from a view 10° down.
_MAX_UPRIGHT_NORMAL_Z = 64  # of UNIT_NORMAL, which is within 30° of upright
_UPRIGHT_SHADE = 0.35  # of its sRGB colour, since an upright face gets less than half the light of the ground


def with_crops_leaning(model: Model, run_alphas: Ints) -> Model:
    """Lean each low face that has holes back about its middle, and keep it as dark as it was when upright."""
    heights = model.positions[:, 2]
    bottoms, tops = run_bounds(heights, model)
    is_crop = np.isin(run_alphas, (Alpha.CUTOUT, Alpha.BLENDED)) & (tops - bottoms < _MAX_HEIGHT)

    middles = np.repeat((bottoms + tops) / 2, model.run_vertices)
    metres_back = (heights - middles) * np.repeat(_LEAN * is_crop, model.run_vertices)
    positions = model.positions.copy()
    positions[:, :2] -= model.normals[:, :2] / UNIT_NORMAL * metres_back[:, None]

    upright_shares = run_means(np.abs(model.normals[:, 2]) < _MAX_UPRIGHT_NORMAL_Z, model)
    brightness = 1 - _UPRIGHT_SHADE * upright_shares * is_crop
    colours = model.run_colour.copy()
    colours[:, TINT] = colours[:, TINT] * brightness[:, None]
    return model._replace(positions=positions, run_colour=colours)
