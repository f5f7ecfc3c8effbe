"""Which grade of each prim to draw, so that a budget of triangles goes where it shows."""

import numpy as np

from game.arrays import Floats, Ints
from game.world.model import GRADES, Model

GONE = GRADES
# A prim's radius over its distance, at which the viewer steps to the next grade; then at which we drop it.
_STEPS = np.array([0.24, 0.06, 0.03, 0.012])
_MOST_BOOST = 16.0  # of every size; beyond it, what is gained is under a pixel
_BITS = 1 << np.arange(GRADES + 1)


def triangle_table(model: Model) -> Ints:
    """(prims, GRADES + 1) triangles of each prim at each grade, and none when it is gone."""
    counts = [
        np.bincount(model.run_prim, model.run_triangles * (model.run_grades & bit > 0), len(model.spheres))
        for bit in _BITS
    ]
    return np.stack(counts, axis=1).astype(np.int32)


def choose_grades(table: Ints, sizes: Floats, budget: float) -> Ints:
    """The most detail that fits, shared out as the viewer would. sizes: each prim's radius over its distance."""
    # Each step to a finer grade, in the order of the boost at which it happens, until the budget is spent.
    boosts = _STEPS / np.maximum(sizes, 1e-9)[:, None]
    order = np.argsort(boosts, axis=None, kind="stable")
    spent = np.cumsum((table[:, :-1] - table[:, 1:]).ravel()[order])
    affordable = np.maximum.accumulate(spent) <= budget
    taken = order[affordable & (boosts.ravel()[order] <= _MOST_BOOST)]
    grades: Ints = GONE - np.bincount(taken // GRADES, minlength=len(table))
    return grades


def grade_bits(grades: Ints) -> Ints:
    """To be compared with a model's run_grades."""
    bits: Ints = _BITS[grades]
    return bits
