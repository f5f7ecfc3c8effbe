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
from farshore.formats.models import MAX_SIZE, Part, Up, bounds_of, check_size, read_model
from farshore.formats.objects.llmesh import MOST_TRIANGLES, write_mesh
from farshore.geometry.materials import Paint, write_paints
from farshore.geometry.meshes import surface
from farshore.geometry.pose import Pose
from farshore.geometry.prim_builders import placed
from farshore.geometry.prim_measures import prim_boxes
from farshore.geometry.prims import MESH, Prim, Sculpt
from farshore.world.asset_writer import Depot
from farshore.world.cells import CELL
from farshore.world.heights import Land
from farshore.world.records import Landmark
from farshore.world.snapshot import Ledger
from farshore.world.world import World

LIGHTHOUSE = "lighthouse"


class Siting(NamedTuple):
    at: Sequence[float]  # metres on the grid. With no height, it stands on the ground or the water
    heading: float = 0.0
    scale: float = 1.0
    up: Up | None = None


def add_landmark(world: World, what: str, name: str | None, siting: Siting) -> tuple[str, list[str]]:
    """what: LIGHTHOUSE, or a model's path. Returns its name, and what was assumed."""
    with changing_additions(world) as depot:
        x, y, *height = siting.at
        land = Land(world)
        if (spot := land.spot_at(x, y)) is None:
            raise FarshoreError(
                f"{x:.10g},{y:.10g} is in no region. --at takes metres on the grid, as `info` shows them."
            )
        ground, region = land.height_at(x, y), Ledger.of(world).regions[spot.region]
        z = height[0] if height else spot.water if ground is None else max(ground, spot.water)
        if abs(z) > MAX_HEIGHT:
            raise FarshoreError(f"--at gives a height of {z:,.0f} m, and the limit is {MAX_HEIGHT:,.0f} m either way.")
        name = _free_name(world, name, Path(what).stem)
        prims, notes = (
            (_lighthouse_prims(siting), []) if what == LIGHTHOUSE else _model_prims(Path(what), siting, depot)
        )
        turned = placed(prims, (0, 0, 0), siting.heading, siting.scale)
        objects = depot.put_objects([replace(prim, name=name) for prim in turned])
        landmark = Landmark(objects, LAMP_HEIGHT * siting.scale if what == LIGHTHOUSE else None)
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


def _lighthouse_prims(siting: Siting) -> list[Prim]:
    prims = lighthouse()
    height = prim_boxes(prims)[:, 1, 2].max() * siting.scale
    if height > MAX_SIZE:
        raise FarshoreError(
            f"The lighthouse would be {height:,.0f} m tall, and the limit is {MAX_SIZE:,.0f} m. Give a smaller --scale."
        )
    return prims


def _model_prims(path: Path, siting: Siting, depot: Depot) -> tuple[list[Prim], list[str]]:
    """With the middle of its base on the origin."""
    with reading(path):
        parts, notes = read_model(path, siting.up)
        check_size(parts, siting.scale)
    low, high = bounds_of(parts)
    foot = np.array([*(low + high)[:2] / 2, low[2]])
    notes.append("it is {:.3g} x {:.3g} x {:.3g} m; --scale changes that".format(*(high - low) * siting.scale))
    if any(max(part.picture.size) > LARGEST for part in parts):
        notes.append(f"its textures are drawn at the limit of {LARGEST} pixels a side")
    return [prim for part in parts for prim in _mesh_prims(part.moved(np.eye(3), -foot), depot)], notes


def _mesh_prims(part: Part, depot: Depot) -> Iterator[Prim]:
    def filed(content: bytes) -> str:
        asset = depot.put(content)
        depot.filed[asset] = asset
        return asset

    faces = write_paints([Paint(filed(part.png()))])
    vertices, all_triangles = part.surface
    for triangles in np.array_split(all_triangles, math.ceil(len(all_triangles) / MOST_TRIANGLES)):
        used, numbers = np.unique(triangles, return_inverse=True)
        positions, normals, uvs = np.split(vertices[used], (3, 6), axis=1)
        middle, size = (positions.min(axis=0) + positions.max(axis=0)) / 2, np.ptp(positions, axis=0).clip(1e-3)
        mesh = write_mesh([[surface((positions - middle) / size, normals * size, uvs, numbers)]])
        yield Prim(tuple(middle.tolist()), tuple(size.tolist()), faces=faces, sculpt=Sculpt(filed(mesh), MESH))
