"""Landmarks are prims that belong to a region by themselves. So every level shows them as it does any object."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from farshore.baking.objects.textures import LARGEST
from farshore.common.errors import FarshoreError
from farshore.common.wording import free_name, listed
from farshore.editing.additions import additions, changing_additions, erase, record
from farshore.editing.lighthouse import LAMP_HEIGHT, lighthouse
from farshore.formats.errors import reading
from farshore.formats.heights.heightmap import MAX_HEIGHT
from farshore.formats.models import MAX_SIZE, ModelPart, Up, bounds_of, check_size, read_model
from farshore.formats.objects.llmesh import MOST_TRIANGLES, write_mesh
from farshore.geometry.materials import Material, write_materials
from farshore.geometry.meshes import face_mesh
from farshore.geometry.pose import Pose
from farshore.geometry.prim_builders import placed
from farshore.geometry.prim_measures import prim_boxes
from farshore.geometry.prims import MESH, Prim, Sculpt
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import CELL
from farshore.world.heights import Land
from farshore.world.records import Landmark
from farshore.world.snapshot import Snapshot
from farshore.world.world import World

LIGHTHOUSE = "lighthouse"


class LandmarkPlacement(NamedTuple):
    at: Sequence[float]  # metres on the grid. With no height, it stands on the ground or the water
    heading: float = 0.0
    scale: float = 1.0
    up: Up | None = None


def add_landmark(world: World, what: str, name: str | None, placement: LandmarkPlacement) -> tuple[str, list[str]]:
    """what: LIGHTHOUSE, or a model's path. Returns its name, and what was assumed."""
    with changing_additions(world) as asset_writer:
        x, y, *height = placement.at
        land = Land(world)
        if (cell_info := land.cell_info_at(x, y)) is None:
            raise FarshoreError(
                f"{x:.10g},{y:.10g} is in no region. --at takes metres on the grid, as `info` shows them."
            )
        ground, region = land.height_at(x, y), Snapshot.of(world).regions[cell_info.region]
        z = height[0] if height else cell_info.water if ground is None else max(ground, cell_info.water)
        if abs(z) > MAX_HEIGHT:
            raise FarshoreError(f"--at gives a height of {z:,.0f} m, and the limit is {MAX_HEIGHT:,.0f} m either way.")
        name = _free_name(world, name, Path(what).stem)
        prims, notes = (
            (_lighthouse_prims(placement), [])
            if what == LIGHTHOUSE
            else _model_prims(Path(what), placement, asset_writer)
        )
        turned = placed(prims, (0, 0, 0), placement.heading, placement.scale)
        objects = asset_writer.put_objects([replace(prim, name=name) for prim in turned])
        landmark = Landmark(objects, LAMP_HEIGHT * placement.scale if what == LIGHTHOUSE else None)
        record(world, region, name, landmark, Pose(x - region.block.col * CELL, y - region.block.row * CELL, z))
    return name, notes


def remove_landmark(world: World, name: str) -> None:
    with changing_additions(world):
        landmarks = additions(world, Landmark)
        if not (named := [landmark for landmark in landmarks if landmark.name == name]):
            known = listed([landmark.name for landmark in landmarks]) or "none"
            raise FarshoreError(f"{world.folder}: it has no landmark named {name!r}. Its landmarks are: {known}.")
        erase(world, named)


def _free_name(world: World, wanted: str | None, stem: str) -> str:
    taken = {landmark.name for landmark in additions(world, Landmark)}
    if wanted in taken:
        raise FarshoreError(f"{world.folder}: it already has a landmark named {wanted!r}. Remove it, or change --name.")
    return wanted or free_name(stem, taken.__contains__)


def _lighthouse_prims(placement: LandmarkPlacement) -> list[Prim]:
    prims = lighthouse()
    height = prim_boxes(prims)[:, 1, 2].max() * placement.scale
    if height > MAX_SIZE:
        raise FarshoreError(
            f"The lighthouse would be {height:,.0f} m tall, and the limit is {MAX_SIZE:,.0f} m. Give a smaller --scale."
        )
    return prims


def _model_prims(path: Path, placement: LandmarkPlacement, asset_writer: AssetWriter) -> tuple[list[Prim], list[str]]:
    """With the middle of its base on the origin."""
    with reading(path):
        parts, notes = read_model(path, placement.up)
        check_size(parts, placement.scale)
    low, high = bounds_of(parts)
    foot = np.array([*(low + high)[:2] / 2, low[2]])
    notes.append("it is {:.3g} x {:.3g} x {:.3g} m; --scale changes that".format(*(high - low) * placement.scale))
    if any(max(part.picture.size) > LARGEST for part in parts):
        notes.append(f"its textures are drawn at the limit of {LARGEST} pixels a side")
    return [prim for part in parts for prim in _mesh_prims(part.moved(np.eye(3), -foot), asset_writer)], notes


def _mesh_prims(part: ModelPart, asset_writer: AssetWriter) -> Iterator[Prim]:
    def filed(content: bytes) -> str:
        asset = asset_writer.put(content)
        asset_writer.filed[asset] = asset
        return asset

    faces = write_materials([Material(filed(part.png()))])
    vertices, all_triangles = part.face_mesh
    for triangles in np.array_split(all_triangles, math.ceil(len(all_triangles) / MOST_TRIANGLES)):
        used, numbers = np.unique(triangles, return_inverse=True)
        positions, normals, uvs = np.split(vertices[used], (3, 6), axis=1)
        middle, size = (positions.min(axis=0) + positions.max(axis=0)) / 2, np.ptp(positions, axis=0).clip(1e-3)
        mesh = write_mesh([[face_mesh((positions - middle) / size, normals * size, uvs, numbers)]])
        yield Prim(tuple(middle.tolist()), tuple(size.tolist()), faces=faces, sculpt=Sculpt(filed(mesh), MESH))
