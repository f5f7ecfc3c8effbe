"""Woods, glass and walls in exports, read back by other programs."""

import base64
import io
import json
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import collada
import llsd
import numpy as np
import pytest
import trimesh
from PIL import Image

from farshore.cli.main import main
from farshore.exporting import grades
from farshore.geometry.materials import read_materials
from tests.support.archives import block, jpeg2000, linked, new_uuid, part
from tests.support.dense_archive import Look, entry_of
from tests.support.dense_regions import woods
from tests.support.files import write_r32

SCALE = 256 / 16  # metres of the region in a metre of its miniature
GLASS_TOP = 80  # metres; it and the walls stand above all trees, at heights that tell them apart
WALL_TOP = 100
EMISSIVE_MASK = b"<llsd><map><key>DiffuseAlphaMode</key><integer>3</integer></map></llsd>"


def write_woods(path):
    """Write a few trees, a block of glass, and a wall whose alpha is 0 since nothing of it shines."""
    archive = woods(seed=1, size=0.02)
    wall_pixels = np.full((32, 32, 4), (200, 60, 60, 0))
    wall_pixels[:4, :4, 3] = 255
    wall = Look(archive.add_texture(jpeg2000(wall_pixels)), material=new_uuid(7))
    archive.assets[f"assets/{wall.material}_material.xml"] = EMISSIVE_MASK
    archive.objects.append(linked(part((20, 20, WALL_TOP - 40), (20, 20, 80), entry=entry_of([wall]))))
    archive.objects.append(block((236, 236, GLASS_TOP - 30), (20, 20, 60), (100, 150, 220, 120)))
    archive.write(path, "Woods")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """The folder of a world of the woods and a bare region beside them."""
    folder = tmp_path_factory.mktemp("cutouts")
    write_woods(folder / "grid" / "Woods.oar")
    write_r32(folder / "grid" / "Bare.r32", np.full((256, 256), 21))
    (folder / "grid" / "r.csv").write_text("Woods,1000,1000\nBare,1001,1000")
    for words in (["import", folder / "grid", "-o", folder / "w"], ["bake", folder / "w", "--all"]):
        with pytest.raises(SystemExit, match="0"):
            main([str(word) for word in words])
    return folder / "w"


def export(farshore, world, *words):
    """Export into `out`, and return what was said and the manifest's entry for each object, by its name and lod."""
    outcome = farshore("export", world, "-o", "out", *words)
    assert outcome.code == 0
    entries = json.loads(Path("out/manifest.json").read_text())["objects"]
    return outcome.out, {(entry["name"], entry["lod"]): entry for entry in entries}


def glb_faces(entry, suffix=""):
    """Return a slot's faces by their numbers, without those that hold only the uploader's tiny triangles."""
    scene = trimesh.load_scene(f"out/{entry['batch']}/{entry['assets'][0]}{suffix}.glb", process=False)
    return {int(face.visual.material.name[4:]): face for face in scene.geometry.values() if face.area > 0.01}


def alphas_at_centres(face):
    """Return the alpha of a face's texture in the middle of each triangle."""
    centres = face.visual.uv[face.faces].mean(axis=1)
    return trimesh.visual.color.uv_to_color(centres, face.visual.material.baseColorTexture)[:, 3].astype(int)


def tops(entry, face):
    """Return the metres above the region's zero of each triangle's highest corner."""
    *_, height, base = map(float, entry["assets"][0].split("_")[1:7])
    return face.triangles[..., 1].max(axis=1) * SCALE + base + height / 2


def test_leaves_are_masked_glass_is_blended_and_walls_are_whole(farshore, world):
    _, entries = export(farshore, world, "--format", "glb", "--region", "Woods")
    entry = entries["Woods", 0]
    by_mode = {face.visual.material.alphaMode: face for face in glb_faces(entry).values()}
    assert set(by_mode) == {None, "MASK", "BLEND"}
    assert tops(entry, by_mode["BLEND"]).max() == pytest.approx(GLASS_TOP, abs=0.1)
    assert alphas_at_centres(by_mode["BLEND"]) == pytest.approx(120, abs=12)

    masked = by_mode["MASK"]
    is_wall = tops(entry, masked) > WALL_TOP - 1
    assert is_wall.any()
    assert (alphas_at_centres(masked)[is_wall] == 255).all()
    assert (alphas_at_centres(masked)[~is_wall] == 0).any()
    assert masked.visual.material.alphaCutoff == pytest.approx(entry["mask_cutoff"] / 255)


def test_the_low_slot_and_a_larger_tile_keep_their_cutouts(farshore, world):
    _, entries = export(farshore, world, "--format", "glb")
    for entry in (entries["Woods", 0], entries["Woods", 1]):
        for suffix in ("", "_LOD2", "_LOD1"):
            faces = glb_faces(entry, suffix)
            masked = {number for number, face in faces.items() if face.visual.material.alphaMode == "MASK"}
            assert masked <= set(entry["masked_faces"])
            assert sum(len(faces[number].faces) for number in masked) > 100
    assert "masked_faces" not in entries["Bare", 0]


def test_a_full_face_overflows_into_another_with_the_same_texture(farshore, world, monkeypatch):
    _, entries = export(farshore, world, "--format", "glb", "--region", "Woods")
    whole = glb_faces(entries["Woods", 0])
    limit = max(len(face.faces) for face in whole.values()) * 2 // 3
    monkeypatch.setattr(grades, "MAX_FACE_TRIANGLES", limit)
    _, entries = export(farshore, world, "--format", "glb", "--region", "Woods")
    split = glb_faces(entries["Woods", 0])
    assert len(split) == len(whole) + 1
    assert max(split) < 8
    assert max(len(face.faces) for face in split.values()) == limit
    assert sum(face.area for face in split.values()) == pytest.approx(sum(face.area for face in whole.values()))
    textures = [path.read_bytes() for path in Path("out").rglob("R[TE]*")]
    assert len(textures) == len(set(textures))


def test_collada_marks_transparency_and_the_user_is_told_the_step_that_is_left(farshore, world):
    said, entries = export(farshore, world, "--region", "Woods")
    entry = entries["Woods", 0]
    assert "Alpha masking" in said
    document = collada.Collada(f"out/batch001/{entry['assets'][0]}.dae")
    transparent = {int(material.name[4:]) for material in document.materials if material.effect.transparent}
    assert set(entry["masked_faces"]) < transparent
    assert 0 not in transparent


def test_an_archive_masks_the_same_faces_with_a_legacy_material(farshore, world):
    _, entries = export(farshore, world, "--region", "Woods")
    export(farshore, world, "--format", "oar", "--region", "Woods")
    with tarfile.open("out/miniatures.oar") as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive}
    (name,) = (name for name in files if name.endswith("_material.xml"))
    material = llsd.parse(files[name])
    assert material["DiffuseAlphaMode"] == 2
    assert material["AlphaMaskCutoff"] == entries["Woods", 0]["mask_cutoff"]

    (xml,) = (content for content in files.values() if b"<Description>Woods</Description>" in content)
    faces = read_materials(base64.b64decode(ElementTree.fromstring(xml).findtext(".//TextureEntry")))[:8]
    masked = [number for number, face in enumerate(faces) if face.legacy_material and face.legacy_material in name]
    assert masked == entries["Woods", 0]["masked_faces"]


def test_a_budget_is_met_and_spent(farshore, world):
    _, entries = export(farshore, world, "--land-impact", 2)
    assert max(entry["land_impact"] for entry in entries.values()) <= 2

    _, unlimited = export(farshore, world)
    _, entries = export(farshore, world, "--land-impact", unlimited["Woods", 1]["land_impact"] / 2)
    high, medium, *_ = entries["Woods", 1]["triangles"]
    assert medium < high / 2
    assert high > unlimited["Woods", 1]["triangles"][0] / 2


def archived_textures(farshore, world, *words):
    """Export an archive of the woods, and return the pixels of its textures by their files' names."""
    export(farshore, world, "--format", "oar", "--region", "Woods", *words)
    with tarfile.open("out/miniatures.oar") as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive if member.name.endswith(".jp2")}
    return {name: np.asarray(Image.open(io.BytesIO(content))) for name, content in files.items()}


def test_textures_are_limited_and_have_no_black_under_their_holes(farshore, world):
    usual = archived_textures(farshore, world)
    small = archived_textures(farshore, world, "--texture-size", 256)
    assert 256 < max(max(pixels.shape) for pixels in usual.values()) <= 1024
    assert max(max(pixels.shape) for pixels in small.values()) == 256
    assert usual.keys().isdisjoint(small), "a grid never replaces an asset that it has"
    with_alpha = [pixels for pixels in (*usual.values(), *small.values()) if pixels.shape[2] == 4]
    under_holes = np.concatenate([pixels[pixels[..., 3] < 8, :3] for pixels in with_alpha])
    assert len(under_holes) > 10_000
    assert np.mean(under_holes.max(axis=1) < 12) < 0.001
