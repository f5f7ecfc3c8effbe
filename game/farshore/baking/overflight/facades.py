"""The facade map of a `tile`, which says how the sides of its buildings look, and what shines.

A picture from above cannot show those sides, so each texel keeps the mean of the facades that were seen near it.
"""

import numpy as np

from farshore.baking.columns import SHINE
from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.photographs import PIXELS_PER_METRE, block_means, look_down, photograph_rgb, to_bytes
from farshore.baking.overflight.viewpoints import FOV, facade_viewpoints
from farshore.common.arrays import Bytes, Floats, Ints
from farshore.scene.batches import run_alphas
from farshore.scene.model_camera import Attribute, ModelCamera
from farshore.terrain.filters import gaussian
from farshore.terrain.pyramid import NO_FACADES
from farshore.world.cells import CELL
from farshore.world.records import Alpha

# These are the channels of the map, as the ground's shader reads them.
_TOP_EMISSION = np.s_[0:3]
_NORMAL = (3, 11)  # east and north
_COLOUR = np.s_[4:7]
_CERTAINTY = 7  # 0 where no facade was seen, and 255 where enough was
_EMISSION = np.s_[8:11]

# These are the sums that are gathered for each texel.
_PIXEL_COUNT = 0
_NORMAL_SUMS = np.s_[1:3]
_COLOUR_SUMS = np.s_[3:6]
_EMISSION_SUMS = np.s_[6:9]
_SUMS = 9

_PHOTOGRAPH_SIDE = 512  # pixels; each then covers about one texel
_ZERO_NORMAL = 128  # the byte for a component of 0
_BLUR_PASSES = 3  # A facade spreads by as many metres, since the height field's slope lies only near it.
_PIXELS_FOR_CERTAINTY = 0.25  # on one texel, after the blur


def photograph_facades(cell: BuiltCell, camera: ModelCamera) -> Bytes:
    """Return a cell's (CELL, CELL, 12) facade map. The camera is from `open_camera`."""
    shines = _anything_shines(cell)
    sums = _blurred(_sum_facade_pixels(cell, camera, shines))
    counts = sums[_PIXEL_COUNT]
    certainty = np.minimum(counts / _PIXELS_FOR_CERTAINTY, 1)
    means = (sums * (certainty / (counts + 1e-9))).transpose(1, 2, 0)  # They fade out with the certainty.

    facades = np.tile(np.array(NO_FACADES, np.float32), (CELL, CELL, 1))
    facades[..., _NORMAL] += means[..., _NORMAL_SUMS]
    facades[..., _COLOUR] = means[..., _COLOUR_SUMS]
    facades[..., _CERTAINTY] = certainty * 255
    facades[..., _EMISSION] = means[..., _EMISSION_SUMS]
    if shines:
        look_down(camera)
        facades[..., _TOP_EMISSION] = block_means(photograph_rgb(camera, Attribute.EMISSION), PIXELS_PER_METRE)
    return to_bytes(facades)


def _anything_shines(cell: BuiltCell) -> bool:
    model = cell.photographed.model
    if cell.lamps is not None or model.run_colour[:, SHINE].any():
        return True
    return Alpha.SHINING in run_alphas(model, cell.textures)


def _sum_facade_pixels(cell: BuiltCell, camera: ModelCamera, shines: bool) -> Floats:
    """Return (_SUMS, CELL, CELL) sums over the pixels that showed a facade standing on each texel."""
    sums = np.zeros((_SUMS, CELL * CELL))
    poses = facade_viewpoints(cell.box) if len(cell.photographed.faces) else []
    for pose in poses:
        camera.stand(pose, FOV, _PHOTOGRAPH_SIDE)
        pixels = camera.photograph(Attribute.WALL)
        is_facade = pixels[..., 3] > 0
        normal_east, y, x, normal_north = pixels[is_facade].astype(int).T
        texels = y * CELL + x
        sums[_PIXEL_COUNT] += np.bincount(texels, minlength=CELL * CELL)
        sums[_NORMAL_SUMS] += _texel_sums(texels, np.array([normal_east, normal_north]) - _ZERO_NORMAL)
        sums[_COLOUR_SUMS] += _texel_sums(texels, photograph_rgb(camera, Attribute.COLOUR)[is_facade].T)
        if shines:
            sums[_EMISSION_SUMS] += _texel_sums(texels, photograph_rgb(camera, Attribute.EMISSION)[is_facade].T)
    return sums.reshape(_SUMS, CELL, CELL)


def _texel_sums(texels: Ints, values: Ints | Bytes) -> Floats:
    """Add up (channels, n) values by their (n,) texel numbers, into (channels, CELL * CELL)."""
    return np.array([np.bincount(texels, channel, CELL * CELL) for channel in values])


def _blurred(sums: Floats) -> Floats:
    for _ in range(_BLUR_PASSES):
        sums = gaussian(np.pad(sums, ((0, 0), (1, 1), (1, 1)), "edge"))
    return sums
