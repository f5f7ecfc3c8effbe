"""Exports, read back by other programs and placed by the index alone."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import uuid
from pathlib import Path

import collada
import numpy as np
import pytest
import trimesh
from PIL import Image

from farshore.cli.main import main
from farshore.exporting.folder import exporting_into
from farshore.exporting.land_impact import estimate_land_impact
from farshore.world.world import World
from tests.support.archives import block, write_oar
from tests.support.files import contents, picture, slope, write_r32

ODD_NAME = 'Q "<&>" 北/..'
TOWER = block((200, 60, 70), (20, 20, 50), (255, 0, 0, 255), flags=0x20)
SHEDS = [block((200 + x, 60 + y, 60), (4, 4, 8)) for x in (-16, 0, 16) for y in (-16, 16)]


def heights(x, y):
    """In metres from the world's corner. It has no symmetry."""
    return 40 + 0.02 * x + 0.045 * y + 6 * np.sin(x / 70)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A varregion of 3 x 1 cells, and north of it a region with a tower and two bare ones."""
    folder = tmp_path_factory.mktemp("export")
    y, x = np.mgrid[:512, :768]
    land = heights(x, y)
    write_oar(folder / "grid/Long.oar", "Long", land[:256])
    write_oar(folder / "grid/Q.oar", "Q", land[256:, :256], objects=[TOWER, *SHEDS])
    for col in (1, 2):
        write_r32(folder / f"grid/B{col}.r32", land[256:, col * 256 :][:, :256])
    (folder / "grid/r.csv").write_text("Long,1000,1000,768,256\nQ,1000,1001\nB1,1001,1001\nB2,1002,1001")
    for words in (["import", folder / "grid", "-o", folder / "w"], ["region", "rename", folder / "w", "Q", ODD_NAME]):
        with pytest.raises(SystemExit, match="0"):
            main(list(map(str, words)))
    return folder / "w"


@pytest.fixture
def world(prepared, farshore):
    shutil.copytree(prepared, "w")


pytestmark = pytest.mark.usefixtures("world")


def manifest(folder="out"):
    return json.loads(Path(folder, "manifest.json").read_text("utf-8"))["objects"]


def upload(farshore, names):
    """As the chat shows it. Returns each UUID's name."""
    uuids = {str(uuid.uuid5(uuid.NAMESPACE_DNS, name)): name for name in names}
    lines = [json.dumps([{"asset_name": name, "asset_uuid": key, "grid": "Agni"}]) for key, name in uuids.items()]
    Path("chat.txt").write_text("".join(f"[12:00] Object: {line}\r\n" for line in lines), "utf-8-sig")
    assert farshore("uploads", "record", "w", "chat.txt").code == 0
    return uuids


def all_assets():
    return [name for one in manifest() for name in one["assets"]]


def faces_of(path):
    """By material: (n, 3, 3) corners with Z up, and (n, 3, 2) uvs with v upward."""
    if path.suffix == ".dae":
        document = collada.Collada(str(path))
        assert document.assetInfo.upaxis == "Z_UP"
        (mesh,) = document.geometries
        return {
            p.material: (p.vertex[p.vertex_index], p.texcoordset[0][p.texcoord_indexset[0]]) for p in mesh.primitives
        }
    meshes = trimesh.load_scene(path, process=False).geometry.values()
    return {m.visual.material.name: (m.triangles[..., (0, 2, 1)] * (1, -1, 1), m.visual.uv[m.faces]) for m in meshes}


@pytest.mark.parametrize("kind", ["dae", "glb"])
def test_meshes_placed_by_the_index_alone_match_the_ground(farshore, kind):
    farshore("export", "w", "-o", "out", "--format", kind)
    names = upload(farshore, all_assets())
    reply = farshore("uploads", "index", "w").json
    kinds = {(one["impostor_lod"], *one["region_size"]) for one in reply["impostors"]}
    assert kinds == {(0, 768, 256), (0, 256, 256), (1, 512, 512), (2, 1024, 1024)}
    assert ODD_NAME in [one["name"] for one in reply["impostors"]]
    for one in reply["impostors"]:
        faces = faces_of(Path(f"out/batch001/{names[one['mesh_uuid']]}.{kind}"))
        corners = np.concatenate([corners for corners, _ in faces.values()])
        low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        placed = (corners - low) / (high - low) * one["scale"] + (*one["region_loc"], one["elevation_offset"])
        areas = trimesh.triangles.area(placed)
        x, y, z = (placed[areas > areas.sum() / 5000].reshape(-1, 3) - (256_000, 256_000, 0)).T
        clear = np.hypot(x - 200, y - 316) > 30
        assert np.percentile(np.abs(z - heights(x, y))[clear], 95) < 1
        if not clear.all():
            assert z[~clear].max() == pytest.approx(95, abs=0.5)
        assert np.average(trimesh.triangles.cross(placed)[:, 2] > -1e-3, weights=areas) > 0.99  # not mirrored


@pytest.mark.parametrize("kind", ["dae", "glb"])
def test_slots_obey_the_uploader_and_the_picture_is_north_up(farshore, kind):
    farshore("export", "w", "-o", "out", "--format", kind, "--batch", 3)
    assert [one["batch"][-1] for one in manifest()] == list("1112223")
    for one in manifest():
        name, folder = one["assets"][0], Path("out", one["batch"])
        assert all(len(asset.encode()) <= 63 and len(asset.split("_")) == 11 for asset in one["assets"])
        slots = [faces_of(folder / f"{name}{suffix}.{kind}") for suffix in ("", "_LOD2", "_LOD1", "_LOD0", "_PHYS")]
        assert len({tuple(sorted(slot)) for slot in slots[:4]}) == 1
        for slot in slots:
            corners = np.concatenate([corners for corners, _ in slot.values()]).reshape(-1, 3)
            assert (len(slot) <= 8, max(len(own) for own, _ in slot.values()) <= 21_844) == (True, True)
            np.testing.assert_allclose(
                [corners.min(axis=0) * -2, corners.max(axis=0) * 2], [one["size"]] * 2, rtol=1e-4
            )
        assert (max(one["size"][:2]), one["triangles"]) == (16, sorted(one["triangles"], reverse=True))
        if one["name"] == ODD_NAME and one["lod"] == 0:
            corners, uvs = slots[3]["face0"]
            u, v = uvs.reshape(-1, 2)[corners[..., 2].ravel() > 0.4 * one["size"][2]][:-3].mean(axis=0)
            with Image.open(folder / f"{one['assets'][1]}.jpg") as top:
                assert top.getpixel((u * top.width, (1 - v) * top.height))[0] > 200
            assert any(asset.startswith("RE") for asset in one["assets"])


@pytest.mark.skipif(not shutil.which("assimp"), reason="assimp is not installed")
@pytest.mark.parametrize("kind", ["dae", "glb", "scene"])
def test_assimp_opens_them_with_their_textures(farshore, kind):
    farshore("export", "w", "-o", "out", "--format", kind, "--region", ODD_NAME)
    path = min(Path("out").rglob("*.dae" if kind == "dae" else "*.glb"), key=lambda path: len(path.name))
    said = subprocess.run(["assimp", "info", path], capture_output=True, check=True, text=True, errors="replace").stdout
    assert ("RT0_256000_256256" in said) if kind == "dae" else ("Textures (embed.):  0" not in said and "'*0'" in said)


def test_only_what_changed_is_exported_again_and_no_half_set_is_published(farshore):
    farshore("export", "w", "-o", "out")
    *most, last = all_assets()
    upload(farshore, most)
    assert farshore("uploads", "missing", "w", "--json").json["missing"] == [last]
    assert (farshore("uploads", "index", "w", "-o", "i.json").code, Path("i.json").exists()) == (1, False)
    assert len(farshore("uploads", "index", "w", "--at", "256256,256256").json["impostors"]) == 1
    upload(farshore, [last])
    before = contents("out")
    assert "Nothing has changed" in farshore("export", "w", "-o", "out").out
    assert contents("out") == before
    assert farshore("uploads", "index", "w", "--group", 9).code == 1
    farshore("import", write_r32("far.r32", slope(768, 768)), "-o", "w", "--cell", "2000,2000")
    farshore("group", "join", "w", "far 0,0", "B1")  # the larger group's id wins
    assert "which these replace" in farshore("export", "w", "-o", "out").out
    assert len(list(Path("out").rglob("*_PHYS.dae"))) == len(manifest())
    assert {one["name"][:3] for one in manifest() if one["lod"] < 3} == {"far"}


def test_a_budget_lowers_the_land_impact(farshore):
    assert estimate_land_impact([60_000, 8_000, 2_000, 400], (16, 16, 4)) == pytest.approx(42.2, abs=0.1)  # a worked example
    impacts = []
    for words in ([], ["--land-impact", 3]):
        farshore("export", "w", "-o", "out", *words)
        impacts.append(max(one["land_impact"] for one in manifest()))
    assert impacts[1] <= 3 < impacts[0]


def test_a_file_that_is_not_ours_is_never_overwritten_or_removed(farshore):
    farshore("export", "w", "-o", "out")
    mine, notes = next(Path("out").rglob("*.jpg")), Path("out/batch001/notes.txt")
    mine.write_text("retouched"), notes.write_text("mine")
    assert str(mine) in farshore("export", "w", "-o", "out").err
    farshore("export", "w", "-o", "out", "--format", "oar")
    upload(farshore, [mine.stem])
    assert farshore("export", "w", "-o", "out", "--format", "glb").code == 0
    assert (mine.read_text(), notes.read_text(), list(Path("out").rglob("*.dae"))) == ("retouched", "mine", [])
    assert Path("out/miniatures.oar").exists()
    Path("out/manifest.json").write_text('{"app": 1}')
    assert farshore("export", "w", "-o", "out").code == 1


def assert_manifest_is_true():
    """Every file that it lists lies there unchanged, and every other is one that it says is being moved."""
    whole = json.loads(Path("out/manifest.json").read_text("utf-8"))
    lying = {path.as_posix(): hashlib.sha256(content).hexdigest() for path, content in contents("out").items()}
    others = {name for name in lying if not name.startswith(".") and name != "manifest.json"} - whole["files"].keys()
    assert whole["files"].items() <= lying.items()
    assert all(lying[name] in whole.get("changing", {}).get(name, ()) for name in others)
    assert {name for one in whole["objects"] for name in one["files"]} == whole["files"].keys()


def as_first_released():
    whole = json.loads(Path("out/manifest.json").read_text("utf-8"))
    for one in whole["objects"]:
        one.pop("files", None)
    Path("out/manifest.json").write_text(json.dumps(whole, indent=1))


@pytest.mark.parametrize("released", [False, True])
def test_a_region_replaces_its_own_files_and_no_others(farshore, released):
    farshore("export", "w", "-o", "out", "--batch", 2)
    before, objects = contents("out"), manifest()
    (old,) = (one for one in objects if (one["name"], one["lod"]) == ("B1", 0))
    if released:
        as_first_released()
    farshore("region", "rename", "w", "B1", "New")
    assert farshore("export", "w", "-o", "out", "--region", "new", "--format", "glb").code == 0
    after = contents("out")
    changed = {path.name for path in before if before[path] != after.get(path)} - {"manifest.json"}
    assert changed == {old["assets"][0] + f"{end}.dae" for end in ("", "_LOD2", "_LOD1", "_LOD0", "_PHYS")}
    *others, new = manifest()
    assert [one["assets"] for one in others] == [one["assets"] for one in objects if one is not old]
    assert (new["name"], new["batch"]) == ("New", old["batch"])
    assert_manifest_is_true()


def test_regions_exported_one_by_one_fill_the_batches(farshore):
    for region in ("B1", "B2", "Long", "B1"):
        farshore("export", "w", "-o", "out", "--region", region, "--batch", 2)
    assert {one["name"]: one["batch"][-1] for one in manifest()} == {"B1": "1", "B2": "1", "Long": "2"}
    shutil.rmtree("out/batch001")  # as one does after uploading it
    farshore("export", "w", "-o", "out", "--region", "B2", "--batch", 2)
    assert [one["name"] for one in manifest()] == ["Long", "B2"]
    assert_manifest_is_true()


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize(("kind", "usual"), [("oar", "miniatures.oar"), ("scene", "group.glb")])
def test_a_region_does_not_overwrite_a_file_that_holds_others(farshore, kind, usual, released):
    farshore("group", "separate", "w", "B2")
    words = "export", "w", "-o", "out", "--format", kind
    for _ in range(2):
        assert usual in farshore(*words, "--region", "B2").out
    farshore(*words)
    whole, count = Path("out", usual).read_bytes(), len(manifest())
    if released:
        as_first_released()
    said = farshore(*words, "--region", "B2").out
    assert (Path("out", usual).read_bytes() == whole, len(manifest())) == (True, count + 1)
    assert manifest()[-1]["files"][0] in said
    assert_manifest_is_true()


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a limit on the size of files")
@pytest.mark.parametrize("kind", ["dae", "oar"])
def test_a_full_disk_leaves_the_earlier_export_as_it_was(farshore, kind):
    import resource

    words = "export", "w", "-o", "out", "--format", kind
    farshore(*words, "--region", ODD_NAME)
    before, limits = contents("out"), resource.getrlimit(resource.RLIMIT_FSIZE)
    room = max(map(len, before.values())) * 3 // 4  # for the pictures, which come first, but not for the mesh
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        outcome = farshore(*words, "--region", ODD_NAME, "--size", 9)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (outcome.code, "disk space" in outcome.err, contents("out") == before) == (1, True, True)
    assert farshore(*words, "--size", 10).code == 0


def test_an_export_killed_at_any_step_leaves_a_true_manifest_and_can_be_run_again(farshore, monkeypatch):
    """A copy of the folder, taken before a file is moved or removed, is what a kill then would leave."""
    words = "export", "w", "-o", "out", "--region"
    farshore(*words, "B2")
    farshore(*words, "B1")
    farshore(*words, "B1", "--format", "glb")
    farshore(*words, "B1", "--size", 8)
    expected, moments = contents("out"), []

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


@pytest.mark.parametrize("kind", ["dae", "oar", "scene"])
def test_a_region_costs_no_more_in_a_larger_world(farshore, monkeypatch, kind):
    def rows_read():
        counts, read = [], World.rows

        def counting(world, query):
            counts.append(len(rows := read(world, query)))
            return rows

        with monkeypatch.context() as patch:
            patch.setattr(World, "rows", counting)
            assert farshore("export", "w", "-o", "out", "--format", kind, "--region", "b1").code == 0
        return sum(counts)

    alone = rows_read()
    assert farshore("import", write_r32("far.r32", slope(512, 512)), "-o", "w", "--cell", "2000,2000").code == 0
    assert rows_read() == alone


def test_asking_about_uploads_changes_no_world(farshore):
    farshore("group", "separate", "w", "B2")  # which is too small to have been given impostors
    before = contents("w")
    reply = farshore("uploads", "missing", "w", "--json").json
    assert (reply["unbaked_regions"], len(reply["missing"]) > 8) == (["B2"], True)
    assert "B2" in farshore("uploads", "missing", "w").out
    assert "B2" in farshore("uploads", "index", "w").err
    assert (farshore("info", "w").code, contents("w") == before) == (0, True)
    farshore("import", write_r32("far.r32", slope(256, 256)), "-o", "w", "--cell", "2000,2000", "--no-bake")
    before = contents("w")
    assert all("farshore bake" in farshore("uploads", word, "w").err for word in ("missing", "index"))
    assert (farshore("info", "w").code, contents("w") == before) == (0, True)


def test_the_archive_reads_back_as_a_table_top_model(farshore):
    assert "load oar --merge" in farshore("export", "w", "-o", "out", "--format", "oar").out
    with tarfile.open("out/miniatures.oar") as archive:
        members = archive.getnames()
    assert {name.split("/")[0] for name in members} == {"archive.xml", "assets", "objects"}
    index = json.loads(Path("out/miniatures.json").read_text())["impostors"]
    assert all(f"assets/{one['mesh_uuid']}_mesh.llmesh" in members for one in index)
    said = farshore("import", "out/miniatures.oar", "-o", "table").out
    assert ("6 objects" in said, "stand-in" in said) == (True, False)
    for x, y, height in ((600, 100, heights(600, 100)), (400, 450, heights(400, 450)), (200, 316, 95)):
        colours, distances = picture(
            farshore, (104 + x / 16, 112 + y / 16, 38), (0, -90), "--quality", "high", world="table"
        )
        assert 38 - distances[100, 100] == pytest.approx(30 + (height - 20) / 16, abs=0.06)
    assert colours[100, 100, 0] > 2 * colours[100, 100, 1]


def test_a_scene_holds_the_whole_group_at_its_true_size(farshore):
    farshore("export", "w", "-o", "out", "--format", "scene")
    assert trimesh.load_scene("out/group.glb").bounds.ravel() == pytest.approx((0, 20, -512, 768, 95, 0), abs=0.1)


def test_a_lone_varregion_is_one_object(farshore):
    farshore("group", "separate", "w", "Long")
    farshore("export", "w", "-o", "out", "--format", "glb")
    assert [one["lod"] for one in manifest() if one["name"] == "Long"] == [0]
