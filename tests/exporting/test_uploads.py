"""Recording uploads, and what depends on those records."""

import json
from pathlib import Path

import pytest

from tests.exporting.site import all_assets, manifest_objects, upload
from tests.support.archives import new_uuid
from tests.support.files import contents, slope, write_r32

pytestmark = pytest.mark.usefixtures("site_world")


def test_only_what_changed_is_exported_again_and_no_half_set_is_published(farshore):
    farshore("export", "w", "-o", "out")
    *most, last = all_assets()
    upload(farshore, most)
    assert farshore("uploads", "missing", "w", "--json").json["missing"] == [last]
    assert farshore("uploads", "index", "w", "-o", "i.json").code == 1
    assert not Path("i.json").exists()
    assert len(farshore("uploads", "index", "w", "--at", "256256,256256").json["impostors"]) == 1
    upload(farshore, [last])
    before = contents("out")
    assert "Nothing has changed" in farshore("export", "w", "-o", "out").out
    assert contents("out") == before
    assert farshore("uploads", "index", "w", "--group", 9).code == 1
    farshore("import", write_r32("far.r32", slope(768, 768)), "-o", "w", "--cell", "2000,2000")
    farshore("group", "join", "w", "far 0,0", "B1")  # the larger group's id wins
    assert "which these replace" in farshore("export", "w", "-o", "out").out
    assert len(list(Path("out").rglob("*_PHYS.dae"))) == len(manifest_objects())
    assert {entry["name"][:3] for entry in manifest_objects() if entry["lod"] < 3} == {"far"}


def test_asking_about_uploads_changes_no_world(farshore):
    farshore("group", "separate", "w", "B2")  # which is too small to have been given impostors
    before = contents("w")
    reply = farshore("uploads", "missing", "w", "--json").json
    assert reply["unbaked_regions"] == ["B2"]
    assert len(reply["missing"]) > 8
    assert "B2" in farshore("uploads", "missing", "w").out
    assert "B2" in farshore("uploads", "index", "w").err
    assert farshore("info", "w").code == 0
    assert contents("w") == before
    farshore("import", write_r32("far.r32", slope(256, 256)), "-o", "w", "--cell", "2000,2000", "--no-bake")
    before = contents("w")
    assert all("farshore bake" in farshore("uploads", word, "w").err for word in ("missing", "index"))
    assert farshore("info", "w").code == 0
    assert contents("w") == before


def test_uploads_to_two_grids_must_be_told_apart(farshore):
    names = farshore("uploads", "missing", "w", "--json").json["missing"]
    upload(farshore, names, grid="Agni")
    upload(farshore, names[1:], grid="aditi")
    assert "Say which with --grid" in farshore("uploads", "missing", "w").err
    assert farshore("uploads", "missing", "w", "--grid", "AGNI", "--json").json["missing"] == []
    assert farshore("uploads", "missing", "w", "--grid", "aditi", "--json").json["missing"] == names[:1]


def record(farshore, reports, *words):
    Path("chat.txt").write_text("".join(f"[12:00] Object: {json.dumps([report])}\n" for report in reports))
    return farshore("uploads", "record", "w", "chat.txt", *words)


def missing(farshore):
    return farshore("uploads", "missing", "w", "--json").json


@pytest.mark.parametrize("kind", [{"asset_type": "object"}, {}])  # Version 0.1.0's script gave no type.
def test_an_objects_key_is_never_taken_for_its_mesh(farshore, kind):
    names = missing(farshore)["missing"]
    models = [name for name in names if name.startswith("RM")]
    upload(farshore, set(names) - set(models))
    keys = [{"asset_name": name, "asset_uuid": new_uuid(1), "grid": "agni", **kind} for name in models]
    assert "--format sculpt" in record(farshore, keys).out
    assert missing(farshore) == {"missing": [], "unknown_meshes": models, "unbaked_regions": []}
    assert "Nothing has changed" in farshore("export", "w", "-o", "out").out
    assert "--format sculpt" in farshore("uploads", "index", "w").err

    real = upload(farshore, models)
    record(farshore, keys)
    assert {entry["mesh_uuid"] for entry in farshore("uploads", "index", "w").json["impostors"]} == set(real)


def test_only_a_whole_name_of_the_right_kind_is_recorded(farshore):
    before = missing(farshore)["missing"]
    model, texture, *_ = before
    wrong = [(model + "_LOD2", "mesh"), (model + "_PHYS", "mesh"), (model, "texture")]
    wrong += [(texture + " 1", "texture"), (texture + "0", "texture"), (texture, "object")]
    reports = [{"asset_name": name, "asset_uuid": new_uuid(1), "asset_type": kind, "grid": "g"} for name, kind in wrong]
    assert "Skipped 6 " in record(farshore, reports).out
    assert missing(farshore)["missing"] == before


def test_reports_that_name_no_grid_need_to_be_told_one(farshore):
    texture = missing(farshore)["missing"][1]
    reports = [{"asset_name": texture, "asset_uuid": new_uuid(1), "grid": ""}]
    assert "--grid" in record(farshore, reports).err
    assert texture in missing(farshore)["missing"]
    assert "Still missing on mine" in record(farshore, reports, "--grid", "Mine").out
    assert texture not in missing(farshore)["missing"]
