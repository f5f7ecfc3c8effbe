"""The faces that an impostor keeps whole, with their own shape and texture. All others become cards."""

from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask
from farshore.geometry.materials import MAX_FACES
from farshore.geometry.model import ALL_GRADES, Model
from farshore.geometry.model_editing import join_models, only_runs, run_areas, run_bounds

_MAX_AREA_CHANGE = 0.15  # A coarser grade that gains or loses more of its face's area is not the same shape.
_MAX_WHOLE_TRIANGLES = 2_000  # of one face; cards stand better for one that is made of more


class FaceGrades(NamedTuple):
    """A model's faces at their finest grade, and the coarser grades that may stand for them."""

    finest: Model  # with one run for each face
    face_areas: Floats  # (faces,) square metres
    coarser: Model
    coarser_faces: Ints  # (runs,) the face that each of those runs is a grade of
    coarser_errors: Floats  # (runs,) metres by which its bounds differ from that face's


class WholeFaces(NamedTuple):
    """Some faces, each at one grade."""

    model: Model
    is_kept: Mask  # (faces,)


def split_grades(model: Model) -> FaceGrades:
    """Part a model's finest grades from its others. A grade that has lost its face's area is dropped."""
    _, finest_runs, run_faces = np.unique(model.run_prim * MAX_FACES + model.run_face, True, True)
    is_coarser = finest_runs[run_faces] != np.arange(len(run_faces))  # A face's first run is its finest.
    is_plain = model.run_triangles[finest_runs] <= _MAX_WHOLE_TRIANGLES
    coarser_runs = np.flatnonzero(is_coarser & is_plain[run_faces])
    finest = only_runs(model, finest_runs)
    coarser = only_runs(model, coarser_runs)
    faces = run_faces[coarser_runs]

    areas = run_areas(finest)
    area_ratios = run_areas(coarser) / (areas[faces] + 1e-9)
    finest_bounds = np.hstack(run_bounds(finest.positions, finest))
    errors = np.abs(np.hstack(run_bounds(coarser.positions, coarser)) - finest_bounds[faces]).max(axis=1, initial=0)
    sound = np.flatnonzero(np.abs(area_ratios - 1) <= _MAX_AREA_CHANGE)
    return FaceGrades(finest, areas, only_runs(coarser, sound), faces[sound], errors[sound])


def choose_whole_faces(grades: FaceGrades, is_wanted: Mask, tolerance: float, budget: int, share: float) -> WholeFaces:
    """Keep every wanted face, if all fit in `budget` triangles.

    Otherwise keep, in a `share` of the budget, those with the most area for each triangle. A face takes its coarsest
    grade whose bounds are within `tolerance` metres.
    """
    costs = grades.finest.run_triangles.copy()
    coarser_costs = grades.coarser.run_triangles
    usable = np.flatnonzero((grades.coarser_errors <= tolerance) & (coarser_costs < costs[grades.coarser_faces]))
    cheapest_last = usable[np.argsort(-coarser_costs[usable], kind="stable")]
    stand_ins = np.full(len(costs), -1)
    stand_ins[grades.coarser_faces[cheapest_last]] = cheapest_last
    costs[grades.coarser_faces[cheapest_last]] = coarser_costs[cheapest_last]

    is_kept = is_wanted.copy()
    if costs[is_kept].sum() > budget:
        candidates = np.flatnonzero(is_kept & (costs <= _MAX_WHOLE_TRIANGLES))
        best_first = candidates[np.argsort(-grades.face_areas[candidates] / costs[candidates], kind="stable")]
        is_kept[:] = False
        is_kept[best_first[np.cumsum(costs[best_first]) <= budget * share]] = True

    at_finest = only_runs(grades.finest, np.flatnonzero(is_kept & (stand_ins < 0)))
    at_coarser = only_runs(grades.coarser, stand_ins[is_kept & (stand_ins >= 0)])
    model = join_models([at_finest, at_coarser], same_prims=True)
    return WholeFaces(model._replace(run_grades=np.full_like(model.run_grades, ALL_GRADES)), is_kept)
