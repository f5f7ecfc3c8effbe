"""Adding and removing landmarks.

A landmark is a set of prims that belongs to a region, apart from its imported objects. So every level shows it as it
shows any object, and it stays when the region is imported again.
"""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from farshore.baking.objects.textures import MAX_TEXTURE_SIDE
from farshore.common.errors import FarshoreError
from farshore.common.wording import free_name, listed
from farshore.editing.additions import AdditionReport, additions, changing_additions
from farshore.editing.lighthouse import LAMP_HEIGHT, lighthouse
from farshore.formats.errors import reading
from farshore.formats.heights.heightmap import MAX_HEIGHT
from farshore.formats.models import MAX_SIZE, ModelPart, Up, bounds_of, check_size, read_model
from farshore.formats.objects.llmesh import MAX_FACE_TRIANGLES, write_mesh
from farshore.formats.pictures import encode_png
from farshore.geometry.materials import Material, write_materials
from farshore.geometry.meshes import face_mesh
from farshore.geometry.pose import Pose
from farshore.geometry.prim_builders import placed
from farshore.geometry.prim_measures import prim_boxes
from farshore.geometry.prims import MESH, Prim, Sculpt
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import CELL
from farshore.world.heights import Land
from farshore.world.records import AdditionRow, Landmark, RegionRow
from farshore.world.region_additions import delete_additions, insert_addition
from farshore.world.snapshot import Snapshot
from farshore.world.world import World

LIGHTHOUSE = "lighthouse"
_MIN_PRIM_SIDE = 1e-3  # metres; a flat part is divided by its thickness


class LandmarkPlacement(NamedTuple):
    """Where the user wants a landmark, and how it is turned and scaled."""

    at: Sequence[float]  # X, Y and perhaps Z, in metres on the grid. With no Z, it stands on the ground or the water.
    heading: float = 0.0
    scale: float = 1.0
    up: Up | None = None  # which axis of a model's file points up


class _Site(NamedTuple):
    """Where a landmark's foot goes."""

    region: RegionRow
    pose: Pose  # from the region's south-west corner


def add_landmark(world: World, what: str, name: str | None, placement: LandmarkPlacement) -> AdditionReport:
    """Add a landmark. `what` is LIGHTHOUSE or the path of a model, and gives the name if there is none."""
    with changing_additions(world) as asset_writer:
        site = _find_site(world, placement.at)
        name = _unused_name(world, name, Path(what).stem)
        if what == LIGHTHOUSE:
            prims = _lighthouse_prims(placement.scale)
            notes: list[str] = []
            beacon = LAMP_HEIGHT * placement.scale
        else:
            prims, notes = _model_prims(Path(what), placement, asset_writer)
            beacon = None
        prims = placed(prims, (0, 0, 0), placement.heading, placement.scale)
        objects = asset_writer.put_objects([replace(prim, name=name) for prim in prims])
        landmark = Landmark(objects, beacon)
        insert_addition(world, AdditionRow(region=site.region.id, name=name, content=landmark, placement=site.pose))
    return AdditionReport(name, notes)


def remove_landmark(world: World, name: str) -> None:
    """Remove the landmark of exactly this name."""
    with changing_additions(world):
        landmarks = additions(world, Landmark)
        named = [landmark for landmark in landmarks if landmark.name == name]
        if not named:
            known = listed([landmark.name for landmark in landmarks]) or "none"
            raise FarshoreError(f"{world.folder}: it has no landmark named {name!r}. Its landmarks are: {known}.")
        delete_additions(world, named)


def _find_site(world: World, at: Sequence[float]) -> _Site:
    x, y, *given_height = at
    land = Land(world)
    cell_info = land.cell_info_at(x, y)
    if cell_info is None:
        raise FarshoreError(f"{x:.10g},{y:.10g} is in no region. --at takes metres on the grid, as `info` shows them.")
    if given_height:
        z = given_height[0]
    else:
        ground = land.height_at(x, y)
        z = cell_info.water if ground is None else max(ground, cell_info.water)
    if abs(z) > MAX_HEIGHT:
        raise FarshoreError(f"--at gives a height of {z:,.0f} m, and the limit is {MAX_HEIGHT:,.0f} m either way.")
    region = Snapshot.of(world).regions[cell_info.region]
    return _Site(region, Pose(x - region.block.col * CELL, y - region.block.row * CELL, z))


def _unused_name(world: World, wanted: str | None, default: str) -> str:
    """Return the wanted name, which must be free, or else the default, with a number if that is taken."""
    taken = {landmark.name for landmark in additions(world, Landmark)}
    if wanted in taken:
        raise FarshoreError(f"{world.folder}: it already has a landmark named {wanted!r}. Remove it, or change --name.")
    return wanted or free_name(default, taken.__contains__)


def _lighthouse_prims(scale: float) -> list[Prim]:
    """Return the lighthouse at its own size, unless it would be too tall at this scale."""
    prims = lighthouse()
    upper_corners = prim_boxes(prims)[:, 1]
    height = upper_corners[:, 2].max() * scale
    if height > MAX_SIZE:
        raise FarshoreError(
            f"The lighthouse would be {height:,.0f} m tall, and the limit is {MAX_SIZE:,.0f} m. Give a smaller --scale."
        )
    return prims


def _model_prims(path: Path, placement: LandmarkPlacement, asset_writer: AssetWriter) -> tuple[list[Prim], list[str]]:
    """Return a model's file as mesh prims with the middle of their base on the origin, and notes for the user."""
    with reading(path):
        parts, notes = read_model(path, placement.up)
        check_size(parts, placement.scale)
    low, high = bounds_of(parts)
    width, depth, height = (high - low) * placement.scale
    notes.append(f"it is {width:.3g} x {depth:.3g} x {height:.3g} m; --scale changes that")
    if any(max(part.picture.size) > MAX_TEXTURE_SIDE for part in parts):
        notes.append(f"its textures are drawn at the limit of {MAX_TEXTURE_SIDE} pixels a side")
    foot = (low + high) / 2
    foot[2] = low[2]
    prims = [prim for part in parts for prim in _mesh_prims(part.shifted(-foot), asset_writer)]
    return prims, notes


def _mesh_prims(part: ModelPart, asset_writer: AssetWriter) -> Iterator[Prim]:
    """Store a part's texture and triangles, and yield as many prims as a grid's limit on triangles calls for."""
    texture = _put_as_grid_asset(asset_writer, encode_png(part.picture))
    faces = write_materials([Material(texture)])
    prim_count = math.ceil(len(part.face_mesh.triangles) / MAX_FACE_TRIANGLES)
    for triangles in np.array_split(part.face_mesh.triangles, prim_count):
        used, renumbered = np.unique(triangles, return_inverse=True)
        positions, normals, uvs = np.split(part.face_mesh.vertices[used], (3, 6), axis=1)
        middle = (positions.min(axis=0) + positions.max(axis=0)) / 2
        size = np.ptp(positions, axis=0).clip(_MIN_PRIM_SIDE)
        unit_face = face_mesh((positions - middle) / size, normals * size, uvs, renumbered)
        mesh = _put_as_grid_asset(asset_writer, write_mesh([[unit_face]]))
        yield Prim(tuple(middle.tolist()), tuple(size.tolist()), faces=faces, sculpt=Sculpt(mesh, MESH))


def _put_as_grid_asset(asset_writer: AssetWriter, content: bytes) -> str:
    """Store a texture or a mesh, and return the UUID for prims to name it by. No grid gave it one, so its id serves."""
    asset = asset_writer.put(content)
    asset_writer.filed[asset] = asset
    return asset
