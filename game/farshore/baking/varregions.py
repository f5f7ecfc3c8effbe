"""One impostor for a whole varregion, of its own proportions."""

from typing import ClassVar

import numpy as np

from farshore.baking.jobs import MOST_TRIANGLES, Assets, GroundMeshes, Job, Single, Stores, grid_of
from farshore.terrain.pyramid import Grid
from farshore.terrain.tin import TOLERANCES, triangulate
from farshore.world.cells import CELL
from farshore.world.ground_mesh import pack_grades
from farshore.world.packing import pack_picture, unpack_picture
from farshore.world.store import AssetId

_PICTURE = 1024  # pixels along its longer side, at most


class RegionShapes(Job[GroundMeshes], frozen=True):
    gives: ClassVar[type] = GroundMeshes
    grids: tuple[AssetId | Assets, ...]  # of its cells, row by row
    cols: int
    walls: bool

    def run(self, stores: Stores) -> GroundMeshes:
        rows, points = len(self.grids) // self.cols, np.zeros((CELL + 1, CELL + 1), np.float32)
        summit = -np.inf, 0, 0
        for number, asset in enumerate(self.grids):
            own, place = grid_of(stores, asset).points, divmod(number, self.cols)
            ys, xs = (
                np.arange(CELL + 1) * count - at * CELL for count, at in zip((rows, self.cols), place, strict=True)
            )
            inside = (ys >= 0) & (ys <= CELL), (xs >= 0) & (xs <= CELL)
            points[np.ix_(*inside)] = own[np.ix_(ys[inside[0]], xs[inside[1]])]
            y, x = np.add(divmod(int(own.argmax()), CELL + 1), np.multiply(place, CELL)).tolist()
            summit = max(summit, (float(own.max()), round(y / rows), round(x / self.cols)))
        points[summit[1:]] = summit[0]
        tolerances = [tolerance * max(rows, self.cols) for tolerance in TOLERANCES]
        grades, errors = triangulate(*Grid.level(0)._replace(points=points), tolerances, MOST_TRIANGLES, self.walls)
        return GroundMeshes(
            float(points.min()), float(points.max()), stores.derived.put(pack_grades(grades)), tuple(errors)
        )


class RegionPicture(Job[Single], frozen=True):
    pictures: Assets  # of its cells, row by row; None is black
    cols: int

    def run(self, stores: Stores) -> Single:
        rows = len(self.pictures) // self.cols
        side = min(CELL, _PICTURE // max(rows, self.cols)) or 1
        pixels = np.zeros((rows, side, self.cols, side, 3), np.uint8)
        for number, asset in enumerate(self.pictures):
            if asset:
                pixels[number // self.cols, :, number % self.cols] = unpack_picture(stores.derived.get(asset), side)
        return Single(stores.derived.put(pack_picture(pixels.reshape(rows * side, -1, 3))))
