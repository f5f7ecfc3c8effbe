"""Exporting into a folder that holds an earlier export, or the user's own files."""

import hashlib
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from farshore.exporting.folder import exporting_into
from tests.exporting.site import ODD_NAME, manifest_objects, upload
from tests.support.files import contents

pytestmark = pytest.mark.usefixtures("site_world")


def assert_manifest_is_true():
    """Check that each listed file lies there unchanged, and that the manifest says any other is being moved."""
    whole = json.loads(Path("out/manifest.json").read_text("utf-8"))
    lying = {path.as_posix(): hashlib.sha256(content).hexdigest() for path, content in contents("out").items()}
    others = {name for name in lying if not name.startswith(".") and name != "manifest.json"} - whole["files"].keys()
    assert whole["files"].items() <= lying.items()
    assert all(lying[name] in whole.get("changing", {}).get(name, ()) for name in others)
    assert {name for entry in whole["objects"] for name in entry["files"]} == whole["files"].keys()


def as_first_released():
    """Rewrite the manifest as version 0.1.0 did, without each object's files."""
    whole = json.loads(Path("out/manifest.json").read_text("utf-8"))
    for entry in whole["objects"]:
        entry.pop("files", None)
    Path("out/manifest.json").write_text(json.dumps(whole, indent=1))


def test_a_file_that_is_not_ours_is_never_overwritten_or_removed(farshore):
    farshore("export", "w", "-o", "out")
    mine = next(Path("out").rglob("*.jpg"))
    notes = Path("out/batch001/notes.txt")
    mine.write_text("retouched")
    notes.write_text("mine")
    assert str(mine) in farshore("export", "w", "-o", "out").err
    farshore("export", "w", "-o", "out", "--format", "oar")
    upload(farshore, [mine.stem])
    assert farshore("export", "w", "-o", "out", "--format", "glb").code == 0
    assert mine.read_text() == "retouched"
    assert notes.read_text() == "mine"
    assert list(Path("out").rglob("*.dae")) == []
    assert Path("out/miniatures.oar").exists()
    Path("out/manifest.json").write_text('{"app": 1}')
    assert farshore("export", "w", "-o", "out").code == 1


@pytest.mark.parametrize("released", [False, True])
def test_a_region_replaces_its_own_files_and_no_others(farshore, released):
    farshore("export", "w", "-o", "out", "--batch", 2)
    before = contents("out")
    objects = manifest_objects()
    (old,) = (entry for entry in objects if (entry["name"], entry["lod"]) == ("B1", 0))
    if released:
        as_first_released()
    farshore("region", "rename", "w", "B1", "New")
    assert farshore("export", "w", "-o", "out", "--region", "new", "--format", "glb").code == 0
    after = contents("out")
    changed = {path.name for path in before if before[path] != after.get(path)} - {"manifest.json"}
    assert changed == {old["assets"][0] + f"{end}.dae" for end in ("", "_LOD2", "_LOD1", "_LOD0", "_PHYS")}
    *others, new = manifest_objects()
    assert [entry["assets"] for entry in others] == [entry["assets"] for entry in objects if entry is not old]
    assert new["name"] == "New"
    assert new["batch"] == old["batch"]
    assert_manifest_is_true()


def test_regions_exported_one_by_one_fill_the_batches(farshore):
    for region in ("B1", "B2", "Long", "B1"):
        farshore("export", "w", "-o", "out", "--region", region, "--batch", 2)
    assert {entry["name"]: entry["batch"][-1] for entry in manifest_objects()} == {"B1": "1", "B2": "1", "Long": "2"}
    shutil.rmtree("out/batch001")  # as one does after uploading it
    farshore("export", "w", "-o", "out", "--region", "B2", "--batch", 2)
    assert [entry["name"] for entry in manifest_objects()] == ["Long", "B2"]
    assert_manifest_is_true()


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize(("target", "usual"), [("oar", "miniatures.oar"), ("scene", "group.glb")])
def test_a_region_does_not_overwrite_a_file_that_holds_others(farshore, target, usual, released):
    farshore("group", "separate", "w", "B2")
    words = "export", "w", "-o", "out", "--format", target
    for _ in range(2):
        assert usual in farshore(*words, "--region", "B2").out
    farshore(*words)
    whole = Path("out", usual).read_bytes()
    count = len(manifest_objects())
    if released:
        as_first_released()
    said = farshore(*words, "--region", "B2").out
    assert Path("out", usual).read_bytes() == whole
    assert len(manifest_objects()) == count + 1
    assert manifest_objects()[-1]["files"][0] in said
    assert_manifest_is_true()


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a limit on the size of files")
@pytest.mark.parametrize("target", ["dae", "oar"])
def test_a_full_disk_leaves_the_earlier_export_as_it_was(farshore, target):
    import resource

    words = "export", "w", "-o", "out", "--format", target
    farshore(*words, "--region", ODD_NAME)
    before = contents("out")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    room = max(map(len, before.values())) * 3 // 4  # for the pictures, which come first, but not for the mesh
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        outcome = farshore(*words, "--region", ODD_NAME, "--size", 9)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert outcome.code == 1
    assert "disk space" in outcome.err
    assert contents("out") == before
    assert farshore(*words, "--size", 10).code == 0


def test_an_export_killed_at_any_step_leaves_a_true_manifest_and_can_be_run_again(farshore, monkeypatch):
    """A copy of the folder, taken before a file is moved or removed, is what a kill then would leave."""
    words = "export", "w", "-o", "out", "--region"
    farshore(*words, "B2")
    farshore(*words, "B1")
    farshore(*words, "B1", "--format", "glb")
    farshore(*words, "B1", "--size", 8)
    expected = contents("out")
    moments = []

    def copying_first(step):
        def copy_and_step(path, *arguments, **options):
            moments.append(shutil.copytree("out", f"moment{len(moments)}"))
            return step(path, *arguments, **options)

        return copy_and_step

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copying_first(Path.replace))
        patch.setattr(Path, "unlink", copying_first(Path.unlink))
        farshore(*words, "B1", "--size", 9)
        farshore(*words, "B1", "--format", "glb")
    assert len(moments) > 15
    for moment in moments:
        shutil.rmtree("out")
        shutil.move(moment, "out")
        assert_manifest_is_true()
        assert farshore(*words, "B1", "--size", 8).code == 0
        assert contents("out").keys() == expected.keys()


@pytest.mark.parametrize("kept", [0, 10, 700])
def test_a_manifest_that_a_full_disk_cut_short_does_not_refuse_the_next_run(farshore, kept):
    farshore("export", "w", "-o", "out", "--region", "B1")
    os.truncate("out/manifest.json", kept)
    assert farshore("export", "w", "-o", "out").code == 0
    assert_manifest_is_true()


def test_two_exports_do_not_share_a_folder(farshore):
    with exporting_into(Path("out")):
        assert "another export" in farshore("export", "w", "-o", "out").err
