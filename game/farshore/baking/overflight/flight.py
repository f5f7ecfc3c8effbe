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
from farshore.geometry.model_editing import (
    bounding_box,
    join_models,
    only_runs,
    run_bounds,
    run_means,
    without_unused_prims,
)
from farshore.geometry.reduction import FaceReducer
from farshore.scene.batches import batched, picture_of, run_alphas
from farshore.scene.model_camera import Attribute, ModelCamera
from farshore.terrain.cell_models import GROUND_TRIANGLES, HIGH_TRIANGLES, ground_model
from farshore.terrain.pyramid import Grid
from farshore.world.cells import CELL
from farshore.world.packing import pack_picture, pack_texture, unpack_maps
from farshore.world.records import Alpha, BakedTexture, MeshedObjects
from farshore.world.store import AssetId, Store

_MEDIUM_TRIANGLES = 6_000
_PHOTOGRAPHED = 120_000  # triangles
_SIDE = 768  # pixels
_TEXTURE_BYTES = 96 << 20


class Outside(NamedTuple):
    """A model in metres. Slot 0 is for its ground."""

    model: Model
    textures: tuple[BakedTexture, ...]
    emissive: AssetId | None  # of its structures


def fly_over(
    store: Store, model: Model, meshed_objects: MeshedObjects, ground: Grid, colour: AssetId, water: float
) -> tuple[Outside, Outside, Outside, Overhead]:
    """Its `high`, the structures of its `medium` and its `tile`, and the rest of that. colour: of the bare ground."""
    textures = (BakedTexture(colour, CELL, Alpha.OPAQUE, ()), *meshed_objects.textures)
    lamps = unpack_maps(store.get(meshed_objects.lamps)) if meshed_objects.lamps else None
    model = without_unused_prims(unburied(model, ground.points, water))
    box = bounding_box(model) or (0, 0, water, CELL, CELL, water)
    span = min(box[2], float(ground.points.min())), max(box[5], float(ground.points.max()))
    model = model._replace(repeats=np.concatenate([[CELL], model.repeats]).astype(np.float32))
    versions = FaceReducer(model._replace(run_texture=model.run_texture + 1))
    shown, faces = versions.reduced(versions.areas, _PHOTOGRAPHED)
    soil, sides = ground_model(ground, 2 * GROUND_TRIANGLES), viewpoints(box) if len(faces) else []
    leafy = leafy_slots(store, textures)

    def from_above(part: Model) -> Bytes:
        leaning = laid_down(join_models([soil, part]), leafy)
        with ModelCamera(batched(store, leaning, textures, _TEXTURE_BYTES), None, span) as camera:
            return picture_from_above(camera)

    with ModelCamera(batched(store, join_models([soil, shown]), textures, _TEXTURE_BYTES), lamps, span) as camera:
        seen = np.zeros(len(faces) + 1)
        for pose in sides + low_viewpoints(box, max(water, float(ground.points.min()))) if sides else ():
            camera.stand(pose, FOV, _SIDE)
            seen += np.bincount(camera.photograph(Attribute.RUN).view("<u4").ravel() & 0xFFFFFF, minlength=len(seen))
        shines = lamps is not None or bool(shown.run_colour[:, 4].any()) or Alpha.SHINING in run_alphas(shown, textures)
        picture = from_above(shown) if leafy[shown.run_texture].any() else picture_from_above(camera)
        overhead = survey_overhead(camera, picture, span, ground.points, water, sides[:30:3], shines, shown)
    worth = np.bincount(faces, seen[1:], versions.face_count)
    outside, outside_faces = versions.reduced(worth, HIGH_TRIANGLES - GROUND_TRIANGLES)
    lying = np.bincount(faces, _lies_on(ground.points, water, shown, textures), len(worth)) > 0
    large, large_faces = versions.reduced(worth * ~lying, _MEDIUM_TRIANGLES)
    rest = only_runs(shown, np.flatnonzero((worth[faces] > 0) & ~np.isin(faces, large_faces)))
    under = store.put(pack_picture(from_above(rest)))
    high = _textured(store, outside, textures, LARGEST)
    high = high._replace(model=join_models([ground_model(ground, GROUND_TRIANGLES), high.model]))
    medium = _textured(store, large, (BakedTexture(under, 2 * CELL, Alpha.OPAQUE, ()), *textures[1:]), LARGEST // 2)
    spare, _ = versions.reduced(
        worth
        * frames.faces_in_the_air(
            outside, outside_faces, overhead.raised, np.maximum(ground.points, water), len(worth)
        ),
        frames.MOST_TRIANGLES,
    )
    return high, medium, Outside(*frames.untextured(store, spare, textures), None), overhead


def _lies_on(ground: Floats, water: float, model: Model, textures: Sequence[BakedTexture | None]) -> Mask:
    """The runs that a picture on the ground can stand for. It cannot shine, or show above the water."""
    x, y = np.rint(model.positions[:, :2]).clip(0, CELL).astype(int).T
    z, below = model.positions[:, 2], ground[y, x]
    gaps = np.where((below < water) & (water < z), np.inf, z - below)
    bottom, top = run_bounds(z, model)
    clearance = np.minimum(run_bounds(gaps, model)[1], run_means(gaps, model) + top - bottom)  # floors bridge dips
    lying: Mask = (clearance < LOW) & (model.run_colour[:, 4] == 0) & (run_alphas(model, textures) != Alpha.SHINING)
    return lying


def _textured(store: Store, model: Model, textures: tuple[BakedTexture | None, ...], largest: int) -> Outside:
    """One atlas serves a face for each kind of alpha."""
    assert textures[0] is not None
    if not len(model.triangles):
        return Outside(model, (textures[0],), None)
    pictures = cache(lambda slot: picture_of(store, textures[slot]))
    masked = {slot for slot, texture in enumerate(textures) if texture and texture.alpha is Alpha.SHINING}
    atlas = make_atlas(model, [texture.side if texture else 1 for texture in textures], pictures, masked, largest)
    alphas, slots = np.unique(run_alphas(model, textures), return_inverse=True)
    picture = Image.fromarray(atlas.colour[::-1])
    asset = store.put(pack_texture(picture if alphas.any() else picture.convert("RGB")))
    material = np.column_stack([np.full((len(slots), 4), 255), model.run_colour[:, 4]]).astype(np.uint8)
    repeats = np.full(len(alphas) + 1, CELL, np.float32)
    model = model._replace(uvs=atlas.uvs, run_texture=slots.astype(np.int32) + 1, run_colour=material, repeats=repeats)
    own = (BakedTexture(asset, picture.width, Alpha(alpha), ()) for alpha in alphas)
    emissive = None if atlas.emission is None else store.put(pack_picture(atlas.emission))
    return Outside(without_unused_prims(model), (textures[0], *own), emissive)
