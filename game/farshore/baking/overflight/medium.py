"""A cell's `medium`: its largest structures as a model, and the rest in the picture on its ground.

The mesh of that ground is the cell's bare one, which another job makes.
"""

import numpy as np

from farshore.baking.columns import SHINE
from farshore.baking.overflight.atlas import MAX_ATLAS_SIDE
from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.grid_points import MIN_RAISED_HEIGHT, nearest_points
from farshore.baking.overflight.photographs import PICTURE_SIDE, leafy_picture_from_above
from farshore.baking.overflight.results import BakedImpostor, ground_texture, store_impostor
from farshore.baking.overflight.texturing import texture_with_atlas
from farshore.baking.overflight.visibility import Visibility
from farshore.common.arrays import Mask
from farshore.geometry.model_editing import only_runs, run_bounds, run_means
from farshore.geometry.reduction import KeptFaces
from farshore.scene.batches import run_alphas
from farshore.world.packing import pack_picture
from farshore.world.records import Alpha, BakedTexture

MAX_TRIANGLES = 6_000  # A ring has more cells at this level than at `high`, and each looks half as large.
_MAX_ATLAS_SIDE = MAX_ATLAS_SIDE // 2


def make_medium(cell: BuiltCell, visibility: Visibility) -> BakedImpostor:
    """Make and store the structures of a cell's `medium`. Its first texture is the picture on its ground."""
    largest = cell.reducer.reduced(visibility.pixels * ~_faces_on_the_ground(cell), MAX_TRIANGLES)
    _, *object_textures = cell.textures
    textures = _picture_of_the_rest(cell, visibility, largest), *object_textures
    structures = texture_with_atlas(cell.store, largest.model, textures, _MAX_ATLAS_SIDE)
    return store_impostor(cell.store, structures.model, structures.textures, structures.emissive)


def _faces_on_the_ground(cell: BuiltCell) -> Mask:
    """Flag the faces that the picture on the ground can stand for. It cannot shine, nor show above the water."""
    model, run_faces = cell.photographed
    heights = model.positions[:, 2]
    ground = cell.ground.points[nearest_points(model.positions)]
    is_over_water = (ground < cell.water) & (cell.water < heights)
    gaps = np.where(is_over_water, np.inf, heights - ground)

    _, widest_gaps = run_bounds(gaps, model)
    bottoms, tops = run_bounds(heights, model)
    # A level floor may bridge a dip in the ground, so its mean gap will do.
    clearances = np.minimum(widest_gaps, run_means(gaps, model) + tops - bottoms)
    shines = (model.run_colour[:, SHINE] > 0) | (run_alphas(model, cell.textures) == Alpha.SHINING)
    lies_flat = (clearances < MIN_RAISED_HEIGHT) & ~shines
    return np.bincount(run_faces, lies_flat, cell.reducer.face_count) > 0


def _picture_of_the_rest(cell: BuiltCell, visibility: Visibility, kept: KeptFaces) -> BakedTexture:
    """Store a picture of the ground, with every face that showed from outside and is not among those kept."""
    model, run_faces = cell.photographed
    is_left_over = (visibility.pixels[run_faces] > 0) & ~np.isin(run_faces, kept.faces)
    picture = leafy_picture_from_above(cell, only_runs(model, np.flatnonzero(is_left_over)))
    return ground_texture(cell.store.put(pack_picture(picture)), PICTURE_SIDE)
