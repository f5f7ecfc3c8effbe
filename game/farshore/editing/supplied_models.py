"""A user's model of a region as its `high` level: aligned, cropped to each cell, and reduced."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from farshore.baking.overflight.atlas import make_atlas
from farshore.common.arrays import Floats, cross
from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.common.wording import counted
from farshore.editing.additions import additions, changing_additions, erase, record, region_named
from farshore.editing.remeshing import remeshed
from farshore.formats import odm
from farshore.formats.errors import FormatError, reading
from farshore.formats.models import MAX_SIZE, ModelPart, Up, bounds_of, check_size, read_model
from farshore.geometry.model import Model
from farshore.geometry.model_editing import join_models, model_of
from farshore.geometry.pose import Pose
from farshore.terrain.cell_models import GROUND_TRIANGLES, HIGH_TRIANGLES, cropped_to_cell
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import CELL, Block
from farshore.world.heights import Land
from farshore.world.models import pack_model
from farshore.world.records import SuppliedModel
from farshore.world.world import World

_OWNS_GROUND = 0.85  # a model that covers this share of a cell is taken to include its ground
_FLUSH = 0.01  # metres that a model which ends on the region's edge may be out by


class Alignment(NamedTuple):
    up: Up | None = None
    scale: float = 1.0
    heading: float = 0.0
    offset: tuple[float, float, float] | None = None  # where its origin goes, from the region's corner


def install_model(world: World, path: Path, region_name: str | None, alignment: Alignment) -> tuple[str, list[str]]:
    """Returns the region's name, and what was assumed."""
    with changing_additions(world) as asset_writer, reading(path):
        name, region = region_named(world, region_name)
        erase(world, [added for added in additions(world, SuppliedModel) if added.region == name])
        land = Land(world)
        parts, notes = _aligned(path, alignment, region.block, land)
        cells = list(Block(0, 0, *region.block[2:]).cells())
        kept = reduced = 0
        for col, row in track(cells, "Reducing the model", len(cells)):
            own = [part.moved(np.eye(3), np.array([-col * CELL, -row * CELL, 0.0])) for part in parts]
            model = cropped_to_cell(join_models([_model(part, slot) for slot, part in enumerate(own)]))
            if len(model.triangles):
                _check_height(model, land.points((region.block.col + col, region.block.row + row)), region.water)
                owns_ground = _owns_ground(model)
                supplied = _supplied(model, parts, asset_writer, owns_ground)
                record(world, region, path.name, supplied, Pose(col * CELL, row * CELL, 0.0))
                kept += 1
                reduced += len(model.triangles) > _budget(owns_ground)
        if not kept:
            raise FormatError(f"no part of it lies over {name!r}. Check --offset and --scale.")
        low, high = bounds_of(parts)[:, :2]
        if (low < -_FLUSH).any() or (high > np.array([region.block.cols, region.block.rows]) * CELL + _FLUSH).any():
            notes.append("what lay outside the region was cut off")
        if reduced:
            limit = f"the limit of {HIGH_TRIANGLES:,} triangles a cell, ground included"
            notes.append(f"on {counted(reduced, 'cell')} it was reduced to {limit}")
    return name, notes


def remove_model(world: World, region_name: str | None) -> str:
    with changing_additions(world):
        name, _ = region_named(world, region_name)
        if not (own := [added for added in additions(world, SuppliedModel) if added.region == name]):
            raise FarshoreError(f"{world.folder}: {name!r} has no supplied model.")
        erase(world, own)
    return name


def _aligned(path: Path, alignment: Alignment, block: Block, land: Land) -> tuple[list[ModelPart], list[str]]:
    surveyed = odm.model_offset(path)
    parts, notes = read_model(path, alignment.up or (None if surveyed is None else "z"), usual_up=None)
    check_size(parts, alignment.scale)
    cos, sin = math.cos(math.radians(alignment.heading)), math.sin(math.radians(alignment.heading))
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) * alignment.scale
    parts = [part.moved(turn, np.zeros(3)) for part in parts]
    (low, high), size = bounds_of(parts), np.array(block[2:]) * CELL
    middle, corner = (low + high)[:2] / 2, np.array(block[:2]) * CELL
    if alignment.offset:
        offset: Floats = np.array(alignment.offset)
    elif surveyed is not None:
        offset = surveyed
        notes.append("it was placed by OpenDroneMap's coords.txt")
    elif corner.any() and (np.abs(middle - corner - size / 2) < size / 2).all():
        offset = np.array([*-corner, 0])
        notes.append("it was taken to be in metres on the grid; --offset changes that")
    elif (low[:2] > -0.1 * (high - low)[:2]).all() and (middle < size).all():
        offset = np.zeros(3)
        notes.append("it was taken to be in metres from the region's south-west corner; --offset changes that")
    else:
        ground = land.height_at(*(corner + size / 2))
        offset = np.array([*(size / 2 - middle), (ground or 0.0) - low[2]])
        notes.append("it was stood on the ground in the middle of the region; --offset changes that")
    return [part.moved(np.eye(3), offset) for part in parts], notes


def _model(part: ModelPart, slot: int) -> Model:
    positions, normals, uvs = np.split(part.face_mesh.vertices, (3, 6), axis=1)
    return model_of(positions, normals, uvs, part.face_mesh.triangles, slot)


def _check_height(model: Model, ground: Floats | None, water: float) -> None:
    """Refuse a model so far above or below its cell that the miniature, which holds both, would be past the limit."""
    lowest, highest = (water, water) if ground is None else (float(ground.min()), float(ground.max()))
    heights = model.positions[:, 2]
    distance = max(lowest - heights.min(), heights.max() - max(highest, water))
    if distance > MAX_SIZE:
        raise FormatError(
            f"it would reach {distance:,.0f} m from the ground, and the limit is {MAX_SIZE:,.0f} m. Check --offset."
        )


def _owns_ground(model: Model) -> bool:
    a, b, c = model.positions[model.triangles.T]
    # Seen from above, less what is seen from below: a closed building adds nothing.
    return bool(cross(b - a, c - a)[:, 2].sum() / 2 > _OWNS_GROUND * CELL**2)


def _budget(owns_ground: bool) -> int:
    return HIGH_TRIANGLES if owns_ground else HIGH_TRIANGLES - GROUND_TRIANGLES


def _supplied(model: Model, parts: list[ModelPart], asset_writer: AssetWriter, owns_ground: bool) -> SuppliedModel:
    def pixels(slot: int) -> np.ndarray:
        return np.asarray(parts[slot].picture)[::-1]

    budget = _budget(owns_ground)
    if len(model.triangles) > budget:
        model, colour = remeshed(model, pixels, budget)
    else:
        uvs, colour, _ = make_atlas(model, [max(part.picture.size) for part in parts], pixels)
        model = model._replace(uvs=uvs, run_texture=0 * model.run_texture, repeats=model.repeats[:1])
    texture = parts[0]._replace(picture=Image.fromarray(colour[::-1])).png()
    return SuppliedModel(asset_writer.put(pack_model(model)), (asset_writer.put(texture),), owns_ground)
