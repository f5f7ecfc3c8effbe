"""The change of a model's many textures and tints into one stored atlas."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from farshore.baking.cards.sheet import CardSheet
from farshore.baking.columns import TINT_AND_OPACITY
from farshore.baking.overflight.atlas import Atlas, make_atlas
from farshore.common.arrays import Bytes
from farshore.geometry.model import Model
from farshore.geometry.model_editing import join_models, without_unused_prims
from farshore.scene.batches import run_alphas
from farshore.scene.texture_stacks import picture_of
from farshore.world.cells import CELL
from farshore.world.packing import pack_picture, pack_texture
from farshore.world.records import Alpha, BakedTexture
from farshore.world.store import AssetId, Store


class TexturedModel(NamedTuple):
    """A model with the stored texture of each of its slots."""

    model: Model
    textures: tuple[BakedTexture, ...]
    emissive: AssetId | None  # what shines, laid out as in its atlas


def texture_with_atlas(
    store: Store, faces: Model, textures: Sequence[BakedTexture | None], cards: CardSheet | None, max_side: int
) -> TexturedModel:
    """Join whole faces and cards into one model, and store its atlas, of at most `max_side` pixels a side.

    Slot 0 is for the ground, and stays as it is. The atlas then fills one slot for each kind of alpha in the model.
    """
    ground = textures[0]
    assert ground is not None
    faces = without_unused_prims(faces)
    if not len(faces.triangles) and cards is None:
        return TexturedModel(faces, (ground,), emissive=None)
    atlas = _atlas_of(store, faces, textures, cards, max_side)
    colours = faces.run_colour.astype(np.uint8)
    colours[:, TINT_AND_OPACITY] = 255
    model = faces._replace(uvs=atlas.uvs, run_colour=colours)
    alphas = run_alphas(faces, textures)
    if cards:
        uvs = (cards.model.uvs + atlas.sheet_corner) / len(atlas.colour)
        model = join_models([model, cards.model._replace(uvs=uvs.astype(np.float32))])
        alphas = np.append(alphas, np.full(len(cards.model.run_prim), Alpha.CUTOUT))

    kinds, run_kinds = np.unique(alphas, return_inverse=True)
    picture = Image.fromarray(atlas.colour[::-1])
    is_all_opaque = (kinds == Alpha.OPAQUE).all()
    asset = store.put(pack_texture(picture.convert("RGB") if is_all_opaque else picture))
    atlas_textures = [BakedTexture(asset, picture.width, Alpha(kind), mean=()) for kind in kinds]
    model = model._replace(
        run_texture=run_kinds.astype(np.int32) + 1,
        repeats=np.full(1 + len(kinds), CELL, np.float32),  # Spanning a cell, an atlas is drawn at its full size.
    )
    emissive = None if atlas.emission is None else store.put(pack_picture(atlas.emission))
    return TexturedModel(model, (ground, *atlas_textures), emissive)


def _atlas_of(
    store: Store, model: Model, textures: Sequence[BakedTexture | None], cards: CardSheet | None, max_side: int
) -> Atlas:
    @cache
    def slot_picture(slot: int) -> Bytes:
        return picture_of(store, textures[slot])

    sides = [texture.side if texture else 1 for texture in textures]
    shining_slots = {slot for slot, texture in enumerate(textures) if texture and texture.alpha is Alpha.SHINING}
    return make_atlas(model, sides, slot_picture, shining_slots, max_side, cards)
