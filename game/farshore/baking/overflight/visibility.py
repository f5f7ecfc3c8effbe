"""Which faces of a built-up cell show from outside. A sealed room's contents do not show at all.

A region may have millions of triangles, and is photographed some seventy times. So the camera is shown only the
largest. A face that lost triangles is judged by a few points on it too, against the distances in those photographs.
"""

from typing import NamedTuple

import numpy as np

from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.photographs import open_camera, photograph_distances, photograph_runs
from farshore.baking.overflight.viewpoints import FOV, low_viewpoints, viewpoints
from farshore.common.arrays import Floats, Ints, Mask
from farshore.geometry.model import Model
from farshore.geometry.model_editing import random_triangles, triangle_runs, with_triangles
from farshore.geometry.pose import Pose
from farshore.scene.model_camera import ModelCamera

_PHOTOGRAPH_SIDE = 640  # pixels; each then covers about half a metre of a whole cell
_MAX_PHOTOGRAPHED_TRIANGLES = 60_000
_PROBES_A_FACE = 16
_MAX_PROBES = 200_000
_PROBE_MARGIN = 0.02  # metres by which a point may lie behind what shows, for the rounding of distances


class PhotographedFaces(NamedTuple):
    """The largest triangles of a cell's objects."""

    model: Model
    faces: Ints  # (runs,) the face that each run is a part of


def largest_triangles(cell: BuiltCell, is_wanted: Mask) -> PhotographedFaces:
    """Return the largest triangles of the faces that are wanted, as many as a camera can draw quickly."""
    triangle_faces = triangle_runs(cell.objects)
    chosen = np.flatnonzero(is_wanted[triangle_faces])
    if len(chosen) > _MAX_PHOTOGRAPHED_TRIANGLES:
        order = np.argpartition(-cell.triangle_areas[chosen], _MAX_PHOTOGRAPHED_TRIANGLES)
        chosen = np.sort(chosen[order[:_MAX_PHOTOGRAPHED_TRIANGLES]])
    model = with_triangles(cell.objects, cell.objects.triangles[chosen], triangle_faces[chosen])
    return PhotographedFaces(model, np.unique(triangle_faces[chosen]))


def photograph_from_outside(cell: BuiltCell) -> Mask:
    """Flag the faces that show in any photograph from all round."""
    face_count = len(cell.objects.run_prim)
    is_seen = np.zeros(face_count, bool)
    if not face_count:
        return is_seen
    photographed = largest_triangles(cell, np.ones(face_count, bool))
    lowest_floor = max(cell.water, float(cell.ground.points.min()))
    poses = viewpoints(cell.box) + low_viewpoints(cell.box, lowest_floor)
    with open_camera(cell, photographed.model) as camera:
        for pose in poses:
            camera.stand(pose, FOV, _PHOTOGRAPH_SIDE)
            run_pixels = np.bincount(photograph_runs(camera).ravel(), minlength=1 + len(photographed.faces))
            is_seen[photographed.faces] |= run_pixels[1:] > 0  # The first is for the ground and the sky.

        lost_triangles = cell.objects.run_triangles.copy()
        lost_triangles[photographed.faces] -= photographed.model.run_triangles
        doubtful = np.flatnonzero(~is_seen & (lost_triangles > 0))
        is_seen[_seen_by_probes(cell.objects, doubtful, camera, poses[::2])] = True
    return is_seen


def _seen_by_probes(objects: Model, faces: Ints, camera: ModelCamera, poses: list[Pose]) -> Ints:
    """Return those of the faces that have a point with nothing before it, from any of the poses."""
    probes_each = max(min(_PROBES_A_FACE, _MAX_PROBES // max(len(faces), 1)), 1)
    probe_faces = np.repeat(faces, probes_each)
    triangles = random_triangles(objects, probe_faces, np.random.default_rng(0))
    probes = objects.positions[triangles].mean(axis=1)

    is_seen = np.zeros(len(objects.run_prim), bool)
    for pose in poses:
        waiting = np.flatnonzero(~is_seen[probe_faces])
        if not len(waiting):
            break
        camera.stand(pose, FOV, _PHOTOGRAPH_SIDE)
        is_clear = _are_in_front(probes[waiting], pose, camera.project(probes[waiting]), photograph_distances(camera))
        is_seen[probe_faces[waiting[is_clear]]] = True
    return np.flatnonzero(is_seen)


def _are_in_front(points: Floats, pose: Pose, pixels: Floats, distances: Floats) -> Mask:
    """Flag the points that lie before all four pixels around them, so that none shows through a thin wall."""
    first_pixels = np.floor(np.nan_to_num(pixels - 0.5, nan=-1).clip(-1, len(distances))).astype(int)
    is_in_view = ((first_pixels >= 0) & (first_pixels < len(distances) - 1)).all(axis=1)
    cols, rows = first_pixels.clip(0, len(distances) - 2).T
    nearest = np.min([distances[rows + up, cols + right] for up in (0, 1) for right in (0, 1)], axis=0)
    own = np.linalg.norm(points - (pose.x, pose.y, pose.z), axis=1)
    is_in_front: Mask = is_in_view & (own <= nearest + _PROBE_MARGIN)
    return is_in_front
