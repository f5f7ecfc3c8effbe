"""Which grade of each prim to draw, so that a budget of triangles goes where it shows."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.geometry.model import GRADES, Model
from farshore.geometry.model_editing import only_runs, without_unused_prims

GONE = GRADES
# A prim's radius over its distance, at which the viewer steps to the next grade; then at which we drop it.
_STEPS = np.array([0.24, 0.06, 0.03, 0.012])
_MOST_BOOST = 16.0  # of every size; beyond it, what is gained is under a pixel
_BITS = 1 << np.arange(GRADES + 1)
_LIMITS = [2 ** (step / 4) for step in range(160, -2, -1)]  # triangles, from more than any need to less than one


def triangle_table(model: Model) -> Ints:
    """(prims, GRADES + 1) triangles of each prim at each grade, and none when it is gone."""
    counts = [
        np.bincount(model.run_prim, model.run_triangles * (model.run_grades & bit > 0), len(model.spheres))
        for bit in _BITS
    ]
    return np.stack(counts, axis=1).astype(np.int32)


class _Refinements(NamedTuple):
    """Every prim's steps to a finer grade, in the order in which they are taken as all sizes are boosted."""

    prims: Ints
    boosts: Floats  # at which each happens
    spent: Ints  # the most triangles that there have been, up to each


def _refinements(table: Ints, sizes: Floats) -> _Refinements:
    boosts = _STEPS / np.maximum(sizes, 1e-9)[:, None]
    order = np.argsort(boosts, axis=None, kind="stable")
    spent = np.cumsum((table[:, :-1] - table[:, 1:]).ravel()[order])
    return _Refinements(order // GRADES, boosts.ravel()[order], np.maximum.accumulate(spent))


def choose_grades(table: Ints, sizes: Floats, budget: float) -> Ints:
    """The most detail that fits, shared out as the viewer would. sizes: each prim's radius over its distance."""
    # A prim that exceeds the budget even at its coarsest would keep all smaller ones from being drawn.
    steps = _refinements(table, np.where(table[:, GRADES - 1] <= budget, sizes, 0.0))
    taken = (steps.spent <= budget) & (steps.boosts <= _MOST_BOOST)
    grades: Ints = GONE - np.bincount(steps.prims[taken], minlength=len(table))
    return grades


def triangles_needed(model: Model, distances: Floats) -> Ints:
    """The budget beyond which the model gains nothing, as seen from each of these distances in metres."""
    steps = _refinements(triangle_table(model), model.spheres[:, 3])
    taken = np.searchsorted(steps.boosts, _MOST_BOOST / distances, side="right")
    needed: Ints = np.concatenate([[0], steps.spent])[taken]
    return needed


def at_one_grade(model: Model, budget: int) -> Model:
    """Only what the budget allows of each prim, for a view from so far off that all are equally near."""
    grades = choose_grades(triangle_table(model), model.spheres[:, 3], budget)
    return without_unused_prims(only_runs(model, np.flatnonzero(model.run_grades & grade_bits(grades)[model.run_prim])))


def share_fairly(needs: Ints, weights: Floats, budget: float) -> Ints:
    """Give each its need, up to a limit in proportion to its weight, so that the sum is within the budget."""

    def shares(limit: float) -> Ints:
        capped: Ints = np.minimum(needs, limit * weights / weights.max()).astype(int)
        return capped

    # The limit moves in steps, so that a small change in one need leaves the other shares as they are.
    step = bisect_left(_LIMITS, True, key=lambda limit: bool(shares(limit).sum() <= budget))
    return shares(_LIMITS[step])


def grade_bits(grades: Ints) -> Ints:
    """To be compared with a model's run_grades."""
    bits: Ints = _BITS[grades]
    return bits
