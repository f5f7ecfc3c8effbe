"""The jobs that make a texture ready to be drawn."""

from typing import ClassVar

import numpy as np
from PIL import Image

from farshore.baking.job import Job, Stores
from farshore.common.arrays import Bytes, Ints
from farshore.common.resources import DATA
from farshore.formats.objects.textures import decode_texture
from farshore.geometry.stock_textures import LIT_FACADES
from farshore.world.packing import pack_texture
from farshore.world.records import Alpha, BakedTexture
from farshore.world.store import AssetId, Store

MAX_TEXTURE_SIDE = 512  # pixels a side; 750 textures of that size already take a gigabyte

# These are opacities from 0 to 255. JPEG 2000 is lossy, so what was drawn clear or opaque is only nearly so.
_INVISIBLE = 8  # Below this, a texel's colour never shows.
_CLEAR = 32  # Up to this, a texel counts as a hole.
_SOLID = 200  # From this on, a texel counts as solid. Those between are partly clear.
_OPAQUE = 240  # A texture with nothing below this needs no alpha.

# Leaves are partly clear only along their edges, and pass both of these limits. Glass does not.
_MAX_PARTIAL_PER_SOLID = 0.6
_MAX_PARTIAL_SHARE = 0.22


class GridTexture(Job[BakedTexture], frozen=True):
    """Bake a texture that was imported."""

    version: ClassVar[int] = 1
    result_type: ClassVar[type] = BakedTexture
    weight: ClassVar[int] = 6
    asset: AssetId
    max_side: int  # pixels

    def run(self, stores: Stores) -> BakedTexture:
        return _bake_texture(stores.derived, stores.sources.get(self.asset), self.max_side)


class StockTexture(Job[BakedTexture], frozen=True):
    """Bake a texture that comes with Farshore."""

    version: ClassVar[int] = 1
    result_type: ClassVar[type] = BakedTexture
    name: str

    def run(self, stores: Stores) -> BakedTexture:
        return bake_stock_texture(stores.derived, self.name)


def bake_stock_texture(store: Store, name: str) -> BakedTexture:
    """Bake one of Farshore's own textures, given the name of its file without the suffix."""
    content = (DATA / "models" / f"{name}.png").read_bytes()
    return _bake_texture(store, content, MAX_TEXTURE_SIDE, alpha_is_shine=name in LIT_FACADES)


def _bake_texture(store: Store, content: bytes, max_side: int, alpha_is_shine: bool = False) -> BakedTexture:
    """Decode a texture, decide how its alpha is drawn, and store it at no more than `max_side` pixels a side."""
    picture = decode_texture(content, max_side)
    picture.thumbnail((max_side, max_side))
    pixels = np.array(picture)
    opacity = pixels[..., 3]
    mean = _mean_colour(pixels)
    alpha = Alpha.SHINING if alpha_is_shine else _kind_of_alpha(opacity)
    if alpha is Alpha.OPAQUE:
        picture = picture.convert("RGB")
    elif alpha is not Alpha.SHINING:
        pixels[opacity < _INVISIBLE, :3] = mean  # Filtering would otherwise bleed whatever colour was left there.
        picture = Image.fromarray(pixels)
    return BakedTexture(store.put(pack_texture(picture)), max(picture.size), alpha, tuple(mean.tolist()))


def _mean_colour(pixels: Bytes) -> Ints:
    """Return the mean RGB of those (h, w, 4) pixels that are no holes, or of all if all are."""
    is_seen = pixels[..., 3] > _CLEAR
    seen = pixels[is_seen] if is_seen.any() else pixels.reshape(-1, 4)
    mean: Ints = seen[:, :3].mean(axis=0).round().astype(int)
    return mean


def _kind_of_alpha(opacity: Bytes) -> Alpha:
    """Choose the cheapest way to draw these opacities. A cutout hides what is behind it, so it needs no sorting."""
    if opacity.min() >= _OPAQUE:
        return Alpha.OPAQUE
    partial = np.count_nonzero((opacity > _CLEAR) & (opacity < _SOLID))
    solid = np.count_nonzero(opacity >= _SOLID)
    is_cutout = partial < _MAX_PARTIAL_PER_SOLID * solid and partial < _MAX_PARTIAL_SHARE * opacity.size
    return Alpha.CUTOUT if is_cutout else Alpha.BLENDED
