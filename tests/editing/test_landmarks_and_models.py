"""Landmarks and supplied models, from the command that adds them to the picture."""

from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from farshore.geometry.meshes import grid_triangles
from farshore.world.schema import ImpostorTable
from tests.support.built_up import BLUE, RED, high_of, import_plain, impostor_rows
from tests.support.files import contents, picture, write_r32


def test_a_lighthouse_outlives_a_new_import_and_shines_at_twenty_kilometres(farshore):
    def brightest():
        arguments = "--time", "23:00", "--fov", 75
        return picture(farshore, (20_100, 100, 70), (270, 0), *arguments, size="1280x720")[0][350:370, 630:650].max()

    import_plain(farshore)
    assert farshore("landmark", "add", "w", "--at", "100,100", "--name", "West Light").code == 0
    farshore("import", write_r32("p.r32", np.full((256, 1536), 30.5)), "--samples", "1536x256", "-o", "w", "--replace")
    assert farshore("landmark", "list", "w", "--json").json["landmarks"] == [
        {"name": "West Light", "region": "p 0,0", "at": [100, 100, 30]}
    ]
    for away in (60, 400, 700, 1300):
        assert picture(farshore, (100 + away, 100, 50), (270, 0), "--fov", 5)[1][100, 100] == pytest.approx(away, abs=6)
    assert brightest() > 220
    farshore("landmark", "remove", "w", "West Light")
    assert brightest() < 110
    assert "no landmark named" in farshore("landmark", "remove", "w", "West Light").err
    assert "in no region" in farshore("landmark", "add", "w", "--at", "-5,100").err


def textured(mesh, uvs):
    """Give a trimesh a texture that is red where u is under a half, and blue elsewhere."""
    west_red = Image.fromarray(np.repeat([[RED[:3], BLUE[:3]]], 16, axis=1).repeat(32, axis=0).astype(np.uint8))
    mesh.visual = trimesh.visual.TextureVisuals(uv=uvs, image=west_red)
    return mesh


@pytest.mark.parametrize("name", ["hut.glb", "hut.obj", "hut.dae"])
def test_a_users_model_stands_upright_as_a_landmark(farshore, name):
    import_plain(farshore, 1)
    hut = trimesh.creation.box((8, 20, 6))  # Y is up
    textured(hut, hut.vertices[:, :2] / 8.1 + 0.5).export(name)
    assert farshore("landmark", "add", "w", name, "--at", "100,100", "--scale", 2).code == 0
    colours, distances = picture(farshore, (100, 100, 90), (0, -90))
    assert distances[100, 100] == pytest.approx(20, abs=0.01)
    assert name == "hut.dae" or colours[100, [75, 125]].argmax(axis=1).tolist() == [0, 2]  # trimesh drops its texture


def test_an_opendronemap_model_is_aligned_cropped_reduced_and_kept(farshore):
    import_plain(farshore)
    Path("odm/odm_texturing").mkdir(parents=True)
    Path("odm/odm_georeferencing").mkdir()
    Path("odm/odm_georeferencing/coords.txt").write_text("WGS84 UTM 31N\n500120 1000130\n")
    y, x = np.mgrid[-20:280:2, -20:280:2]
    points = np.column_stack([x.ravel() - 120, y.ravel() - 130, 30 + 25 * (np.hypot(x - 128, y - 100) < 40).ravel()])
    scan = trimesh.Trimesh(points, grid_triangles(*x.shape), process=False)
    textured(scan, (points[:, :2] + (142, 150)) / 300).export("odm/odm_texturing/model.obj")
    outcome = farshore("model", "install", "w", "odm/odm_texturing/model.obj", "--region", "P 0,0")
    assert "coords.txt" in outcome.out
    farshore("import", write_r32("q.r32", np.full((256, 256), 30)), "-o", "w")
    model = high_of("w")
    assert len(model.triangles) <= 20_000
    assert (*model.positions.min(axis=0), *model.positions.max(axis=0)) == pytest.approx(
        (0, 0, 30, 256, 256, 55), abs=1
    )
    colours, distances = picture(farshore, (420, 100, 347), (270, -45), "--fov", 10)
    assert distances[100, 100] == pytest.approx(413, abs=3)
    assert colours[[80, 120], 100].argmax(axis=1).tolist() == [0, 2]  # red, and then blue
    farshore("model", "remove", "w", "--region", "p 0,0")
    assert impostor_rows("w", ImpostorTable.level, level="high") == []


def test_a_bad_model_changes_nothing(farshore):
    import_plain(farshore, 1)
    Path("a.glb").write_bytes(b"glTF nonsense")
    before = contents("w")
    for arguments in (("model", "install", "w", "a.glb"), ("landmark", "add", "w", "a.glb", "--at", "5,5")):
        assert "a.glb: it is not a whole model" in farshore(*arguments).err
    assert contents("w") == before
