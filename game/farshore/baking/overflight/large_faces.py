"""The faces that a larger tile keeps whole, such as a bridge's deck and cables, and the facades of towers."""

import numpy as np

from farshore.baking.cards.palette import Palette
from farshore.baking.columns import TINT
from farshore.baking.overflight.whole_faces import WholeFaces
from farshore.common.arrays import Floats, Ints
from farshore.geometry.model import Model
from farshore.geometry.model_editing import only_runs, random_triangles, run_areas
from farshore.world.records import Alpha

_SAMPLES_A_FACE = 24
_MAX_DEVIATION = 28  # of 255; a face whose colours vary more, such as a facade, needs a texture to show them
_TEXTURED_AREA_FACTOR = 4  # A smaller face shows too little of its texture to earn a place in the atlas.
_TINT_STEP = 4  # of 255; faces of nearly one colour then share a chart


def choose_large_faces(
    model: Model, alphas: Ints, palette: Palette, min_area: float, budget: int, white_slot: int
) -> WholeFaces:
    """Keep the largest solid faces of a model that is textured by atlases, with at most `budget` triangles in all.

    A face of one colour is tinted with that, and takes the white texture. It has at least `min_area` square metres.
    Any other keeps its texture, and must be larger.
    """
    areas = run_areas(model)
    candidates = np.flatnonzero(np.isin(alphas, (Alpha.OPAQUE, Alpha.SHINING)) & (areas >= min_area))
    colours = _sample_colours(model, candidates, palette)
    is_plain = (alphas[candidates] == Alpha.OPAQUE) & (colours.std(axis=1).max(axis=1, initial=0) <= _MAX_DEVIATION)
    order = np.argsort(-areas[candidates] / model.run_triangles[candidates], kind="stable")
    order = order[(is_plain | (areas[candidates] >= min_area * _TEXTURED_AREA_FACTOR))[order]]
    order = order[np.cumsum(model.run_triangles[candidates[order]]) <= budget]

    kept = only_runs(model, candidates[order])
    is_tinted = is_plain[order]
    tints = (np.rint(colours[order].mean(axis=1) / _TINT_STEP) * _TINT_STEP).clip(0, 255)
    kept.run_colour[is_tinted, TINT] = tints[is_tinted]
    kept.run_texture[is_tinted] = white_slot
    kept.uvs[np.repeat(is_tinted, kept.run_vertices)] = 0
    is_kept = np.zeros(len(areas), bool)
    is_kept[candidates[order]] = True
    return WholeFaces(kept, is_kept)


def _sample_colours(model: Model, runs: Ints, palette: Palette) -> Floats:
    """Return the (runs, _SAMPLES_A_FACE, 3) RGB at seeded points on these runs."""
    random = np.random.default_rng(0)
    owners = np.repeat(runs, _SAMPLES_A_FACE)
    corners = random_triangles(model, owners, random)
    us, vs = np.einsum("nc,ncx->xn", random.dirichlet((1, 1, 1), len(owners)), model.uvs[corners])
    texels = palette.look_up(model.run_texture[owners], us, vs, np.zeros(len(owners)))
    return texels[:, :3].reshape(len(runs), _SAMPLES_A_FACE, 3).astype(np.float32)
