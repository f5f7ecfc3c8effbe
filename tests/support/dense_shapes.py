"""The shapes from which a dense region's meshes are put together. Lengths are metres, and Z is up."""

from typing import NamedTuple

import numpy as np

UP = np.array([0.0, 0.0, 1.0])


class Shape(NamedTuple):
    """Triangles with one material."""

    positions: np.ndarray  # (n, 3)
    normals: np.ndarray  # (n, 3)
    uvs: np.ndarray  # (n, 2)
    triangles: np.ndarray  # (m, 3)


def unit(vectors):
    """Return (..., 3) vectors scaled to a length of one."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def joined(shapes):
    """Return several shapes as one."""
    starts = np.cumsum([0] + [len(shape.positions) for shape in shapes])
    return Shape(
        np.concatenate([shape.positions for shape in shapes]),
        np.concatenate([shape.normals for shape in shapes]),
        np.concatenate([shape.uvs for shape in shapes]),
        np.concatenate([shape.triangles + start for shape, start in zip(shapes, starts, strict=False)]),
    )


def moved(shape, offset):
    """Return a shape in another place."""
    return shape._replace(positions=shape.positions + offset)


def rectangles(centres, across, along):
    """Return rectangles that face `across` x `along`. All three are (n, 3), and the last two are half of a side."""
    centres, across, along = np.broadcast_arrays(np.atleast_2d(centres), across, along)
    uvs = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    signs = uvs * 2 - 1
    positions = centres[:, None] + signs[:, :1] * across[:, None] + signs[:, 1:] * along[:, None]
    normals = unit(np.cross(across, along)).repeat(4, axis=0)
    triangles = np.arange(len(centres))[:, None, None] * 4 + np.array([(0, 1, 2), (0, 2, 3)])
    return Shape(positions.reshape(-1, 3), normals, np.tile(uvs, (len(centres), 1)), triangles.reshape(-1, 3))


def two_sided(shape):
    """Return a shape with a back to each triangle, which is lit as its front is. Makers build leaves like that."""
    return shape._replace(triangles=np.concatenate([shape.triangles, shape.triangles[:, ::-1]]))


def boxes(centres, sizes, axes=None):
    """Return boxes with (n, 3) centres and sizes. The rows of the (3, 3) `axes` are the directions of their sides."""
    axes = np.eye(3) if axes is None else np.asarray(axes)
    centres, sizes = np.broadcast_arrays(np.atleast_2d(centres), sizes)
    halves = [sizes[:, axis, None] / 2 * axes[axis] for axis in range(3)]
    sides = []
    for axis in range(3):
        for sign in (1, -1):
            sides.append(rectangles(centres + sign * halves[axis], sign * halves[axis - 2], halves[axis - 1]))
    return joined(sides)


def tube(path, radii, sides):
    """Return a tube along (n, 3) points, with a radius at each. A radius of zero closes it."""
    path = np.asarray(path, float)
    forward = unit(np.gradient(path, axis=0))
    first = unit(np.cross(forward, (0.83, 0.55, 0.09)))  # No path here runs along that direction.
    second = np.cross(forward, first)
    turns = np.linspace(0, 1, sides + 1)
    angles = 2 * np.pi * turns[:, None]
    normals = np.cos(angles) * first[:, None] + np.sin(angles) * second[:, None]
    positions = path[:, None] + normals * np.asarray(radii)[:, None, None]
    uvs = np.stack(np.meshgrid(turns, np.linspace(0, 1, len(path))), axis=-1)
    corners = np.arange(len(path) - 1)[:, None] * (sides + 1) + np.arange(sides)
    triangles = corners.reshape(-1, 1, 1) + np.array([(0, 1, sides + 2), (0, sides + 2, sides + 1)])
    return Shape(positions.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2), triangles.reshape(-1, 3))
