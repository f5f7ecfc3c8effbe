"""The jobs that decode and grade each mesh and sculpt once, for all the cells and all the bakes that show it."""

from collections.abc import Iterable
from itertools import chain
from typing import ClassVar, NamedTuple

import numpy as np
from msgspec import Struct

from farshore.baking.job import Job, Stores
from farshore.baking.objects.shapes import MeshedShape, ShapeFace, ShapeLibrary, ShapeReader
from farshore.geometry.meshes import FaceMesh
from farshore.geometry.prims import Prim, Sculpt, Vector
from farshore.world.packing import MAX_MODEL_BYTES, pack, unpack
from farshore.world.store import AssetId, Store
from farshore.world.stored_prims import unpack_prims

_STEPS_PER_OCTAVE = 4  # Proportions are rounded to these, so that like prims in other cells share a job.
_MIN_SIDE = 1e-3  # metres


class ShapeUse(NamedTuple):
    """A mesh or a sculpt, and the proportions that it is graded for."""

    sculpt: Sculpt
    proportions: Vector  # with 1 for the longest side


class ShapeUses(Struct, frozen=True):
    """The distinct meshes and sculpts among some prims."""

    uses: tuple[ShapeUse, ...]

    def assets(self) -> list[AssetId]:
        return []


class ListShapes(Job[ShapeUses], frozen=True):
    """List the meshes and sculpts of a cell or a landmark. The lowest prim of each gives its proportions."""

    version: ClassVar[int] = 1
    result_type: ClassVar[type] = ShapeUses
    prims: AssetId

    def run(self, stores: Stores) -> ShapeUses:
        prims = unpack_prims(stores.sources.get(self.prims))
        # The last one counts. It does not depend on the order of the prims, and is seldom in a skybox.
        highest_first = sorted(prims, key=lambda prim: (prim.position[2], prim.scale), reverse=True)
        scales = {prim.sculpt: prim.scale for prim in highest_first if prim.sculpt and prim.plant is None}
        return ShapeUses(tuple(ShapeUse(sculpt, _proportions(scale)) for sculpt, scale in scales.items()))


class StoredShape(Struct, frozen=True):
    """A MeshedShape, whose mesh numbers count into its own asset."""

    sculpt: Sculpt
    meshes: AssetId  # the (8, n) vertices and the (3, n) triangles of each mesh in turn
    faces: tuple[ShapeFace, ...]
    triangles: tuple[int, ...]
    loss: str

    def assets(self) -> list[AssetId]:
        return [self.meshes]


class GradeShape(Job[StoredShape], frozen=True):
    """Decode a mesh or a sculpt map, and make its grades."""

    version: ClassVar[int] = 1
    result_type: ClassVar[type] = StoredShape
    use: ShapeUse
    asset: AssetId

    def run(self, stores: Stores) -> StoredShape:
        library = ShapeLibrary(lambda _: stores.sources.get(self.asset))
        shape = library.shape_of(Prim((0, 0, 0), self.use.proportions, sculpt=self.use.sculpt))
        meshes = stores.derived.put(pack([array.T for array in chain.from_iterable(library.meshes)]))
        return StoredShape(self.use.sculpt, meshes, tuple(shape.faces), tuple(shape.triangles), shape.loss)


class StoredShapeLibrary(ShapeLibrary):
    """A library that loads the shapes which have been graded, and meshes the others."""

    def __init__(self, read_shape: ShapeReader, derived: Store, stored: Iterable[StoredShape]) -> None:
        super().__init__(read_shape)
        self._derived = derived
        self._stored = {shape.sculpt: shape for shape in stored}
        self._loaded: dict[Sculpt, MeshedShape] = {}

    def shape_of(self, prim: Prim) -> MeshedShape:
        if prim.sculpt is None or prim.sculpt not in self._stored or prim.plant is not None:
            return super().shape_of(prim)
        if prim.sculpt not in self._loaded:
            self._loaded[prim.sculpt] = self._load(self._stored[prim.sculpt])
        return self._loaded[prim.sculpt]

    def _load(self, stored: StoredShape) -> MeshedShape:
        faces = [face._replace(mesh_number=len(self.meshes) + face.mesh_number) for face in stored.faces]
        arrays = [array.T for array in unpack(self._derived.get(stored.meshes), MAX_MODEL_BYTES)]
        self.meshes += map(FaceMesh, arrays[::2], arrays[1::2])
        return MeshedShape(faces, list(stored.triangles), stored.loss)


def _proportions(scale: Vector) -> Vector:
    sides = np.maximum(scale, _MIN_SIDE)
    steps = np.rint(np.log2(sides / sides.max()) * _STEPS_PER_OCTAVE)
    x, y, z = (2 ** (steps / _STEPS_PER_OCTAVE)).round(4).tolist()
    return x, y, z
