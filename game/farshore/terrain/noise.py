"""Noise that tiles, made by shaping the spectrum of white noise."""

import numpy as np

from farshore.common.arrays import Floats


def noise(seed: int, size: int, longest: float, shortest: float, falloff: float = 1.0, stretch: float = 1.0) -> Floats:
    """(size, size) float32 with mean 0 and deviation 1, holding wavelengths between the two given, in samples.

    falloff: 1 gives every octave the same strength; 2 halves it with each, as in rough land.
    stretch: how many times longer features are from west to east.
    """
    frequency = np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size) * stretch).astype(np.float32)
    frequency[0, 0] = 1
    gain = frequency**-falloff * np.exp(-((frequency * shortest) ** 2) - (frequency * longest * 1.5) ** -4)
    gain[0, 0] = 0
    white = np.random.default_rng(seed).standard_normal((size, size), np.float32)
    shaped = np.fft.irfft2(np.fft.rfft2(white) * gain, (size, size))
    unit: Floats = (shaped / shaped.std()).astype(np.float32)
    return unit
