"""Small copies of a model's textures, in which many points can be looked up at once."""

from collections.abc import Sequence

import numpy as np

from farshore.common.arrays import Bytes, Floats, Ints, starts_of
from farshore.scene.texture_stacks import picture_of
from farshore.scene.textures import Mipmapped
from farshore.world.records import BakedTexture
from farshore.world.store import Store

_BGRA_TO_RGBA = [2, 1, 0, 3]


class Palette:
    """Every mipmap of the textures in use, in one array."""

    def __init__(self, store: Store, textures: Sequence[BakedTexture | None], used_slots: Ints, max_side: int) -> None:
        """Each texture becomes a square of at most `max_side` pixels, which is a power of two."""
        self._sides = np.ones(len(textures), np.int32)
        chains = [b""] * len(textures)
        for slot in used_slots:
            texture = textures[slot]
            side = min(max_side, 1 << (texture.side - 1).bit_length()) if texture else 1
            self._sides[slot] = side
            chains[slot] = b"".join(Mipmapped(picture_of(store, texture, side)).mipmaps)
        self._texels = np.frombuffer(b"".join(chains), np.uint8).reshape(-1, 4)[:, _BGRA_TO_RGBA].copy()
        self._starts = starts_of(np.array([len(chain) // 4 for chain in chains]))

    def look_up(self, slots: Ints, us: Floats, vs: Floats, repeats_covered: Floats) -> Bytes:
        """Return the (n, 4) RGBA at n points, each blurred over an area of so many repeats of its texture."""
        full_sides = self._sides[slots]
        levels = np.log2(np.maximum(repeats_covered * full_sides * full_sides, 1)) / 2
        sides = np.maximum(full_sides >> np.minimum(levels, 30).astype(np.int32), 1)
        # Each mipmap has a quarter of the texels of the one before, so those before it sum to this.
        starts = self._starts[slots] + (full_sides * full_sides - sides * sides) * 4 // 3
        cols = np.minimum(((us - np.floor(us)) * sides).astype(np.int32), sides - 1)
        rows = np.minimum(((vs - np.floor(vs)) * sides).astype(np.int32), sides - 1)
        texels: Bytes = self._texels.take(starts + rows * sides + cols, axis=0)
        return texels
