"""Which of an archive's textures and meshes a world keeps."""

from pathlib import Path

import numpy as np
import pytest
import trimesh

from tests.support import archives
from tests.support.archives import block, jpeg2000, new_uuid, oar_files, write_oar, write_tar
from tests.support.files import contents, picture

BOX = trimesh.creation.box()
RED, GREEN, BLUE = (jpeg2000(np.full((8, 8, 3), colour)) for colour in np.eye(3) * 255)
MESH = archives.llmesh([(BOX.vertices, BOX.faces)])
OTHER_MESH = archives.llmesh([(BOX.vertices / 2, BOX.faces)])
TEXTURED = block((100, 100, 40), (9, 9, 9), texture=new_uuid(1))


def kept(*candidates):
    held = set(contents("w/assets/source").values())
    return [content in held for content in candidates]


def run_import(farshore, *words):
    outcome = farshore("import", *words, "-o", "w", "--no-bake")
    assert outcome.code == 0, outcome.err
    return outcome.out


@pytest.mark.parametrize("assets_first", [False, True])
def test_only_what_prims_and_ground_use_is_kept(farshore, assets_first):
    assets = {new_uuid(1): RED, new_uuid(2): GREEN, new_uuid(3): BLUE, new_uuid(4): MESH, new_uuid(5): OTHER_MESH}
    mesh = archives.linked(archives.part((9, 9, 40), (1, 1, 1), sculpt=(new_uuid(4), 5)))
    files = oar_files(assets=assets, objects=[TEXTURED, mesh], ground=f"<Texture2>{new_uuid(2)}</Texture2>")
    run_import(farshore, write_tar("a.oar", dict(sorted(files.items())) if assets_first else files))
    assert kept(*assets.values()) == [True, True, False, True, False]


def test_what_a_replaced_or_removed_region_orphans_is_dropped(farshore):
    own = block((9, 9, 40), (1, 1, 1), texture=new_uuid(2))
    assets = {new_uuid(1): RED, new_uuid(2): GREEN}
    run_import(farshore, write_oar("a.oar", "A", assets=assets, objects=[TEXTURED, own]))
    run_import(farshore, write_oar("b.oar", "B", objects=[TEXTURED]))
    run_import(farshore, write_oar("a.oar", "A", assets=assets), "--replace")
    assert kept(RED, GREEN) == [True, False]
    farshore("region", "remove", "w", "B")
    assert kept(RED, GREEN) == [False, False]


def test_a_removed_landmarks_mesh_and_texture_are_dropped(farshore):
    run_import(farshore, write_oar("a.oar"))
    before = contents("w/assets")
    BOX.export("box.glb")
    farshore("landmark", "add", "w", "box.glb", "--at", "9,9")
    assert contents("w/assets") != before
    farshore("landmark", "remove", "w", "box")
    assert contents("w/assets") == before


@pytest.mark.parametrize("steps", [[["a.oar", "b.oar"]], [["b.oar", "a.oar"]], [["a.oar"], ["b.oar"]]])
def test_a_texture_that_one_archive_lacks_comes_from_another(farshore, steps):
    write_oar("a.oar", "A", objects=[TEXTURED])
    write_oar("b.oar", "B", assets={new_uuid(1): RED, new_uuid(2): GREEN})
    for names in steps:
        run_import(farshore, *names)
    assert kept(RED, GREEN) == [True, False]


def test_only_replace_changes_a_texture_of_the_same_uuid(farshore):
    def colour_in_a():
        return picture(farshore, (100, 100, 60), (0, -90), size="32x32")[0][16, 16].argmax()

    run_import(farshore, write_oar("a.oar", "A", assets={new_uuid(1): RED}, objects=[TEXTURED]))
    said = run_import(farshore, write_oar("b.oar", "B", assets={new_uuid(1): GREEN}, objects=[TEXTURED]))
    assert ("the first copy stays" in said, colour_in_a()) == (True, 0)
    run_import(farshore, write_oar("c.oar", "C", assets={new_uuid(1): BLUE}, objects=[TEXTURED]), "--replace")
    assert (colour_in_a(), kept(RED, GREEN, BLUE)) == (2, [False, False, True])


@pytest.mark.parametrize("whole_first", [False, True])
def test_a_whole_texture_wins_over_one_that_is_cut_short(farshore, whole_first):
    whole = jpeg2000(np.random.default_rng(0).integers(0, 255, (64, 64, 3)))
    copies = [whole, whole[:900]] if whole_first else [whole[:900], whole]
    for name, content in zip("AB", copies, strict=True):
        write_oar(Path(f"{name}.oar"), name, assets={new_uuid(1): content}, objects=[TEXTURED])
        run_import(farshore, f"{name}.oar", *["--replace"] * whole_first)
    assert kept(whole, whole[:900]) == [True, False]
