"""The sizes, bounds and materials of prims, without meshing them."""

from collections.abc import Sequence

import numpy as np

from farshore.common.arrays import Floats, cross
from farshore.geometry.materials import Material, read_materials
from farshore.geometry.plants import plant_materials, plant_size
from farshore.geometry.prims import Prim, PrimShape

_THINNEST = 1e-3  # metres; the least that OpenSimulator allows


def materials_of(prim: Prim) -> tuple[Material, ...]:
    return read_materials(prim.faces) if prim.plant is None else plant_materials(prim.plant)


def prim_boxes(prims: Sequence[Prim], generous: bool = False) -> Floats:
    """Return (n, 2, 3) metres: the lowest and the highest corner of an upright box around each prim.

    generous: whether to allow for a sheared or twisted prim, or a tree, which reaches beyond its size.
    """
    turns = rotation_matrices(np.array([prim.rotation for prim in prims]))
    shares = np.array(
        [1.0 if generous and (prim.shape != PrimShape() or prim.plant is not None) else 0.5 for prim in prims]
    )
    half = np.einsum("nij,nj->ni", np.abs(turns), prim_sizes(prims)) * shares[:, None]
    middles = np.array([prim.position for prim in prims]).reshape(-1, 3)
    return np.stack([middles - half, middles + half], axis=1)


def extents(prims: Sequence[Prim]) -> Floats:
    """(n, 2, 2): the west and south, then east and north, of each prim and the light that it gives."""
    boxes = prim_boxes(prims, generous=True)[..., :2]
    middles = boxes.mean(axis=1)
    radii = np.array([prim.light.radius if prim.light else 0 for prim in prims])[:, None]
    return np.stack([np.minimum(boxes[:, 0], middles - radii), np.maximum(boxes[:, 1], middles + radii)], axis=1)


def prim_sizes(prims: Sequence[Prim]) -> Floats:
    """Return (n, 3) metres along each prim's own axes, as it is drawn."""
    scales = np.array([p.scale if p.plant is None else plant_size(p.plant, p.scale) for p in prims], np.float32)
    sizes: Floats = np.abs(scales.reshape(-1, 3)).clip(_THINNEST)
    return sizes


def rotation_matrices(quaternions: Floats) -> Floats:
    """(n, 3, 3), whose columns are the turned axes."""
    quaternions = quaternions.reshape(-1, 4)
    vector, w, axes = quaternions[:, None, :3], quaternions[:, None, 3:], np.eye(3)[None]
    turned: Floats = axes + 2 * cross(vector, cross(vector, axes) + w * axes)
    return turned.transpose(0, 2, 1).astype(np.float32)
