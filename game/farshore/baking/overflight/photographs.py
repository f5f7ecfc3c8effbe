"""The camera that photographs a built-up cell, and the decoding of its pictures.

Every array here has its bottom row first, so that a picture from above has row 0 south.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farshore.baking.overflight.built_cell import BuiltCell
from farshore.common.arrays import Bytes, Floats, Ints
from farshore.geometry.model import Model
from farshore.geometry.model_editing import join_models
from farshore.scene.batches import batch_model
from farshore.scene.model_camera import Attribute, ModelCamera
from farshore.scene.shader_constants import MAX_HEIGHT_CODE
from farshore.world.cells import CELL
from farshore.world.records import Alpha, BakedTexture

PIXELS_PER_METRE = 4  # in a photograph from above
PICTURE_SIDE = 2 * CELL  # pixels of a stored picture from above

_TEXTURE_BYTES = 48 << 20  # Textures are shrunk to fit this, since every worker has its own camera.
_HOLE_TEXTURE_BYTES = 8 << 20  # A pixel covers half a metre, so only the coarse mipmaps are read.
SEE_THROUGH = Alpha.CUTOUT, Alpha.BLENDED
_THREE_BYTES = 0xFFFFFF  # of a pixel's four, which hold a run's number or a height
_TWO_BYTES = 0xFFFF


class Sighting(NamedTuple):
    """What one photograph shows in each of its (side, side) pixels."""

    runs: Ints  # as from `photograph_runs`
    distances: Floats  # metres from the camera, rounded up; the sky is infinitely far


def open_camera(
    cell: BuiltCell,
    objects: Model,
    textures: Sequence[BakedTexture | None] | None = None,
    texture_bytes: int = _TEXTURE_BYTES,
) -> ModelCamera:
    """Return a camera for the cell's ground with these objects on it. Close it with a `with` block.

    The objects have the cell's textures, unless others are given.
    """
    model = join_models([cell.photographed_ground, objects])
    batches = batch_model(cell.store, model, textures or cell.textures, texture_bytes)
    return ModelCamera(batches, cell.lamps, cell.height_range)


def open_shape_camera(cell: BuiltCell, objects: Model) -> ModelCamera:
    """Return a camera as `open_camera` does, but for runs, distances and heights alone. It loads far less."""
    holes = [texture if texture and texture.alpha in SEE_THROUGH else None for texture in cell.textures]
    return open_camera(cell, objects, holes, _HOLE_TEXTURE_BYTES)


def look_down(camera: ModelCamera) -> None:
    """Aim a camera straight down on the whole cell."""
    camera.hover(CELL, CELL * PIXELS_PER_METRE)


def photograph_runs(camera: ModelCamera) -> Ints:
    """Return the (side, side) number of the run in each pixel. The ground and the sky are 0; objects count from 1."""
    return _photograph_numbers(camera, Attribute.RUN)


def photograph_rgb(camera: ModelCamera, attribute: Attribute) -> Bytes:
    """Return the (side, side, 3) RGB of Attribute.COLOUR or Attribute.EMISSION."""
    return camera.photograph(attribute)[..., 2::-1]


def photograph_runs_and_distances(camera: ModelCamera) -> Sighting:
    """Take one photograph of both. The camera's model must have no more runs than two bytes can number."""
    numbers = camera.photograph(Attribute.DISTANCE).view("<u2")
    codes = numbers[..., 1]
    metres = codes * np.float32(camera.reach / _TWO_BYTES)
    metres[codes == 0] = np.inf
    return Sighting(runs=numbers[..., 0], distances=metres)


def photograph_tops(cell: BuiltCell, camera: ModelCamera) -> Floats:
    """Look down on a cell, and return the metres of the object in each pixel. Bare ground is infinitely low."""
    look_down(camera)
    is_built = photograph_runs(camera) > 0
    codes = _photograph_numbers(camera, Attribute.HEIGHT).astype(np.float32)
    bottom, top = cell.height_range
    heights = bottom + (codes - 1) / MAX_HEIGHT_CODE * (top - bottom)
    return np.where(is_built, heights, -np.inf)


def picture_from_above(camera: ModelCamera) -> Bytes:
    """Return the (PICTURE_SIDE, PICTURE_SIDE, 3) colours of the camera's model, from straight above."""
    look_down(camera)
    colours = photograph_rgb(camera, Attribute.COLOUR)
    return to_bytes(block_means(colours, len(colours) // PICTURE_SIDE))


def emission_from_above(camera: ModelCamera) -> Bytes:
    """Return the (CELL, CELL, 3) colours of what shines on the camera's model, from straight above."""
    look_down(camera)
    return to_bytes(block_means(photograph_rgb(camera, Attribute.EMISSION), PIXELS_PER_METRE))


def block_means(values: NDArray[Any], side: int) -> Floats:
    """Shrink (rows, cols) or (rows, cols, channels) values to the float32 mean of each square of this side."""
    rows = values.shape[0] // side
    cols = values.shape[1] // side
    channels = values.shape[2:]
    # Both sums add long rows of values, which is far faster than one sum over two short axes.
    column_sums = values.reshape(rows, side, -1).sum(axis=1, dtype=np.float32).reshape(rows, cols, side, *channels)
    sums = np.add.reduce(list(column_sums.swapaxes(0, 2))).swapaxes(0, 1)
    means: Floats = sums / side**2
    return means


def to_bytes(values: Floats) -> Bytes:
    """Round values to the nearest of 0 to 255."""
    return (values + 0.5).clip(0, 255).astype(np.uint8)


def _photograph_numbers(camera: ModelCamera, attribute: Attribute) -> Ints:
    numbers: Ints = camera.photograph(attribute).view("<u4")[..., 0] & _THREE_BYTES
    return numbers
