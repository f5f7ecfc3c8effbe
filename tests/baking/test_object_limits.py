"""What is within the limits on objects is kept whole, and what is past one is named with its cause."""

from pathlib import Path

import msgspec
import numpy as np
import pytest
import trimesh
from PIL import Image

from farshore.baking.objects import meshing
from farshore.geometry.materials import PLYWOOD
from farshore.geometry.meshes import grid_triangles
from farshore.geometry.prims import Prim
from farshore.geometry.reduction import FaceReducer
from farshore.importing import objects
from farshore.lod.grades import triangle_table
from farshore.world import catalog
from farshore.world.models import unpack_model
from farshore.world.world import World
from tests.support import archives
from tests.support.archives import block, linked, new_uuid, part, write_oar
from tests.support.files import contents


def named(name, xml):
    return xml.replace("Thing", name)


def imported(farshore, *things, **region):
    outcome = farshore("import", write_oar("a.oar", objects=things, **region), "-o", "w")
    assert outcome.code == 0, outcome.err
    return outcome


def triangles_of_each_prim(cell=(0, 0)):
    with World(Path("w")) as world:
        model = unpack_model(world.derived.get(catalog.meshed_objects_at(world, cell).model))
    return triangle_table(model)[:, 0].tolist()


@pytest.mark.parametrize("as_root", [False, True])
@pytest.mark.parametrize(
    ("member", "cause"),
    [
        (part((9, 9, 40), (64_000, 64_000, 1)), "larger than the limit of 10,000 m"),
        (part((9, 9, 40), ("NaN", 1, 1)), "no usable number"),
        (part((9, 9, 40), (1, 1, 1)).replace("Shape>", "Other>"), "no Shape"),
    ],
    ids=["vast", "not a number", "shapeless"],
)
def test_a_bad_prim_costs_only_itself(farshore, member, cause, as_root):
    good = [part((50, 50, 35), (9, 9, 9)), part((10, 0, 0), (5, 5, 5))]
    outcome = imported(farshore, named("Villa", linked(*([member, *good] if as_root else [*good, member]))))
    assert triangles_of_each_prim() == [12, 12]
    assert any("'Villa'" in line and cause in line for line in outcome.out.splitlines())


def test_each_object_that_meets_a_limit_is_named_with_the_cause(farshore):
    causes = {
        "Drifter": (block((2e5, 0, 30), (1, 1, 1)), "limit of 100,000 m"),
        "Backdrop": (block((128, 128, 30), (900, 900, 1)), "wider than its region"),
        "Runaway": (block((-900, 128, 30), (1, 1, 1)), "256 m outside its region"),
        "Lawn": (linked(part((9, 9, 30), (20, 20, 1), PCode=95)), "grass is 8 m"),
    }
    things = [named(name, xml) for name, (xml, _) in causes.items()]
    lines = imported(farshore, *things, things[0][:-40], named("Hut", block((9, 9, 31), (2, 2, 2)))).out.splitlines()
    for name, (_, cause) in causes.items():
        assert any(f"'{name}'" in line and cause in line for line in lines), name
    assert any("'Thing' at 10,20,40" in line and "XML is damaged" in line for line in lines)
    assert not any("Hut" in line for line in lines)


def test_a_name_is_text_in_the_terminal(farshore):
    assert "\x9b" not in imported(farshore, named("a\x9b2Jb", block((2e5, 0, 30), (1, 1, 1)))).out


def test_a_member_far_from_its_root_is_in_the_cell_where_it_stands(farshore):
    imported(
        farshore, linked(part((9, 9, 35), (9, 9, 9)), part((2400, 0, 0), (5, 5, 5))), heights=np.zeros((256, 2560))
    )
    assert triangles_of_each_prim((9, 0)) == [12]


def test_too_many_prims_in_a_cell_are_refused_by_name(farshore, monkeypatch):
    monkeypatch.setattr(objects, "MAX_PRIMS_IN_A_CELL", 2)
    things = [named(name, block((9, 9, 40), (1, 1, 1))) for name in ("One", "Two", "Three")]
    assert "'Three', the cell at 0,0" in farshore("import", write_oar("a.oar", objects=things), "-o", "w").err


def boxes(count):
    return [Prim((number % 500 / 2, number // 500 / 2, 30.0), (0.25, 0.25, 0.25)) for number in range(count)]


def test_as_many_boxes_as_a_cell_may_hold_are_whole():
    built = meshing.build_model(boxes(objects.MAX_PRIMS_IN_A_CELL), [PLYWOOD], lambda _: None)
    assert (len(built.model.triangles), built.reductions) == (12 * 200_000, ())


def test_equal_faces_fill_an_impostors_budget():
    versions = FaceReducer(meshing.build_model(boxes(2000), [PLYWOOD], lambda _: None).model)
    assert 5900 < len(versions.reduced(versions.areas, 6000)[0].triangles) <= 6000


@pytest.mark.parametrize(("budget", "fate"), [(2000, "drawn coarser"), (200, "left out")])
def test_a_cell_past_its_triangles_coarsens_before_it_drops_and_says_so(farshore, monkeypatch, budget, fate):
    monkeypatch.setattr(meshing, "MOST_TRIANGLES", budget)
    rings = [named(f"Ring {size}", linked(part((20 * size, 9, 40), (size,) * 3, shape="torus"))) for size in (2, 4, 9)]
    write_oar("a.oar", objects=[*rings, named("Pin", block((9, 9, 31), (0.01, 0.01, 0.01)))])
    farshore("import", "a.oar", "-o", "w", "--no-bake")
    warnings = farshore("bake", "w", "--jobs", 1).err.splitlines()
    counts = triangles_of_each_prim()
    assert sum(counts) <= budget
    assert all(counts) == (fate == "drawn coarser")
    assert any(all(words in line for words in ("'Harbour'", "'Ring 2'", fate, "triangles")) for line in warnings)


def test_a_mesh_of_too_many_faces_is_named(farshore):
    mesh = archives.llmesh([(np.eye(3) / 2, [[0, 1, 2]])] * 10)
    thing = named("Statue", linked(part((9, 9, 40), (1, 1, 1), sculpt=(new_uuid(1), 5))))
    warning = imported(farshore, thing, assets={new_uuid(1): mesh}).err
    assert ("'Statue'" in warning, "limit of 8 faces" in warning, triangles_of_each_prim()) == (True, True, [8])


def test_prims_that_were_stored_without_a_name_decode():
    stored = msgspec.msgpack.encode(
        [[(1, 2, 3), (4, 5, 6), (0, 0, 0, 1), b"", [1, 16], None, None, None, False, False]]
    )
    assert msgspec.msgpack.decode(stored, type=list[Prim]) == [Prim((1, 2, 3), (4, 5, 6))]


def sheet(squares, metres):
    y, x = np.mgrid[: squares + 1, : squares + 1] * (metres / squares)
    points = np.column_stack([x.ravel(), np.full(x.size, 31), -y.ravel()])  # Y is up
    return trimesh.Trimesh(points, grid_triangles(*x.shape), process=False)


@pytest.mark.parametrize("command", [("model", "install"), ("landmark", "add", "--at", "9,9")], ids=lambda c: c[0])
@pytest.mark.parametrize(
    ("squares", "scale", "cause"), [(708, 1, "1,002,528 triangles"), (2, 11, "2,200 m across")], ids=["many", "large"]
)
def test_a_model_past_a_limit_is_refused_and_changes_nothing(farshore, command, squares, scale, cause):
    imported(farshore)
    sheet(squares, 200).export("big.glb")
    before = contents("w")
    outcome = farshore(*command, "w", "big.glb", "--scale", scale)
    assert (outcome.code, "big.glb" in outcome.err, cause in outcome.err) == (1, True, True)
    assert contents("w") == before


def test_a_model_or_a_lighthouse_that_would_stretch_a_miniature_is_refused(farshore):
    imported(farshore)
    sheet(2, 200).export("a.glb")
    assert "from the ground" in farshore("model", "install", "w", "a.glb", "--offset", "0,0,-4000").err
    assert "limit is 2,000 m" in farshore("landmark", "add", "w", "--at", "9,9", "--scale", 500).err


def test_what_is_reduced_in_a_supplied_model_is_said(farshore, monkeypatch):
    monkeypatch.setattr("farshore.editing.remeshing._SAMPLES", 10_000)
    imported(farshore)
    model = sheet(120, 270)
    model.visual = trimesh.visual.TextureVisuals(uv=model.vertices[:, ::2] / 270, image=Image.new("RGB", (5000, 8)))
    model.export("a.glb")
    said = farshore("model", "install", "w", "a.glb").out
    assert [words in said for words in ("4096 pixels", "cut off", "20,000 triangles")] == [True] * 3
