"""A grid's four ground textures, as the close detail of a block of cells."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from panda3d.core import Texture

from game.scene.textures import Mipmapped, Stack, picture_texture, stack_texture
from game.terrain.layering import LAYERS, layer_map
from game.world import catalog
from game.world.cells import CELL, Block
from game.world.heights import Land
from game.world.packing import unpack_skin
from game.world.records import Skin
from game.world.store import Store
from game.world.world import World

_SIDE = 256


class GroundLayers(NamedTuple):
    """The two textures that detail.glsl describes."""

    map: Mipmapped
    skins: Stack

    def makers(self, anisotropy: int) -> dict[str, Callable[[], Texture]]:
        return {
            "layer_map": lambda: picture_texture(self.map, 1),
            "layer_skins": lambda: stack_texture(self.skins, anisotropy),
        }


def load_layers(world: World, land: Land, block: Block) -> GroundLayers | None:
    """None if no cell there has any of its textures."""
    sets: dict[tuple[Skin | None, ...], int] = {(None,) * LAYERS: 0}
    pixels = np.zeros((block.rows, CELL, block.cols, CELL, 4), np.uint8)
    for (col, row), (_, _, layering) in catalog.surfaces_in(world, block).items():
        if layering and any(layering.skins) and (points := land.points((col, row))) is not None:
            page = pixels[row - block.row, :, col - block.col]
            page[..., 0] = layer_map(points, (col, row), layering) * (255 / (LAYERS - 1)) + 0.5
            page[..., 1] = sets.setdefault(layering.skins, len(sets) * LAYERS)
    if len(sets) == 1:
        return None
    skins = Stack([_differences(world.derived, skin) for four in sets for skin in four])
    return GroundLayers(Mipmapped(pixels.reshape(block.rows * CELL, -1, 4)), skins)


@lru_cache(maxsize=64)
def _differences(store: Store, skin: Skin | None) -> Mipmapped:
    pixels = np.full((_SIDE, _SIDE, 4), (128, 128, 128, 255 if skin else 0), np.uint8)
    if skin:
        pixels[..., :3] = (unpack_skin(store.get(skin.asset), _SIDE)[..., :3] - np.array(skin.mean) + 256) // 2
    return Mipmapped(pixels)
