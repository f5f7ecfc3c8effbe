"""Which faces of a built-up cell show from outside, and how much. A sealed room's contents do not show at all."""

from typing import NamedTuple

import numpy as np

from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.photographs import photograph_runs
from farshore.baking.overflight.viewpoints import FOV, low_viewpoints, viewpoints
from farshore.common.arrays import Floats
from farshore.geometry.pose import Pose
from farshore.geometry.reduction import KeptFaces
from farshore.scene.model_camera import ModelCamera
from farshore.terrain.cell_models import GROUND_TRIANGLES, HIGH_TRIANGLES

_PHOTOGRAPH_SIDE = 768  # pixels; each then covers about half a metre of a whole cell


class Visibility(NamedTuple):
    """What the photographs from outside showed."""

    pixels: Floats  # (faces,) how many pixels showed each face, in all the photographs together
    exterior: KeptFaces  # the faces that showed most, in as many triangles as a `high` has for its structures


def photograph_from_outside(cell: BuiltCell, camera: ModelCamera) -> Visibility:
    """Photograph a cell from all round, and count the pixels of each face. The camera is from `open_camera`."""
    run_faces = cell.photographed.faces
    run_pixels = np.zeros(1 + len(run_faces))  # The first is for the ground and the sky.
    for pose in _poses(cell):
        camera.stand(pose, FOV, _PHOTOGRAPH_SIDE)
        run_pixels += np.bincount(photograph_runs(camera).ravel(), minlength=len(run_pixels))
    pixels = np.bincount(run_faces, run_pixels[1:], cell.reducer.face_count).astype(float)
    return Visibility(pixels, exterior=cell.reducer.reduced(pixels, HIGH_TRIANGLES - GROUND_TRIANGLES))


def _poses(cell: BuiltCell) -> list[Pose]:
    if not len(cell.photographed.faces):
        return []
    lowest_floor = max(cell.water, float(cell.ground.points.min()))
    return viewpoints(cell.box) + low_viewpoints(cell.box, lowest_floor)
