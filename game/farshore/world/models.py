"""Models as a world keeps them."""

import numpy as np

from farshore.geometry.model import Model
from farshore.world.cells import CELL
from farshore.world.packing import MAX_MODEL_BYTES, decoding, pack_named, unpack_named

# Format 1 stored a model's arrays without their names, in this order.
_FORMAT_1_ARRAYS = (
    "positions",
    "normals",
    "uvs",
    "triangles",
    "run_vertices",
    "run_triangles",
    "run_prim",
    "run_face",
    "run_grades",
    "run_texture",
    "run_colour",
    "spheres",
    "repeats",
    "lights",
)


def in_unit_cube(model: Model, low: float, high: float) -> Model:
    """Scale one cell's model, from `low` to `high` metres, into -0.5..0.5, as an impostor is kept.

    What overhangs the open sea lies outside the cube.
    """
    size = CELL, CELL, high - low or 1
    positions = (model.positions - (0, 0, low)) / size - 0.5
    return model._replace(positions=positions.astype(np.float32))


def in_metres(model: Model, low: float, high: float, cells: int = 1) -> Model:
    """Scale a unit model to a square of so many `cells` a side, from `low` to `high` metres."""
    size = CELL * cells, CELL * cells, high - low
    positions = (model.positions + 0.5) * size + (0, 0, low)
    return model._replace(positions=positions.astype(np.float32))


def pack_model(model: Model) -> bytes:
    """Return a model as an asset. Its arrays are transposed, since values of one column compress best together."""
    return pack_named({name: array.T for name, array in model._asdict().items()})


def unpack_model(content: bytes) -> Model:
    """Return the model that an asset of any format holds."""
    arrays = unpack_named(content, _FORMAT_1_ARRAYS, MAX_MODEL_BYTES)
    with decoding():
        return Model(**{name: np.ascontiguousarray(array.T) for name, array in arrays.items()})
