"""What only some ground has: a grid's own four textures, and lamplight."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from panda3d.core import Texture

from farshore.lighting import lamps
from farshore.scene.textures import Mipmapped, Stack, picture_texture, stack_texture
from farshore.terrain.ground_layers import LAYERS, layer_map
from farshore.world import catalog
from farshore.world.cells import CELL, Block
from farshore.world.heights import Land
from farshore.world.packing import unpack_maps, unpack_texture
from farshore.world.records import BakedTexture
from farshore.world.store import Store
from farshore.world.world import World

_SIDE = 256


# By the feature of surface.glsl that needs them, and then by the name of the uniform.
ExtraMaps = dict[str, dict[str, Mipmapped | Stack]]


def load_extra_maps(world: World, land: Land, block: Block, layered: bool = True) -> ExtraMaps:
    sets: dict[tuple[BakedTexture | None, ...], int] = {(None,) * LAYERS: 0}
    layers, light = (np.zeros((block.rows, side, block.cols, side, 4), np.uint8) for side in (CELL, lamps.SIDE))
    for (col, row), (_, _, ground_layers, lamp_map) in catalog.cell_maps_in(world, block).items():
        page = np.s_[row - block.row, :, col - block.col]
        if (
            layered
            and ground_layers
            and any(ground_layers.textures)
            and (points := land.points((col, row))) is not None
        ):
            layers[page][..., 0] = layer_map(points, (col, row), ground_layers) * (255 / (LAYERS - 1)) + 0.5
            layers[page][..., 1] = sets.setdefault(ground_layers.textures, len(sets) * LAYERS)
        if lamp_map:
            light[page] = unpack_maps(world.derived.get(lamp_map))
    extra_maps: ExtraMaps = {}
    if len(sets) > 1:
        textures = Stack([_differences(world.derived, texture) for four in sets for texture in four])
        extra_maps["layers"] = {
            "layer_map": Mipmapped(layers.reshape(block.rows * CELL, -1, 4)),
            "layer_textures": textures,
        }
    if light.any():
        extra_maps["lamps"] = {"lamp_map": Mipmapped(light.reshape(block.rows * lamps.SIDE, -1, 4))}
    return extra_maps


def texture_makers(extra_maps: ExtraMaps, anisotropy: int) -> dict[str, Callable[[], Texture]]:
    return {
        name: partial(stack_texture, source, anisotropy, name != "facade_map")
        if isinstance(source, Stack)
        else partial(picture_texture, source, 1)
        for sources in extra_maps.values()
        for name, source in sources.items()
    }


@lru_cache(maxsize=64)
def _differences(store: Store, texture: BakedTexture | None) -> Mipmapped:
    pixels = np.full((_SIDE, _SIDE, 4), (128, 128, 128, 255 if texture else 0), np.uint8)
    if texture:
        pixels[..., :3] = (unpack_texture(store.get(texture.asset), _SIDE)[..., :3] - np.array(texture.mean) + 256) // 2
    return Mipmapped(pixels)
