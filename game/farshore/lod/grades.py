"""Which grade of each prim to draw, so that a budget of triangles goes where it shows.

A prim's *size* is its radius over its distance. All sizes are multiplied by one *boost*, the largest that the budget
allows, and each prim then takes the grade that a grid's viewer would give to one of that size.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.geometry.model import GRADES, Model
from farshore.geometry.model_editing import only_runs, without_unused_prims

GONE = GRADES  # the grade of a prim that is not drawn

# The least size of each grade. The first three are those of a grid's viewer, and below the last a prim is gone.
_MIN_SIZES = np.array([0.24, 0.06, 0.03, 0.012])
_MAX_BOOST = 16.0  # beyond it, what is gained is under a pixel
_TINY_SIZE = 1e-9  # stands for 0 in a division
_GRADE_BITS = 1 << np.arange(GRADES + 1)
# Triangles, falling by quarters of an octave from more than any need to less than one.
_SHARE_LIMITS = [2 ** (quarters / 4) for quarters in range(160, -2, -1)]
_RADIUS = 3  # the column of a model's spheres


class _Refinements(NamedTuple):
    """Every change of a prim to its next finer grade, in the order in which they happen as the boost grows."""

    prims: Ints
    boosts: Floats  # at which each change happens
    triangles: Ints  # the most that all prims together have had, up to and with each change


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


def choose_grades(table: Ints, sizes: Floats, budget: float) -> Ints:
    """Return each prim's grade, with the most detail that fits a budget of triangles.

    `table` is as `triangle_table` returns it, and `sizes` holds each prim's radius over its distance. With an endless
    budget every prim is at its finest, however small it is.
    """
    if math.isinf(budget):
        return np.zeros(len(table), int)
    # A prim that exceeds the budget even at its coarsest would keep all smaller ones from being drawn.
    can_fit = table[:, GRADES - 1] <= budget
    refinements = _refinements(table, np.where(can_fit, sizes, 0.0))
    taken = (refinements.triangles <= budget) & (refinements.boosts <= _MAX_BOOST)
    grades: Ints = GONE - np.bincount(refinements.prims[taken], minlength=len(table))
    return grades


def triangles_needed(model: Model, distances: Floats) -> Ints:
    """Return the budget beyond which the model gains nothing, as seen from each of these distances in metres."""
    refinements = _refinements(triangle_table(model), model.spheres[:, _RADIUS])
    taken_counts = np.searchsorted(refinements.boosts, _MAX_BOOST / distances, side="right")
    needed: Ints = np.concatenate([[0], refinements.triangles])[taken_counts]
    return needed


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


def _refinements(table: Ints, sizes: Floats) -> _Refinements:
    boosts = _MIN_SIZES / np.maximum(sizes, _TINY_SIZE)[:, None]
    order = np.argsort(boosts, axis=None, kind="stable")
    added_triangles = table[:, :-1] - table[:, 1:]
    totals = np.cumsum(added_triangles.ravel()[order])
    # A finer grade may have fewer triangles, but what the budget allows must be one unbroken stretch of changes.
    return _Refinements(prims=order // GRADES, boosts=boosts.ravel()[order], triangles=np.maximum.accumulate(totals))
