"""A model's textures as the layers of a few stacks, at sizes that fit a budget. This runs on workers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Bytes, Floats, Ints
from farshore.geometry.model import Model
from farshore.scene.textures import Mipmapped, Stack
from farshore.world.packing import unpack_texture
from farshore.world.records import BakedTexture
from farshore.world.store import Store

_SIDES = np.array([16, 64, 128, 256, 512, 1024, 2048])  # texels; few, since each size costs draw calls
# A texture's side is a density times the root of the metres that it spans. They fall by quarters of an octave.
_DENSITIES = 2.0 ** np.arange(14, 0, -0.25)
_BYTES_PER_TEXEL = 4 * 4 / 3  # RGBA, and a third more for mipmaps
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
    sides = _sides_within([textures[index] for index in used], model.repeats[used], budget)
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


def _sides_within(textures: Sequence[BakedTexture | None], repeats: Floats, budget: float) -> Ints:
    """Return the largest sides that fit `budget` bytes together. A texture that spans more metres gets more texels."""
    own_sides = [texture.side if texture else 1 for texture in textures]
    largest_useful = np.searchsorted(_SIDES, own_sides).clip(0, len(_SIDES) - 1)
    if math.isinf(budget):
        return np.take(_SIDES, largest_useful)
    for density in _DENSITIES:
        wanted = np.searchsorted(_SIDES, density * np.sqrt(repeats))
        sides: Ints = _SIDES[np.minimum(wanted, largest_useful)]
        if stack_bytes(sides) <= budget:
            return sides
    while sides.max() > 1 and stack_bytes(sides) > budget:  # A far cell's share may be tiny.
        sides = np.maximum(sides // 2, 1)
    return sides


def stack_bytes(sides: Ints | int) -> float:
    """Return the memory that textures with these sides take."""
    return float(np.square(sides).sum() * _BYTES_PER_TEXEL)
