"""A user's model that is past a limit is refused, or the user is told what was reduced."""

import numpy as np
import pytest
import trimesh
from PIL import Image

from farshore.geometry.meshes import grid_triangles
from tests.support.files import contents
from tests.support.imported_objects import imported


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
    assert outcome.code == 1
    assert "big.glb" in outcome.err
    assert cause in outcome.err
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
