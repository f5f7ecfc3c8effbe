"""The placing of unit meshes at their prims, for all of a cell's prims at a time."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from farshore.baking.columns import LIGHT_COLUMNS, RUN_COLOUR_COLUMNS, UNIT_NORMAL
from farshore.common.arrays import Bytes, Floats, Ints, Mask, cross, ranges, starts_of, unit
from farshore.geometry.appearances import Appearance, TextureVariant
from farshore.geometry.meshes import NORMAL, POSITION, UV, FaceMesh
from farshore.geometry.model import Model
from farshore.geometry.model_editing import run_bounds
from farshore.geometry.prim_measures import rotation_matrices
from farshore.geometry.prims import Prim

_VERTICES_AT_A_TIME = 1 << 15  # This bounds the memory for the matrices that are repeated for each vertex.
_PLANAR_REPEATS = 2  # a metre, as a grid's viewer maps them
_MAX_USUAL_REPEAT = 64  # metres; a face that shows one texel would otherwise count as endless
_VERTEX_COLUMNS = 8  # in `FaceMesh.vertices`


class Runs(NamedTuple):
    """What each run of a model is made from. Each array is (runs,) int32."""

    prim: Ints
    mesh: Ints
    face: Ints
    grades: Ints  # bit g is set for grade g
    appearance: Ints


class _Transforms(NamedTuple):
    """The sizes, rotations and places of n prims, or of the prims of n vertices."""

    sizes: Floats  # (n, 3) metres
    rotations: Floats  # (n, 3, 3)
    origins: Floats  # (n, 3) metres

    def chosen(self, indices: Ints) -> "_Transforms":
        return _Transforms._make(values.take(indices, axis=0) for values in self)


class _Mappings(NamedTuple):
    """How the texture lies in n appearances, or in those of n vertices."""

    u_axes: Floats  # (n, 2); where a step along the mesh's u leads, once the texture is turned and repeated
    v_axes: Floats  # (n, 2); the same for its v
    offsets: Floats  # (n, 2)
    is_planar: Mask  # (n,); whether the texture is projected, and ignores the mesh's uvs

    def chosen(self, indices: Ints) -> "_Mappings":
        return _Mappings._make(values.take(indices, axis=0) for values in self)


class _Vertices(NamedTuple):
    """Vertices with the shapes and units that they have in a Model."""

    positions: Floats
    normals: Ints
    uvs: Floats


def assemble_model(
    prims: Sequence[Prim],
    sizes: Floats,
    runs: Runs,
    meshes: Sequence[FaceMesh],
    appearances: Sequence[Appearance],
    texture_slots: Sequence[TextureVariant],
) -> Model:
    """Copy each run's mesh to its prim, whose size is in the (prims, 3) metres of `sizes`.

    The numbers in `runs` count into `prims`, `meshes` and `appearances`. `texture_slots` has each slot's texture.
    """
    transforms = _Transforms(
        sizes=sizes,
        rotations=rotation_matrices(np.array([prim.rotation for prim in prims])),
        origins=np.array([prim.position for prim in prims], np.float32).reshape(-1, 3),
    )
    run_vertices = np.array([len(mesh.vertices) for mesh in meshes], np.int32)[runs.mesh]
    run_triangles = np.array([len(mesh.triangles) for mesh in meshes], np.int32)[runs.mesh]
    vertices = _place_vertices(runs, meshes, transforms, _mappings_of(appearances))
    slot_numbers = {texture: slot for slot, texture in enumerate(texture_slots)}
    run_slots = np.array([slot_numbers[appearance.texture] for appearance in appearances], np.int32)[runs.appearance]
    model = Model(
        positions=vertices.positions,
        normals=vertices.normals,
        uvs=vertices.uvs,
        triangles=_join_triangles(runs, meshes, run_vertices),
        run_vertices=run_vertices,
        run_triangles=run_triangles,
        run_prim=runs.prim,
        run_face=runs.face,
        run_grades=runs.grades,
        run_texture=run_slots,
        run_colour=_colours_of(appearances)[runs.appearance],
        spheres=_bounding_spheres(prims, transforms),
        repeats=np.zeros(len(texture_slots), np.float32),
        lights=_lights_of(prims),
    )
    return model._replace(repeats=_usual_repeats(model))


def _place_vertices(runs: Runs, meshes: Sequence[FaceMesh], transforms: _Transforms, mappings: _Mappings) -> _Vertices:
    unit_vertices = np.concatenate([np.empty((0, _VERTEX_COLUMNS), np.float32), *(mesh.vertices for mesh in meshes)])
    mesh_counts = np.array([len(mesh.vertices) for mesh in meshes], np.int32)
    mesh_starts = starts_of(mesh_counts)
    run_counts = mesh_counts[runs.mesh]
    run_starts = starts_of(run_counts)
    total = int(run_counts.sum())
    placed = _Vertices(
        np.empty((total, 3), np.float32), np.empty((total, 3), np.int8), np.empty((total, 2), np.float32)
    )
    _, first_runs = np.unique(run_starts // _VERTICES_AT_A_TIME, return_index=True)
    for first, end in pairwise([*first_runs, len(run_counts)]):
        counts = run_counts[first:end]
        vertices = unit_vertices.take(ranges(mesh_starts[runs.mesh[first:end]], counts), axis=0)
        vertex_transforms = transforms.chosen(np.repeat(runs.prim[first:end], counts))
        vertex_mappings = mappings.chosen(np.repeat(runs.appearance[first:end], counts))
        start = run_starts[first]
        for whole, part in zip(placed, _transform(vertices, vertex_transforms, vertex_mappings), strict=True):
            whole[start : start + len(part)] = part
    return placed


def _transform(vertices: Floats, transforms: _Transforms, mappings: _Mappings) -> _Vertices:
    """Take vertices of a FaceMesh from the unit cube into the cell, each by its own transform and mapping."""
    scaled = vertices[:, POSITION] * transforms.sizes
    unit_normals = unit(vertices[:, NORMAL])
    positions = np.einsum("nij,nj->ni", transforms.rotations, scaled) + transforms.origins
    normals = np.einsum("nij,nj->ni", transforms.rotations, unit(unit_normals / transforms.sizes))

    centred = vertices[:, UV] - 0.5  # A texture is turned and repeated about its middle.
    planar = np.flatnonzero(mappings.is_planar)
    centred[planar] = _planar_uvs(scaled[planar], unit_normals[planar])
    uvs = mappings.u_axes * centred[:, :1] + mappings.v_axes * centred[:, 1:] + mappings.offsets + 0.5
    return _Vertices(positions, np.rint(normals * UNIT_NORMAL).astype(np.int8), uvs)


def _planar_uvs(points: Floats, normals: Floats) -> Floats:
    """Project (n, 3) metres in a prim's own axes to (n, 2) uvs. U runs along the prim's x or y, and v across that."""
    x, y, _ = normals.T
    faces_along_x = np.abs(x) >= 0.5
    u_axes = np.column_stack([np.where(y > 0, -1, 1) * ~faces_along_x, np.sign(x) * faces_along_x, 0 * x])
    v_axes = cross(normals, u_axes)
    uvs: Floats = _PLANAR_REPEATS * np.column_stack([(u_axes * points).sum(axis=1), (v_axes * points).sum(axis=1)])
    return uvs


def _join_triangles(runs: Runs, meshes: Sequence[FaceMesh], run_vertices: Ints) -> Ints:
    """Return the (triangles, 3) int32 of all the runs, counting into the model's vertices."""
    unit_triangles = np.concatenate([np.empty((0, 3), np.int32), *(mesh.triangles for mesh in meshes)], dtype=np.int32)
    mesh_counts = np.array([len(mesh.triangles) for mesh in meshes], np.int32)
    counts = mesh_counts[runs.mesh]
    triangles: Ints = unit_triangles.take(ranges(starts_of(mesh_counts)[runs.mesh], counts), axis=0)
    triangles += np.repeat(starts_of(run_vertices), counts)[:, None]
    return triangles


def _mappings_of(appearances: Sequence[Appearance]) -> _Mappings:
    mappings = [appearance.mapping for appearance in appearances]
    return _Mappings(
        u_axes=np.array([mapping.u_axis for mapping in mappings], np.float32).reshape(-1, 2),
        v_axes=np.array([mapping.v_axis for mapping in mappings], np.float32).reshape(-1, 2),
        offsets=np.array([mapping.offset for mapping in mappings], np.float32).reshape(-1, 2),
        is_planar=np.array([appearance.planar for appearance in appearances], bool),
    )


def _colours_of(appearances: Sequence[Appearance]) -> Bytes:
    """Return a row of `Model.run_colour` for each appearance."""
    rows = [(*appearance.tint, 255 * appearance.shine) for appearance in appearances]
    return np.array(rows, np.uint8).reshape(-1, RUN_COLOUR_COLUMNS)


def _lights_of(prims: Sequence[Prim]) -> Floats:
    """Return `Model.lights`."""
    rows = [(*prim.position, *prim.light.colour, prim.light.radius) for prim in prims if prim.light]
    return np.array(rows, np.float32).reshape(-1, LIGHT_COLUMNS)


def _bounding_spheres(prims: Sequence[Prim], transforms: _Transforms) -> Floats:
    """Return `Model.spheres`. A plant's origin is at its foot, so its middle lies half its height further up."""
    is_plant = np.array([prim.plant is not None for prim in prims])
    up_axes = transforms.rotations[:, :, 2]
    middles = transforms.origins + is_plant[:, None] * up_axes * transforms.sizes / 2
    radii = np.linalg.norm(transforms.sizes, axis=1) / 2
    is_solid = [prim.plant is None and not prim.phantom for prim in prims]
    return np.column_stack([middles, radii, is_solid]).astype(np.float32)


def _usual_repeats(model: Model) -> Floats:
    """Return the (slots,) metres that one repeat of each texture usually spans. Large faces count for more."""
    run_metres = _run_diagonals(model.positions, model)
    run_repeats = _run_diagonals(model.uvs, model)
    spans = np.minimum(run_metres / (run_repeats + 1e-6), _MAX_USUAL_REPEAT)
    slot_count = len(model.repeats)
    weighted_spans = np.bincount(model.run_texture, spans * run_metres, slot_count)
    weights = np.bincount(model.run_texture, run_metres, slot_count)
    return (weighted_spans / (weights + 1e-9)).astype(np.float32)


def _run_diagonals(values: Floats, model: Model) -> Floats:
    """Return the diagonal of the box around each run's (vertices, n) values."""
    lows, highs = run_bounds(values, model)
    diagonals: Floats = np.linalg.norm(highs - lows, axis=1)
    return diagonals
