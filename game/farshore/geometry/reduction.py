"""Fits a model into a budget of triangles, by choosing for each face one of its runs, or none."""

from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask
from farshore.geometry.materials import MAX_FACES
from farshore.geometry.model import ALL_GRADES, GRADES, Model
from farshore.geometry.model_editing import clustered, join_models, only_runs, triangle_areas, triangle_runs

_CLUSTER_SIZES = (0.12, 0.4, 1.2)  # metres
_CLUSTERED_GRADE = 1 << GRADES  # the `run_grades` of a clustered run, which is none of the model's own
_MIN_SOUND_FIDELITY = 0.6  # a run with less no longer looks like its face
_MAX_UNCLUSTERED_TRIANGLES = 48  # a face is clustered if its coarsest sound run has more
_TIE_BREAK = 0.01  # of a face's worth; thousands of times what the search for a price resolves
_MAX_LOG_PRICE = 40.0  # the price of a triangle is sought between 2**-40 and 2**40
_BISECTIONS = 24


class KeptFaces(NamedTuple):
    """A model with at most one run for each face. All its runs belong to every grade."""

    model: Model
    faces: Ints  # (runs,) the face that each run shows, as an index into the reducer's faces


class _Candidates(NamedTuple):
    """The runs that a reducer chooses from."""

    model: Model
    faces: Ints  # (runs,) the face that each run shows
    is_finest: Mask  # (runs,) whether it is the finest run of its face
    fidelity: Floats  # (runs,) how well it stands in for that run, from 0 to 1
    face_areas: Floats  # (faces,) square metres


class FaceReducer:
    """Reduces one model to any number of budgets.

    A face can be kept at any of its own grades, or clustered, since many meshes have no usable coarse grade. Faces are
    numbered in the order of their prims. There are `face_count` of them, and `areas` holds their square metres.
    """

    def __init__(self, model: Model) -> None:
        self._candidates = _with_clustered_runs(_measured(model))
        self.areas = self._candidates.face_areas
        self.face_count = len(self.areas)

    def reduced(self, worth: Floats | Ints, budget: int) -> KeptFaces:
        """Return the model of at most `budget` triangles that keeps the most of its faces' (faces,) `worth`."""
        candidates = self._candidates
        # Equal faces would all be bought at one price, or none of them, and leave the budget unspent.
        worth = worth * (1 + _TIE_BREAK * np.random.default_rng(0).random(len(worth)))
        gains = worth[candidates.faces] * candidates.fidelity
        runs = self._best_runs(gains, self._lowest_price_within(budget, gains))
        model = only_runs(candidates.model, runs)
        return KeptFaces(_at_grades(model, ALL_GRADES), candidates.faces[runs])

    def _lowest_price_within(self, budget: int, gains: Floats) -> float:
        """Find the price of a triangle at which the faces, each choosing for itself, just keep within the budget.

        That price is the Lagrange multiplier of the budget.
        """
        too_low = -_MAX_LOG_PRICE
        enough = _MAX_LOG_PRICE
        for _ in range(_BISECTIONS):
            middle = (too_low + enough) / 2
            runs = self._best_runs(gains, price=2**middle)
            if self._candidates.model.run_triangles[runs].sum() <= budget:
                enough = middle
            else:
                too_low = middle
        return 2**enough

    def _best_runs(self, gains: Floats, price: float) -> Ints:
        """Return each face's most profitable run, at this price for a triangle. A face with no profit gets none."""
        faces = self._candidates.faces
        profits = gains - price * self._candidates.model.run_triangles
        best_profits = np.zeros(self.face_count)
        np.maximum.at(best_profits, faces, profits)
        winners = np.flatnonzero((profits == best_profits[faces]) & (profits > 0))
        chosen = np.full(self.face_count, -1)
        chosen[faces[winners]] = winners  # Of a face's equal runs, one remains.
        return chosen[chosen >= 0]


def _measured(model: Model) -> _Candidates:
    """Group a model's runs by face, and judge each against the face's first run, which is its finest."""
    face_keys = model.run_prim * MAX_FACES + model.run_face
    _, first_runs, faces = np.unique(face_keys, return_index=True, return_inverse=True)
    finest_runs = first_runs[faces]
    areas = np.bincount(triangle_runs(model), triangle_areas(model), len(faces)) + 1e-9  # They are divided by.

    # A run is as good as it keeps the face's area, and has triangles to follow its curves.
    area_ratio = areas / areas[finest_runs]
    coarseness = 1 / model.run_triangles - 1 / model.run_triangles[finest_runs]
    fidelity = np.minimum(area_ratio, 1 / area_ratio) * (1 - 2 * coarseness).clip(0.5, 1)
    is_finest = finest_runs == np.arange(len(faces))
    return _Candidates(model, faces, is_finest, fidelity, face_areas=areas[first_runs])


def _with_clustered_runs(candidates: _Candidates) -> _Candidates:
    """Add clustered runs for the faces that have no run which is both cheap and sound."""
    model = candidates.model
    is_sound = candidates.fidelity > _MIN_SOUND_FIDELITY
    fewest_triangles = np.full(len(candidates.face_areas), np.inf)
    np.minimum.at(fewest_triangles, candidates.faces[is_sound], model.run_triangles[is_sound])
    is_costly = fewest_triangles[candidates.faces] > _MAX_UNCLUSTERED_TRIANGLES
    costly = only_runs(model, np.flatnonzero(candidates.is_finest & is_costly))
    if not len(costly.triangles):
        return candidates
    coarser = [_at_grades(clustered(costly, size), _CLUSTERED_GRADE) for size in _CLUSTER_SIZES]
    return _measured(join_models([model, *coarser], same_prims=True))


def _at_grades(model: Model, grades: int) -> Model:
    return model._replace(run_grades=np.full_like(model.run_grades, grades))
