"""Which version of each face to keep, if any, for a budget of triangles."""

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.geometry.materials import MOST_FACES
from farshore.geometry.model import ALL_GRADES, GRADES, Model
from farshore.geometry.model_editing import clustered, join_models, only_runs, triangle_areas, triangle_runs

_CLUSTERS = (0.12, 0.4, 1.2)  # metres
_WORTH_CLUSTERING = 48  # triangles of a face at its coarsest sound grade
_TIE_BREAK = 0.01  # of a face's worth; thousands of times what the search for a price resolves


class FaceReducer:
    """Each face at its own grades, and clustered too: many meshes have no usable coarse grade."""

    def __init__(self, model: Model) -> None:
        self._measure(model)
        cheapest = np.full(self.face_count, np.inf)
        sound = self._fidelity > 0.6
        np.minimum.at(cheapest, self._face[sound], model.run_triangles[sound])
        costly = only_runs(model, np.flatnonzero(self._is_finest & (cheapest[self._face] > _WORTH_CLUSTERING)))
        if len(costly.triangles):
            extras = [clustered(costly, size) for size in _CLUSTERS]
            extras = [extra._replace(run_grades=np.full_like(extra.run_grades, 1 << GRADES)) for extra in extras]
            self._measure(join_models([model, *extras], same_prims=True))

    def reduced(self, worth: Floats | Ints, budget: int) -> tuple[Model, Ints]:
        """The model with the most worth that fits, and the face of each of its runs. worth: of each face."""
        # Equal faces would all be bought at one price, or none of them, and leave the budget unspent.
        worth = worth * (1 + _TIE_BREAK * np.random.default_rng(0).random(len(worth)))
        gains = worth[self._face] * self._fidelity
        costs = self._model.run_triangles
        # Lagrange: at the right price for a triangle, each face can choose for itself.
        low, high = -40.0, 40.0
        for _ in range(24):
            middle = (low + high) / 2
            fits = costs[self._best(gains - 2**middle * costs)].sum() <= budget
            low, high = (low, middle) if fits else (middle, high)
        runs = self._best(gains - 2**high * costs)
        model = only_runs(self._model, runs)
        return model._replace(run_grades=np.full_like(model.run_grades, ALL_GRADES)), self._face[runs]

    def _best(self, profits: Floats) -> Ints:
        best = np.zeros(self.face_count)
        np.maximum.at(best, self._face, profits)
        winners = np.flatnonzero((profits == best[self._face]) & (profits > 0))
        chosen = np.full(self.face_count, -1)
        chosen[self._face[winners]] = winners
        return chosen[chosen >= 0]

    def _measure(self, model: Model) -> None:
        self._model = model
        # A face's first run is its finest.
        _, finest, self._face = np.unique(model.run_prim * MOST_FACES + model.run_face, True, True)
        self.face_count = len(finest)
        self._is_finest = finest[self._face] == np.arange(len(self._face))
        areas = np.bincount(triangle_runs(model), triangle_areas(model), len(self._face)) + 1e-9
        self.areas: Floats = areas[finest]
        # A version is as good as it keeps the face's area, and has triangles to follow its curves.
        kept, fewer = (
            areas / self.areas[self._face],
            1 / model.run_triangles - 1 / model.run_triangles[finest][self._face],
        )
        self._fidelity = np.minimum(kept, 1 / kept) * (1 - 2 * fewer).clip(0.5, 1)
