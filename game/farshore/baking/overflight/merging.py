"""The structures of a larger tile, as cards that are made from the structures of its four quarters."""

from collections.abc import Sequence

import numpy as np

from farshore.baking.cards.palette import Palette
from farshore.baking.cards.sheet import CardBudget, make_cards
from farshore.baking.cards.surfels import sample_surfels
from farshore.baking.overflight.results import BakedImpostor, store_impostor
from farshore.baking.overflight.texturing import texture_with_atlas
from farshore.baking.overflight.tile import ATLAS_SIDE, MAX_TRIANGLES
from farshore.geometry.model import Model
from farshore.geometry.model_editing import join_models, only_runs
from farshore.scene.batches import run_alphas
from farshore.world.cells import CELL
from farshore.world.models import in_metres, unpack_model
from farshore.world.records import BakedTexture, Structures
from farshore.world.store import Store

_TEXEL = 0.4  # metres, for each cell along a tile's side; a card's texels are then a little finer than the ground's
_BUDGET = CardBudget(MAX_TRIANGLES, ATLAS_SIDE, share=1.0, shrink=2)


def merge_structures(store: Store, quarters: Sequence[Structures | None], span: int) -> BakedImpostor:
    """Make and store the structures of a tile of `span` cells a side. Its quarters are as in `Tile.children`."""
    parts = []
    textures: list[BakedTexture] = []
    for place, quarter in enumerate(quarters):
        if quarter:
            part = _in_parent(store, quarter, place, span)
            parts.append(part._replace(run_texture=part.run_texture + len(textures)))
            textures += quarter.textures
    model = join_models(parts)

    palette = Palette(store, textures, np.unique(model.run_texture), ATLAS_SIDE)
    every_run = np.ones(len(model.run_prim), bool)
    surfels = sample_surfels(model, every_run, run_alphas(model, textures), palette, _TEXEL * span)
    no_faces = only_runs(model, np.empty(0, int))
    merged = texture_with_atlas(store, no_faces, textures, make_cards(surfels, _BUDGET), ATLAS_SIDE)

    positions = merged.model.positions.copy()
    positions[:, :2] /= span
    one_cell_wide = merged.model._replace(positions=positions)
    return store_impostor(store, one_cell_wide, merged.textures, merged.emissive)


def _in_parent(store: Store, quarter: Structures, place: int, span: int) -> Model:
    """Return a quarter's model in metres from its parent's corner."""
    half = span // 2
    north, east = divmod(place, 2)
    model = in_metres(unpack_model(store.get(quarter.model)), quarter.low, quarter.high, half)
    return model._replace(positions=model.positions + np.array([east, north, 0], np.float32) * half * CELL)
