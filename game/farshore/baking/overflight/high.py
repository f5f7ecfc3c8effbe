"""A cell's `high`: its ground and all that shows from outside, as one model with one atlas."""

from farshore.baking.overflight.atlas import MAX_ATLAS_SIDE
from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.results import BakedImpostor, store_impostor
from farshore.baking.overflight.texturing import texture_with_atlas
from farshore.baking.overflight.visibility import Visibility
from farshore.geometry.model_editing import join_models
from farshore.terrain.cell_models import GROUND_TRIANGLES, ground_model


def make_high(cell: BuiltCell, visibility: Visibility) -> BakedImpostor:
    """Make and store a cell's `high`."""
    structures = texture_with_atlas(cell.store, visibility.exterior.model, cell.textures, max_side=MAX_ATLAS_SIDE)
    model = join_models([ground_model(cell.ground, GROUND_TRIANGLES), structures.model])
    return store_impostor(cell.store, model, structures.textures, structures.emissive)
