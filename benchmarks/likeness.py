"""How like the real objects an impostor looks, judged only where objects stand."""

from typing import NamedTuple

import numpy as np
from skimage.filters import gaussian

BLUR = 2  # pixels, the Gaussian's standard deviation; finer than this, a crown's leaves cannot be expected to match
LUMA = np.array([0.299, 0.587, 0.114])  # the weights of red, green and blue in ITU-R BT.601

# A pixel shows an object if it is nearer than the bare ground by more than the error of drawing.
_DEPTH_TOLERANCE_SHARE = 0.002
_DEPTH_TOLERANCE_METRES = 0.3


class Likeness(NamedTuple):
    look_lost: float  # the mean error of colour, over that of drawing the bare ground alone; 0 is perfect
    overlap: float  # the soft intersection over union of the objects' silhouettes


def silhouette(picture, bare_picture):
    """Return (height, width) booleans that are true where an object shows."""
    return picture.distances < bare_picture.distances * (1 - _DEPTH_TOLERANCE_SHARE) - _DEPTH_TOLERANCE_METRES


def likeness(real, real_bare, impostor, impostor_bare):
    """Compare two `Picture`s. Each comes with its own bare ground, so that a hill drawn coarser is not an object."""
    real_shape = silhouette(real, real_bare)
    impostor_shape = silhouette(impostor, impostor_bare)
    judged = real_shape | impostor_shape
    true_colours = _blurred(real.colours)[judged]

    def colour_error(picture):
        return np.abs(_blurred(picture.colours)[judged] - true_colours).mean()

    shapes = [_blurred(real_shape), _blurred(impostor_shape)]
    return Likeness(
        look_lost=colour_error(impostor) / colour_error(real_bare),
        overlap=np.minimum(*shapes).sum() / np.maximum(*shapes).sum(),
    )


def _blurred(pixels):
    return gaussian(pixels.astype(np.float32), BLUR, channel_axis=2 if pixels.ndim == 3 else None)
