"""A prim that is past a limit is named with the cause, and costs no other."""

import numpy as np
import pytest

from farshore.importing import objects
from tests.support.archives import block, linked, part, write_oar
from tests.support.imported_objects import imported, named, triangles_of_each_prim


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
