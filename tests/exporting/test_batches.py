"""The targets dae and glb, read back by other programs and placed by the index alone."""

from pathlib import Path

import collada
import numpy as np
import pytest
import trimesh
from PIL import Image

from farshore.exporting.land_impact import estimate_land_impact
from tests.exporting.site import ODD_NAME, all_assets, heights, manifest_objects, upload

pytestmark = pytest.mark.usefixtures("site_world")


def faces_of(path):
    """Return each material's (n, 3, 3) corners with Z up and (n, 3, 2) uvs with v upward, as other readers see them."""
    if path.suffix == ".dae":
        document = collada.Collada(str(path))
        assert document.assetInfo.upaxis == "Z_UP"
        (mesh,) = document.geometries
        return {
            p.material: (p.vertex[p.vertex_index], p.texcoordset[0][p.texcoord_indexset[0]]) for p in mesh.primitives
        }
    meshes = trimesh.load_scene(path, process=False).geometry.values()
    return {m.visual.material.name: (m.triangles[..., (0, 2, 1)] * (1, -1, 1), m.visual.uv[m.faces]) for m in meshes}


@pytest.mark.parametrize("target", ["dae", "glb"])
def test_meshes_placed_by_the_index_alone_match_the_ground(farshore, target):
    farshore("export", "w", "-o", "out", "--format", target)
    names = upload(farshore, all_assets())
    reply = farshore("uploads", "index", "w").json
    kinds = {(entry["impostor_lod"], *entry["region_size"]) for entry in reply["impostors"]}
    assert kinds == {(0, 768, 256), (0, 256, 256), (1, 512, 512), (2, 1024, 1024)}
    assert ODD_NAME in [entry["name"] for entry in reply["impostors"]]
    for entry in reply["impostors"]:
        faces = faces_of(Path(f"out/batch001/{names[entry['mesh_uuid']]}.{target}"))
        corners = np.concatenate([corners for corners, _ in faces.values()])
        low = corners.min(axis=(0, 1))
        high = corners.max(axis=(0, 1))
        placed = (corners - low) / (high - low) * entry["scale"] + (*entry["region_loc"], entry["elevation_offset"])
        areas = trimesh.triangles.area(placed)
        x, y, z = (placed[areas > areas.sum() / 5000].reshape(-1, 3) - (256_000, 256_000, 0)).T
        clear = np.hypot(x - 200, y - 316) > 30
        assert np.percentile(np.abs(z - heights(x, y))[clear], 95) < 1
        if not clear.all():
            # A larger tile's tower is cards, which end on a whole texel. Those are finer than the ground's.
            ground_texel = entry["region_size"][0] / 256
            assert z[~clear].max() == pytest.approx(95, abs=ground_texel if entry["impostor_lod"] else 0.5)
        # A mirrored mesh would face down. Cards may do that anyway, so only a larger tile's ground counts.
        judged = corners if entry["impostor_lod"] == 0 else faces["face0"][0]
        faces_up = trimesh.triangles.cross(judged)[:, 2] > -1e-6
        assert np.average(faces_up, weights=trimesh.triangles.area(judged)) > 0.99


@pytest.mark.parametrize("target", ["dae", "glb"])
def test_slots_obey_the_uploader_and_the_picture_is_north_up(farshore, target):
    farshore("export", "w", "-o", "out", "--format", target, "--batch", 3)
    assert [entry["batch"][-1] for entry in manifest_objects()] == list("1112223")
    for entry in manifest_objects():
        name = entry["assets"][0]
        folder = Path("out", entry["batch"])
        assert all(len(asset.encode()) <= 63 and len(asset.split("_")) == 11 for asset in entry["assets"])
        slots = [faces_of(folder / f"{name}{suffix}.{target}") for suffix in ("", "_LOD2", "_LOD1", "_LOD0", "_PHYS")]
        assert len({tuple(sorted(slot)) for slot in slots[:4]}) == 1
        for slot in slots:
            corners = np.concatenate([corners for corners, _ in slot.values()]).reshape(-1, 3)
            assert len(slot) <= 8
            assert max(len(own) for own, _ in slot.values()) <= 21_844
            np.testing.assert_allclose(
                [corners.min(axis=0) * -2, corners.max(axis=0) * 2], [entry["size"]] * 2, rtol=1e-4
            )
        assert max(entry["size"][:2]) == 16
        assert entry["triangles"] == sorted(entry["triangles"], reverse=True)
        if entry["name"] == ODD_NAME and entry["lod"] == 0:
            corners, uvs = slots[3]["face0"]
            u, v = uvs.reshape(-1, 2)[corners[..., 2].ravel() > 0.4 * entry["size"][2]][:-3].mean(axis=0)
            with Image.open(folder / f"{entry['assets'][1]}.jpg") as top:
                assert top.getpixel((u * top.width, (1 - v) * top.height))[0] > 200
            assert any(asset.startswith("RE") for asset in entry["assets"])


def test_a_budget_lowers_the_land_impact(farshore):
    impacts = []
    for words in ([], ["--land-impact", 3]):
        farshore("export", "w", "-o", "out", *words)
        impacts.append(max(entry["land_impact"] for entry in manifest_objects()))
    assert impacts[1] <= 3 < impacts[0]


def test_a_lone_varregion_is_one_object(farshore):
    farshore("group", "separate", "w", "Long")
    farshore("export", "w", "-o", "out", "--format", "glb")
    assert [entry["lod"] for entry in manifest_objects() if entry["name"] == "Long"] == [0]


def test_land_impact_matches_a_worked_example():
    assert estimate_land_impact([60_000, 8_000, 2_000, 400], (16, 16, 4)) == pytest.approx(42.2, abs=0.1)
