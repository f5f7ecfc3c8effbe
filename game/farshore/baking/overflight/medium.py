"""A cell's `medium`: its structures as a model, and what lies flat in the picture on its ground.

The mesh of that ground is the cell's bare one, which another job makes.
"""

from farshore.baking.overflight.atlas import MAX_ATLAS_SIDE
from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.exterior import Exterior
from farshore.baking.overflight.photographs import PICTURE_SIDE, open_camera, picture_from_above
from farshore.baking.overflight.results import BakedImpostor, ground_texture, store_impostor
from farshore.baking.overflight.structures import StructureBudget, make_structures
from farshore.baking.overflight.visibility import largest_triangles
from farshore.world.packing import pack_picture

MAX_TRIANGLES = 10_000  # A ring has more cells at this level than at `high`, and each looks half as large.
_BUDGET = StructureBudget(MAX_TRIANGLES, atlas_side=MAX_ATLAS_SIDE // 2, shrink=2)


def make_medium(cell: BuiltCell, exterior: Exterior) -> BakedImpostor:
    """Make and store the structures of a cell's `medium`. Its first texture is the picture on its ground."""
    structures = make_structures(cell, exterior, exterior.is_seen & ~exterior.is_flat, _BUDGET)
    flat_faces = largest_triangles(cell, exterior.is_seen & exterior.is_flat)
    with open_camera(cell, flat_faces.model) as camera:
        picture = cell.store.put(pack_picture(picture_from_above(camera)))
    _, *atlas = structures.textures
    textures = ground_texture(picture, PICTURE_SIDE), *atlas
    return store_impostor(cell.store, structures.model, textures, structures.emissive)
