"""A glTF material's base colour and emission as what a model holds: one colour, and the share of it that shines."""

from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats

_BLACK = 1e-6  # This keeps black from dividing by zero.


class ShiningColour(NamedTuple):
    """Colours, and how much of each shines by itself."""

    colour: Floats  # (..., 3) sRGB from 0 to 1
    shine: Floats  # (...) from 0 to 1


def merge_emission(base: Floats, emission: Floats) -> ShiningColour:
    """Merge (..., 3) linear colours, so that the result is as bright as the emission at night and as their sum by day.

    One hue must serve for both, so it leans toward the emission's as far as that outshines the base.
    """
    by_day = to_srgb(np.minimum(base + emission, 1))
    at_night = to_srgb(emission)
    shine = at_night.max(axis=-1) / np.maximum(by_day.max(axis=-1), _BLACK)
    return ShiningColour(at_night + (1 - shine[..., None]) * by_day, shine)


def to_srgb(linear: Floats) -> Floats:
    """Encode linear values from 0 to 1, as IEC 61966-2-1 has it."""
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_linear(srgb: Floats) -> Floats:
    """Decode sRGB values from 0 to 1."""
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
