"""The structures of a larger tile, made from those of its four quarters: large plain faces, and cards."""

from collections.abc import Sequence

import numpy as np

from farshore.baking.cards.palette import Palette
from farshore.baking.cards.sheet import CardBudget, make_cards
from farshore.baking.cards.surfels import sample_surfels
from farshore.baking.objects.textures import bake_stock_texture
from farshore.baking.overflight.plain_faces import choose_plain_faces
from farshore.baking.overflight.results import BakedImpostor, store_impostor
from farshore.baking.overflight.texturing import texture_with_atlas
from farshore.baking.overflight.tile import ATLAS_SIDE, MAX_TRIANGLES
from farshore.geometry.model import Model
from farshore.geometry.model_editing import join_models
from farshore.scene.batches import run_alphas
from farshore.world.cells import CELL
from farshore.world.models import in_metres, unpack_model
from farshore.world.records import BakedTexture, Structures
from farshore.world.store import Store

_TEXEL = 0.4  # metres, for each cell along a tile's side; a card's texels are then a little finer than the ground's
_SHRINK = 2
_MIN_PLAIN_AREA = 4  # square texels; a smaller face is under a pixel
_MAX_PLAIN_TRIANGLES = MAX_TRIANGLES * 2 // 3
_CARD_SHARE = 0.85  # of the atlas; a plain face needs only one colour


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
    alphas = run_alphas(model, textures)
    texel = _TEXEL * span
    plain = choose_plain_faces(model, alphas, palette, _MIN_PLAIN_AREA * texel**2, _MAX_PLAIN_TRIANGLES)
    surfels = sample_surfels(model, ~plain.is_kept, alphas, palette, texel)
    card_share = _CARD_SHARE if plain.is_kept.any() else 1.0
    budget = CardBudget(MAX_TRIANGLES - len(plain.model.triangles), ATLAS_SIDE, card_share, _SHRINK)

    white = bake_stock_texture(store, "white")
    faces = plain.model._replace(run_texture=np.ones_like(plain.model.run_texture))
    merged = texture_with_atlas(store, faces, (textures[0], white), make_cards(surfels, budget), ATLAS_SIDE)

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
