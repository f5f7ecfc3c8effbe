"""Models as a world keeps them."""

import numpy as np

from farshore.geometry.model import Model
from farshore.world.cells import CELL
from farshore.world.packing import MAX_MODEL_BYTES, pack, unpack


def in_unit_cube(model: Model, low: float, high: float) -> Model:
    """As an impostor is kept. What overhangs the open sea lies outside the cube."""
    return model._replace(
        positions=((model.positions - (0, 0, low)) / (CELL, CELL, high - low or 1) - 0.5).astype("f4")
    )


def in_metres(model: Model, low: float, high: float, cells: int = 1) -> Model:
    """cells: along its side."""
    size = CELL * cells, CELL * cells, high - low
    return model._replace(positions=((model.positions + 0.5) * size + (0, 0, low)).astype("f4"))


def pack_model(model: Model) -> bytes:
    return pack([array.T for array in model])


def unpack_model(content: bytes) -> Model:
    return Model(*(np.ascontiguousarray(array.T) for array in unpack(content, MAX_MODEL_BYTES)))
