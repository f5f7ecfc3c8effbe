"""A model's textures as the layers of a few stacks, at sizes that fit a budget. This runs on workers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Bytes, Ints
from farshore.geometry.model import Model
from farshore.lod.texture_sides import sides_within
from farshore.scene.textures import Mipmapped, Stack
from farshore.world.packing import unpack_texture
from farshore.world.records import BakedTexture
from farshore.world.store import Store

_MAX_LAYERS = 256  # all that OpenGL 3.3 promises
_MAX_STACK_TEXELS = 1 << 22  # since a stack is uploaded in one frame
_MISSING_TEXTURE_COLOUR = (170, 170, 170, 255)


class StackedTextures(NamedTuple):
    """The stacks, and where each run of a model finds its texture in them."""

    stacks: list[Stack]
    run_stack: Ints  # (runs,)
    run_layer: Ints  # (runs,)


def stack_textures(
    store: Store, model: Model, textures: Sequence[BakedTexture | None], budget: float
) -> StackedTextures:
    """Read the textures that a model uses, each at the largest size at which all fit in `budget` bytes."""
    run_texture = _first_with_same_asset(textures)[model.run_texture]
    used = np.unique(run_texture)
    own_sides = np.array([texture.side if texture else 1 for texture in textures], int)
    sides = sides_within(own_sides[used], model.repeats[used], budget)
    indices_by_side = defaultdict(list)
    for index, side in zip(used.tolist(), sides.tolist(), strict=True):
        indices_by_side[side].append(index)

    stacks: list[Stack] = []
    stack_of = np.zeros(len(textures), int)
    layer_of = np.zeros(len(textures), int)
    for side, indices in indices_by_side.items():
        max_layers = min(_MAX_LAYERS, _MAX_STACK_TEXELS // side**2)
        for start in range(0, len(indices), max_layers):
            layers = indices[start : start + max_layers]
            stack_of[layers] = len(stacks)
            layer_of[layers] = np.arange(len(layers))
            stacks.append(Stack([Mipmapped(picture_of(store, textures[index], side)) for index in layers]))
    return StackedTextures(stacks, run_stack=stack_of[run_texture], run_layer=layer_of[run_texture])


def picture_of(store: Store, texture: BakedTexture | None, side: int | None = None) -> Bytes:
    """Return a texture's (side, side, 4) RGBA, by default at its own size. A missing texture is plain grey."""
    if texture:
        return unpack_texture(store.get(texture.asset), side)
    return np.full((side or 1, side or 1, 4), _MISSING_TEXTURE_COLOUR, np.uint8)


def _first_with_same_asset(textures: Sequence[BakedTexture | None]) -> Ints:
    """Return for each texture the index of the first with its asset. Those of a `high` differ only in their alpha."""
    assets = [texture.asset if texture else None for texture in textures]
    first_with: dict[str | None, int] = {}
    for index, asset in enumerate(assets):
        first_with.setdefault(asset, index)
    return np.array([first_with[asset] for asset in assets], int)
