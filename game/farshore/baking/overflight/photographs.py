"""The camera that photographs a built-up cell, and the decoding of its pictures.

Every array here has its bottom row first, so that a picture from above has row 0 south.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.foliage import with_leaves_leaning
from farshore.common.arrays import Bytes, Floats, Ints, Mask
from farshore.geometry.model import Model
from farshore.geometry.model_editing import join_models
from farshore.scene.batches import batch_model
from farshore.scene.model_camera import Attribute, ModelCamera
from farshore.scene.shader_constants import MAX_HEIGHT_CODE
from farshore.world.cells import CELL

PIXELS_PER_METRE = 4  # in a photograph from above
PICTURE_SIDE = 2 * CELL  # pixels of a stored picture from above

_TEXTURE_BYTES = 96 << 20  # Textures are shrunk to fit this, since every worker has its own camera.
_RUN_BITS = 0xFFFFFF  # A run's number takes three of a pixel's four bytes.


class TopView(NamedTuple):
    """What shows from straight above. Each array has PIXELS_PER_METRE * CELL rows and columns."""

    is_built: Mask  # whether an object shows, and not the ground
    heights: Floats  # metres
    normal_east: Floats  # from 0 to 255, as in a relief
    normal_north: Floats


def open_camera(cell: BuiltCell) -> ModelCamera:
    """Return a camera for the cell's ground and its photographed objects. Close it with a `with` block."""
    model = join_models([cell.photographed_ground, cell.photographed.model])
    return _camera_for(cell, model, cell.lamps)


def look_down(camera: ModelCamera) -> None:
    """Aim a camera straight down on the whole cell."""
    camera.hover(CELL, CELL * PIXELS_PER_METRE)


def photograph_runs(camera: ModelCamera) -> Ints:
    """Return the (side, side) number of the run in each pixel. The ground and the sky are 0; objects count from 1."""
    pixels = camera.photograph(Attribute.RUN).view("<u4")[..., 0]
    runs: Ints = pixels & _RUN_BITS
    return runs


def photograph_rgb(camera: ModelCamera, attribute: Attribute) -> Bytes:
    """Return the (side, side, 3) RGB of Attribute.COLOUR or Attribute.EMISSION."""
    return camera.photograph(attribute)[..., 2::-1]


def photograph_top_view(cell: BuiltCell, camera: ModelCamera) -> TopView:
    """Look down on a cell, and return the heights and normals that show."""
    look_down(camera)
    is_built = photograph_runs(camera) > 0
    high_byte, north, east, low_byte = camera.photograph(Attribute.SHAPE).astype(np.float32).transpose(2, 0, 1)
    bottom, top = cell.height_range
    heights = bottom + (high_byte * 256 + low_byte - 1) / MAX_HEIGHT_CODE * (top - bottom)
    return TopView(is_built, heights, normal_east=east, normal_north=north)


def picture_from_above(camera: ModelCamera) -> Bytes:
    """Return the (PICTURE_SIDE, PICTURE_SIDE, 3) colours of the camera's model, from straight above."""
    look_down(camera)
    colours = photograph_rgb(camera, Attribute.COLOUR)
    return to_bytes(block_means(colours, len(colours) // PICTURE_SIDE))


def leafy_picture_from_above(cell: BuiltCell, objects: Model) -> Bytes:
    """Return a `picture_from_above` of the cell's ground with these objects, whose leaves are leant over to show."""
    model = with_leaves_leaning(join_models([cell.photographed_ground, objects]), cell.is_leafy)
    with _camera_for(cell, model, lamps=None) as camera:
        return picture_from_above(camera)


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


def _camera_for(cell: BuiltCell, model: Model, lamps: Bytes | None) -> ModelCamera:
    return ModelCamera(batch_model(cell.store, model, cell.textures, _TEXTURE_BYTES), lamps, cell.height_range)
