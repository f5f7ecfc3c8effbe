"""The sizes, bounds and materials of prims, which are found without meshing them."""

from collections.abc import Sequence

import numpy as np

from farshore.common.arrays import Floats, cross
from farshore.geometry.materials import Material, read_materials
from farshore.geometry.plants import plant_materials, plant_size
from farshore.geometry.prims import Prim, PrimShape

_MIN_SIZE = 1e-3  # metres; the least that OpenSimulator allows
_PLAIN_BOX = PrimShape()


def materials_of(prim: Prim) -> tuple[Material, ...]:
    """Return the material of each face of a prim. A plant has those of its species."""
    return read_materials(prim.faces) if prim.plant is None else plant_materials(prim.plant)


def prim_sizes(prims: Sequence[Prim]) -> Floats:
    """Return (n, 3) metres along each prim's own axes, as it is drawn."""
    scales = [prim.scale if prim.plant is None else plant_size(prim.plant, prim.scale) for prim in prims]
    sizes: Floats = np.abs(np.array(scales, np.float32).reshape(-1, 3)).clip(_MIN_SIZE)
    return sizes


def prim_boxes(prims: Sequence[Prim], generous: bool = False) -> Floats:
    """Return (n, 2, 3) metres: the lowest and the highest corner of an upright box around each prim.

    A `generous` box is twice as large for any prim but a plain box, since shear, twist or leaves reach beyond its size.
    """
    rotations = rotation_matrices(np.array([prim.rotation for prim in prims]))
    sizes = np.einsum("nij,nj->ni", np.abs(rotations), prim_sizes(prims))
    may_reach_beyond = [generous and (prim.shape != _PLAIN_BOX or prim.plant is not None) for prim in prims]
    reach = sizes * np.where(may_reach_beyond, 1.0, 0.5)[:, None]
    middles = np.array([prim.position for prim in prims]).reshape(-1, 3)
    return np.stack([middles - reach, middles + reach], axis=1)


def extents(prims: Sequence[Prim]) -> Floats:
    """Return (n, 2, 2) metres: the south-west and the north-east corner of all that each prim covers or lights."""
    footprints = prim_boxes(prims, generous=True)[..., :2]
    middles = footprints.mean(axis=1)
    light_radii = np.array([prim.light.radius if prim.light else 0 for prim in prims])[:, None]
    south_west = np.minimum(footprints[:, 0], middles - light_radii)
    north_east = np.maximum(footprints[:, 1], middles + light_radii)
    return np.stack([south_west, north_east], axis=1)


def rotation_matrices(quaternions: Floats) -> Floats:
    """Convert (n, 4) unit quaternions to (n, 3, 3) float32 matrices, whose columns are the turned axes."""
    quaternions = quaternions.reshape(-1, 4)
    xyz = quaternions[:, None, :3]
    w = quaternions[:, None, 3:]
    axes = np.eye(3)[None]
    turned: Floats = axes + 2 * cross(xyz, cross(xyz, axes) + w * axes)
    return turned.transpose(0, 2, 1).astype(np.float32)
