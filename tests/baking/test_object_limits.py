"""A cell's model keeps whole what is within its limits, and names what is past one with the cause."""

import numpy as np
import pytest

from farshore.baking.objects import meshing
from farshore.baking.objects.shapes import ShapeLibrary
from farshore.geometry.prims import Prim
from farshore.geometry.reduction import FaceReducer
from farshore.importing import objects
from tests.support import archives
from tests.support.archives import block, linked, new_uuid, part, write_oar
from tests.support.imported_objects import imported, named, triangles_of_each_prim


def boxes(count):
    return [Prim((number % 500 / 2, number // 500 / 2, 30.0), (0.25, 0.25, 0.25)) for number in range(count)]


def test_as_many_boxes_as_a_cell_may_hold_are_whole():
    built = meshing.build_model(boxes(objects.MAX_PRIMS_IN_A_CELL), ShapeLibrary(lambda _: None), lambda _: None)
    assert (len(built.model.triangles), built.reductions) == (12 * 200_000, ())


def test_equal_faces_fill_an_impostors_budget():
    reducer = FaceReducer(meshing.build_model(boxes(2000), ShapeLibrary(lambda _: None), lambda _: None).model)
    model, _ = reducer.reduced(reducer.areas, 6000)
    assert 5900 < len(model.triangles) <= 6000


@pytest.mark.parametrize(("budget", "loss"), [(2000, "drawn coarser"), (200, "left out")])
def test_a_cell_past_its_triangles_coarsens_before_it_drops_and_says_so(farshore, monkeypatch, budget, loss):
    monkeypatch.setattr(meshing, "MAX_TRIANGLES", budget)
    rings = [named(f"Ring {size}", linked(part((20 * size, 9, 40), (size,) * 3, shape="torus"))) for size in (2, 4, 9)]
    write_oar("a.oar", objects=[*rings, named("Pin", block((9, 9, 31), (0.01, 0.01, 0.01)))])
    farshore("import", "a.oar", "-o", "w", "--no-bake")
    warnings = farshore("bake", "w", "--jobs", 1).err.splitlines()
    counts = triangles_of_each_prim()
    assert sum(counts) <= budget
    assert all(counts) == (loss == "drawn coarser")
    assert any(all(words in line for words in ("'Harbour'", "'Ring 2'", loss, "triangles")) for line in warnings)


def test_a_mesh_of_too_many_faces_is_named(farshore):
    mesh = archives.llmesh([(np.eye(3) / 2, [[0, 1, 2]])] * 10)
    thing = named("Statue", linked(part((9, 9, 40), (1, 1, 1), sculpt=(new_uuid(1), 5))))
    warning = imported(farshore, thing, assets={new_uuid(1): mesh}).err
    assert "'Statue'" in warning
    assert "limit of 8 faces" in warning
    assert triangles_of_each_prim() == [8]
