"""A grid's texture into one that is ready to be drawn."""

import numpy as np
from PIL import Image

from farshore.formats.objects.textures import decode_texture
from farshore.world.packing import pack_texture
from farshore.world.records import Alpha, BakedTexture
from farshore.world.store import Store

LARGEST = 512  # pixels a side; 750 textures of that size already take a gigabyte


def bake_texture(content: bytes, store: Store, largest: int = LARGEST, masked: bool = False) -> BakedTexture:
    """masked: whether its alpha says what shines."""
    picture = decode_texture(content, largest)
    picture.thumbnail((largest, largest))
    pixels = np.array(picture)
    opacity = pixels[..., 3]
    seen = pixels[opacity > 32] if opacity.max() > 32 else pixels.reshape(-1, 4)
    mean = seen[:, :3].mean(axis=0).round().astype(int)
    if masked:
        alpha = Alpha.SHINING
    elif opacity.min() >= 240:
        alpha, picture = Alpha.OPAQUE, picture.convert("RGB")
    else:
        # A cutout hides what is behind it, so it needs no sorting. Leaves qualify, and glass does not.
        partial, solid = np.count_nonzero((opacity > 32) & (opacity < 200)), np.count_nonzero(opacity >= 200)
        alpha = Alpha.CUTOUT if partial < 0.6 * solid and partial < 0.22 * opacity.size else Alpha.BLENDED
        pixels[opacity < 8, :3] = mean  # or filtering would bleed whatever the painter left there
        picture = Image.fromarray(pixels)
    return BakedTexture(store.put(pack_texture(picture)), max(picture.size), alpha, tuple(mean.tolist()))
