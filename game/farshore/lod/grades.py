"""Which grade of each prim to draw, so that a budget of triangles goes where it shows.

A prim's *size* is its radius over its distance. Each change of a prim to its next finer grade is a *refinement*, and
those that improve the most of the picture for each triangle are made first. So a wood becomes coarse before any of its
trees goes. No prim is made finer than could be seen.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask
from farshore.geometry.model import GRADES, Model
from farshore.geometry.model_editing import only_runs, without_unused_prims

GONE = GRADES  # the grade of a prim that is not drawn

# The least size of each grade, below which what it adds is under a pixel. Below the last, a prim is gone.
_MIN_SIZES = np.array([0.24, 0.06, 0.03, 0.012]) / 16
# How much of a prim's look each grade adds to the next coarser one. The coarsest adds the prim itself.
_GAINS = np.array([0.02, 0.06, 0.15, 1.0])
_TINY_WEIGHT = 1e-18  # stands for 0 in a division
_GRADE_BITS = 1 << np.arange(GRADES + 1)
# Triangles, falling by quarters of an octave from more than any need to less than one.
_SHARE_LIMITS = [2 ** (quarters / 4) for quarters in range(160, -2, -1)]
_RADIUS = 3  # the column of a model's spheres


class Culling(NamedTuple):
    """Groups of prims that are culled as one, so that only those in one view have to fit the budget together."""

    groups: Ints  # (prims,) the group of each
    sightings: Mask  # (views, groups) whether the view holds the group


def triangle_table(model: Model) -> Ints:
    """Return (prims, GRADES + 1): the triangles of each prim at each grade, and 0 for when it is gone."""
    columns = []
    for bit in _GRADE_BITS:
        in_grade = model.run_grades & bit > 0
        columns.append(np.bincount(model.run_prim, model.run_triangles * in_grade, len(model.spheres)))
    return np.stack(columns, axis=1).astype(np.int32)


def grade_bits(grades: Ints) -> Ints:
    """Return the bit that stands for each grade in a model's `run_grades`."""
    bits: Ints = _GRADE_BITS[grades]
    return bits


def choose_grades(
    table: Ints, sizes: Floats, budget: float, culling: Culling | None = None, worths: Floats | float = 1.0
) -> Ints:
    """Return each prim's grade, with the most detail that fits a budget of triangles.

    `table` is as `triangle_table` returns it, and `sizes` holds each prim's radius over its distance. With an endless
    budget every prim is at its finest, however small it is. `worths` scales how much each prim's look counts.
    """
    if math.isinf(budget):
        return np.zeros(len(table), int)
    groups, sightings = culling or Culling(np.zeros(len(table), int), np.ones((1, 1), bool))
    added = table[:, :-1] - table[:, 1:]
    # A prim that exceeds the budget even at its coarsest would keep all later ones from being drawn.
    is_made = (sizes[:, None] >= _MIN_SIZES) & (table[:, GRADES - 1, None] <= budget)
    prims, grades = _refinements_by_worth(added, worths * sizes**2, is_made)
    ordered_groups = groups[prims]
    ordered_triangles = added[prims, grades].astype(float)

    def exceeds_budget(count: int) -> bool:
        by_group = np.bincount(ordered_groups[:count], ordered_triangles[:count], sightings.shape[1])
        return bool((sightings @ by_group).max() > budget)

    if exceeds_budget(len(prims)):
        count = bisect_left(range(1, len(prims)), True, key=exceeds_budget)
        is_made[prims[count:], grades[count:]] = False
    chosen: Ints = GONE - np.logical_and.accumulate(is_made[:, ::-1], axis=1).sum(axis=1)
    return chosen


def triangles_needed(model: Model, distances: Floats) -> Ints:
    """Return the budget beyond which the model gains nothing, as seen from each of these distances in metres."""
    table = triangle_table(model)
    reaches = model.spheres[:, _RADIUS, None] / _MIN_SIZES  # the metres within which each grade shows
    farthest_first = np.argsort(-reaches, axis=None, kind="stable")
    totals = np.cumsum((table[:, :-1] - table[:, 1:]).ravel()[farthest_first])
    counts = np.searchsorted(-reaches.ravel()[farthest_first], -distances, side="right")
    needed: Ints = np.concatenate([[0], totals])[counts]
    return needed


def without_finer_grades(model: Model, finest_grades: Ints) -> Model:
    """Drop each prim's grades that are finer than its entry in (prims,) `finest_grades`, which serves for them."""
    finest_bits = grade_bits(finest_grades)[model.run_prim]
    finer_bits = finest_bits - 1
    run_grades = np.where(model.run_grades & finest_bits, model.run_grades | finer_bits, model.run_grades & ~finer_bits)
    return only_runs(model._replace(run_grades=run_grades.astype(np.int32)), np.flatnonzero(run_grades))


def at_one_grade(model: Model, budget: int) -> Model:
    """Return the model with one grade of each prim, for a view from so far off that all prims are equally near."""
    grades = choose_grades(triangle_table(model), model.spheres[:, _RADIUS], budget)
    runs = np.flatnonzero(model.run_grades & grade_bits(grades)[model.run_prim])
    return without_unused_prims(only_runs(model, runs))


def share_fairly(needs: Ints, weights: Floats, budget: float) -> Ints:
    """Meet each need up to a limit in proportion to its weight, so that the sum is within the budget."""

    def shares(limit: float) -> Ints:
        capped: Ints = np.minimum(needs, limit * weights / weights.max()).astype(int)
        return capped

    # The limit comes from a fixed list, so that a small change in one need leaves the other shares as they are.
    first_to_fit = bisect_left(_SHARE_LIMITS, True, key=lambda limit: bool(shares(limit).sum() <= budget))
    return shares(_SHARE_LIMITS[first_to_fit])


def _refinements_by_worth(added: Ints, weights: Floats, is_possible: Mask) -> tuple[Ints, Ints]:
    """Return the prim and the new grade of each refinement that changes its triangles, the most worthwhile first.

    `added` is the (prims, GRADES) triangles that each adds, and `is_possible` flags those that may be made.
    `weights` is how much of the picture each prim counts for.
    """
    prices = added / _GAINS / np.maximum(weights, _TINY_WEIGHT)[:, None]
    # From the coarsest grade on, since no refinement can come before those that lead to it.
    prices = np.maximum.accumulate(prices[:, ::-1], axis=1)
    prims, steps = np.nonzero((is_possible & (added != 0))[:, ::-1])
    order = np.argsort(prices[prims, steps], kind="stable")
    return prims[order], GRADES - 1 - steps[order]
