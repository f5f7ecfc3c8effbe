"""The structures of one level: its large faces as they are, and cards for all the rest."""

import threading
from contextlib import nullcontext
from typing import NamedTuple

from farshore.baking.cards.sheet import CardBudget, make_cards
from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.exterior import Exterior
from farshore.baking.overflight.texturing import TexturedModel, texture_with_atlas
from farshore.baking.overflight.whole_faces import choose_whole_faces
from farshore.common.allocator import release_free_memory
from farshore.common.arrays import Mask

_WHOLE_SHARE = 0.5  # of the triangles, that whole faces may take when cards are needed too
_MAX_CARD_SHARE = 0.85  # of the atlas, that cards may take beside whole faces
_MIN_CARD_SHARE = 0.3
_MAX_SURFELS_FOR_TWO = 1_750_000  # With more, a worker has no memory to make the cards of two levels at once.
_ONE_AT_A_TIME = threading.Lock()


class StructureBudget(NamedTuple):
    """The most that a level's structures may take."""

    triangles: int
    atlas_side: int  # pixels
    shrink: int  # how many times as large as the surfels' a card's texels are


def make_structures(cell: BuiltCell, exterior: Exterior, is_wanted: Mask, budget: StructureBudget) -> TexturedModel:
    """Make the structures that stand for the wanted faces, and store their atlas."""
    is_wanted = is_wanted & ~exterior.is_sealed
    texel = exterior.texel * budget.shrink
    whole = choose_whole_faces(cell.faces, is_wanted, texel, budget.triangles, _WHOLE_SHARE)

    is_in_cards = is_wanted & ~whole.is_kept
    if not is_in_cards.any():
        return texture_with_atlas(cell.store, whole.model, cell.textures, None, budget.atlas_side)
    areas = cell.faces.face_areas
    area_share = areas[is_in_cards].sum() / (areas[is_wanted].sum() + 1e-9)
    card_budget = CardBudget(
        triangles=budget.triangles - len(whole.model.triangles),
        side=budget.atlas_side,
        share=min(max(area_share, _MIN_CARD_SHARE), _MAX_CARD_SHARE),
        shrink=budget.shrink,
    )
    surfels = exterior.surfels
    with _ONE_AT_A_TIME if len(surfels.runs) > _MAX_SURFELS_FOR_TWO else nullcontext():
        cards = make_cards(surfels, card_budget, is_in_cards[surfels.runs])
        release_free_memory()  # One thread cannot use what another has freed.
    return texture_with_atlas(cell.store, whole.model, cell.textures, cards, budget.atlas_side)
