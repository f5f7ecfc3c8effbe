"""The overflight of one cell. Its photographs tell which faces show from outside, and how much."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from farshore.baking.objects.burial import unburied
from farshore.baking.overflight import frames
from farshore.baking.overflight.atlas import LARGEST, make_atlas
from farshore.baking.overflight.foliage import laid_down, leafy_slots
from farshore.baking.overflight.overhead import LOW, Overhead, picture_from_above, survey_overhead
from farshore.baking.overflight.viewpoints import FOV, low_viewpoints, viewpoints
from farshore.common.arrays import Bytes, Floats, Mask
from farshore.geometry.model import Model
from farshore.geometry.model_editing import bounding_box, joined, only_runs, run_bounds, run_means, without_spares
from farshore.geometry.reduction import Versions
from farshore.scene.batches import batched, picture_of, run_alphas
from farshore.scene.model_camera import Fact, Surveyor
from farshore.terrain.cell_models import GROUND_TRIANGLES, HIGH_TRIANGLES, ground_model
from farshore.terrain.pyramid import Grid
from farshore.world.cells import CELL
from farshore.world.packing import pack_picture, pack_skin, unpack_maps
from farshore.world.records import Alpha, Scenery, Skin
from farshore.world.store import AssetId, Store

_MEDIUM_TRIANGLES = 6_000
_PHOTOGRAPHED = 120_000  # triangles
_SIDE = 768  # pixels
_TEXTURE_BYTES = 96 << 20


class Outside(NamedTuple):
    """A model in metres. Slot 0 is for its ground."""

    model: Model
    skins: tuple[Skin, ...]
    emissive: AssetId | None  # of its structures


def fly_over(
    store: Store, model: Model, scenery: Scenery, ground: Grid, colour: AssetId, water: float
) -> tuple[Outside, Outside, Outside, Overhead]:
    """Its `high`, the structures of its `medium` and its `tile`, and the rest of that. colour: of the bare ground."""
    skins = (Skin(colour, CELL, Alpha.OPAQUE, ()), *scenery.skins)
    lamps = unpack_maps(store.get(scenery.lamps)) if scenery.lamps else None
    model = without_spares(unburied(model, ground.points, water))
    box = bounding_box(model) or (0, 0, water, CELL, CELL, water)
    span = min(box[2], float(ground.points.min())), max(box[5], float(ground.points.max()))
    model = model._replace(repeats=np.concatenate([[CELL], model.repeats]).astype(np.float32))
    versions = Versions(model._replace(run_slot=model.run_slot + 1))
    shown, faces = versions.reduced(versions.areas, _PHOTOGRAPHED)
    soil, sides = ground_model(ground, 2 * GROUND_TRIANGLES), viewpoints(box) if len(faces) else []
    leafy = leafy_slots(store, skins)

    def from_above(part: Model) -> Bytes:
        leaning = laid_down(joined([soil, part]), leafy)
        with Surveyor(batched(store, leaning, skins, _TEXTURE_BYTES), None, span) as camera:
            return picture_from_above(camera)

    with Surveyor(batched(store, joined([soil, shown]), skins, _TEXTURE_BYTES), lamps, span) as camera:
        seen = np.zeros(len(faces) + 1)
        for pose in sides + low_viewpoints(box, max(water, float(ground.points.min()))) if sides else ():
            camera.stand(pose, FOV, _SIDE)
            seen += np.bincount(camera.photograph(Fact.RUN).view("<u4").ravel() & 0xFFFFFF, minlength=len(seen))
        shines = lamps is not None or bool(shown.run_paint[:, 4].any()) or Alpha.SHINING in run_alphas(shown, skins)
        picture = from_above(shown) if leafy[shown.run_slot].any() else picture_from_above(camera)
        overhead = survey_overhead(camera, picture, span, ground.points, water, sides[:30:3], shines, shown)
    worth = np.bincount(faces, seen[1:], versions.face_count)
    outside, outside_faces = versions.reduced(worth, HIGH_TRIANGLES - GROUND_TRIANGLES)
    lying = np.bincount(faces, _lies_on(ground.points, water, shown, skins), len(worth)) > 0
    large, large_faces = versions.reduced(worth * ~lying, _MEDIUM_TRIANGLES)
    rest = only_runs(shown, np.flatnonzero((worth[faces] > 0) & ~np.isin(faces, large_faces)))
    under = store.put(pack_picture(from_above(rest)))
    high = _textured(store, outside, skins, LARGEST)
    high = high._replace(model=joined([ground_model(ground, GROUND_TRIANGLES), high.model]))
    medium = _textured(store, large, (Skin(under, 2 * CELL, Alpha.OPAQUE, ()), *skins[1:]), LARGEST // 2)
    spare, _ = versions.reduced(
        worth
        * frames.faces_in_the_air(
            outside, outside_faces, overhead.raised, np.maximum(ground.points, water), len(worth)
        ),
        frames.MOST_TRIANGLES,
    )
    return high, medium, Outside(*frames.untextured(store, spare, skins), None), overhead


def _lies_on(ground: Floats, water: float, model: Model, skins: Sequence[Skin | None]) -> Mask:
    """The runs that a picture on the ground can stand for. It cannot shine, or show above the water."""
    x, y = np.rint(model.positions[:, :2]).clip(0, CELL).astype(int).T
    z, below = model.positions[:, 2], ground[y, x]
    gaps = np.where((below < water) & (water < z), np.inf, z - below)
    bottom, top = run_bounds(z, model)
    clearance = np.minimum(run_bounds(gaps, model)[1], run_means(gaps, model) + top - bottom)  # floors bridge dips
    lying: Mask = (clearance < LOW) & (model.run_paint[:, 4] == 0) & (run_alphas(model, skins) != Alpha.SHINING)
    return lying


def _textured(store: Store, model: Model, skins: tuple[Skin | None, ...], largest: int) -> Outside:
    """One atlas serves a face for each kind of alpha."""
    assert skins[0] is not None
    if not len(model.triangles):
        return Outside(model, (skins[0],), None)
    pictures = cache(lambda slot: picture_of(store, skins[slot]))
    masked = {slot for slot, skin in enumerate(skins) if skin and skin.alpha is Alpha.SHINING}
    atlas = make_atlas(model, [skin.side if skin else 1 for skin in skins], pictures, masked, largest)
    alphas, slots = np.unique(run_alphas(model, skins), return_inverse=True)
    picture = Image.fromarray(atlas.colour[::-1])
    asset = store.put(pack_skin(picture if alphas.any() else picture.convert("RGB")))
    paint = np.column_stack([np.full((len(slots), 4), 255), model.run_paint[:, 4]]).astype(np.uint8)
    repeats = np.full(len(alphas) + 1, CELL, np.float32)
    model = model._replace(uvs=atlas.uvs, run_slot=slots.astype(np.int32) + 1, run_paint=paint, repeats=repeats)
    own = (Skin(asset, picture.width, Alpha(alpha), ()) for alpha in alphas)
    emissive = None if atlas.emission is None else store.put(pack_picture(atlas.emission))
    return Outside(without_spares(model), (skins[0], *own), emissive)
