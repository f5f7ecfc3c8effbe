"""What only some ground has: a grid's own four textures, and lamplight."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from panda3d.core import Texture

from farshore.lighting import lamps
from farshore.scene.textures import Mipmapped, Stack, picture_texture, stack_texture
from farshore.terrain.layering import LAYERS, layer_map
from farshore.world import catalog
from farshore.world.cells import CELL, Block
from farshore.world.heights import Land
from farshore.world.packing import unpack_maps, unpack_skin
from farshore.world.records import Skin
from farshore.world.store import Store
from farshore.world.world import World

_SIDE = 256


# By the feature of surface.glsl that needs them, and then by the name of the uniform.
Dressing = dict[str, dict[str, Mipmapped | Stack]]


def load_dressing(world: World, land: Land, block: Block, layered: bool = True) -> Dressing:
    sets: dict[tuple[Skin | None, ...], int] = {(None,) * LAYERS: 0}
    layers, light = (np.zeros((block.rows, side, block.cols, side, 4), np.uint8) for side in (CELL, lamps.SIDE))
    for (col, row), (_, _, layering, lamp_map) in catalog.surfaces_in(world, block).items():
        page = np.s_[row - block.row, :, col - block.col]
        if layered and layering and any(layering.skins) and (points := land.points((col, row))) is not None:
            layers[page][..., 0] = layer_map(points, (col, row), layering) * (255 / (LAYERS - 1)) + 0.5
            layers[page][..., 1] = sets.setdefault(layering.skins, len(sets) * LAYERS)
        if lamp_map:
            light[page] = unpack_maps(world.derived.get(lamp_map))
    dressing: Dressing = {}
    if len(sets) > 1:
        skins = Stack([_differences(world.derived, skin) for four in sets for skin in four])
        dressing["layers"] = {"layer_map": Mipmapped(layers.reshape(block.rows * CELL, -1, 4)), "layer_skins": skins}
    if light.any():
        dressing["lamps"] = {"lamp_map": Mipmapped(light.reshape(block.rows * lamps.SIDE, -1, 4))}
    return dressing


def texture_makers(dressing: Dressing, anisotropy: int) -> dict[str, Callable[[], Texture]]:
    return {
        name: partial(stack_texture, source, anisotropy, name != "town_map")
        if isinstance(source, Stack)
        else partial(picture_texture, source, 1)
        for sources in dressing.values()
        for name, source in sources.items()
    }


@lru_cache(maxsize=64)
def _differences(store: Store, skin: Skin | None) -> Mipmapped:
    pixels = np.full((_SIDE, _SIDE, 4), (128, 128, 128, 255 if skin else 0), np.uint8)
    if skin:
        pixels[..., :3] = (unpack_skin(store.get(skin.asset), _SIDE)[..., :3] - np.array(skin.mean) + 256) // 2
    return Mipmapped(pixels)
