"""How often, and how far, a grid's textures and meshes are decoded."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Jpeg2KImagePlugin

from farshore.baking.objects import texture_planning
from farshore.formats.objects import llmesh
from farshore.scene.allowances import FAR_TEXTURE_SHARE, NEAR_CELLS
from farshore.scene.settings import QUALITIES
from farshore.scene.texture_stacks import stack_textures
from farshore.world import catalog
from farshore.world.models import unpack_model
from farshore.world.records import Alpha
from farshore.world.world import World
from tests.support import archives, materials
from tests.support.archives import block, jpeg2000, new_uuid, write_oar

BALL = trimesh.creation.icosphere(1, 0.5)
MESH_UUID = new_uuid(99)
ASSETS = {new_uuid(shade): jpeg2000(np.full((512, 512, 3), 20 * shade)) for shade in range(4)}
ASSETS[MESH_UUID] = archives.llmesh([(BALL.vertices, BALL.faces)])
WALL = block((100, 100, 40), (20, 20, 20), texture=new_uuid(0))
ORNAMENTS = [block((9 * shade, 9, 31), (0.3, 0.3, 0.3), texture=new_uuid(shade)) for shade in (1, 2, 3)]
OBJECTS = [WALL, *ORNAMENTS, archives.linked(archives.part((9, 50, 31), (1, 1, 1), sculpt=(MESH_UUID, 5)))]
TIGHT_BUDGET = 2 << 20  # bytes; it holds one texture of 512 pixels, and some of 128


@pytest.fixture
def decoded(monkeypatch):
    """Count what the libraries decode: textures by their side in pixels, and meshes. Bake with one job to see it."""
    counts = Counter()
    decode = Jpeg2KImagePlugin.Jpeg2KImageFile.load
    read_face = llmesh._read_face

    def counted_decode(picture):
        is_new = bool(picture.tile)
        pixels = decode(picture)
        counts.update([picture.width] * is_new)
        return pixels

    monkeypatch.setattr(Jpeg2KImagePlugin.Jpeg2KImageFile, "load", counted_decode)
    monkeypatch.setattr(llmesh, "_read_face", lambda *args: counts.update(["mesh"]) or read_face(*args))
    return counts


def run_import(farshore, name="A", objects=OBJECTS, assets=ASSETS, **settings):
    path = write_oar(f"{name}.oar", name, objects=objects, assets=assets, **settings)
    outcome = farshore("import", path, "-o", "w", "--replace", "--jobs", 1)
    assert outcome.code == 0, outcome.err


def meshed_objects():
    with World(Path("w")) as world:
        return catalog.meshed_objects_at(world, (0, 0))


def drawn_sides(budget):
    """Return the side at which the viewer draws each run, if it has this many bytes for the cell."""
    objects = meshed_objects()
    with World(Path("w")) as world:
        model = unpack_model(world.derived.get(objects.model))
        stacked = stack_textures(world.derived, model, objects.textures, budget)
    return [stacked.stacks[number].width for number in stacked.run_stack]


def test_what_the_world_holds_is_not_decoded_again(farshore, decoded):
    run_import(farshore)
    assert decoded == {16: 4, 512: 4, "mesh": 2}  # The import checks each asset, and the bake decodes it.

    decoded.clear()
    run_import(farshore, saved=1_900_000_000)
    run_import(farshore, objects=[*OBJECTS, block((5, 5, 31), (1, 1, 1))], saved=1_900_000_001)
    run_import(farshore, "B")
    assert not decoded


def test_a_backup_with_the_same_objects_in_another_order_bakes_nothing(farshore):
    run_import(farshore)
    path = write_oar("A.oar", "A", objects=OBJECTS[::-1], assets=ASSETS, saved=1_900_000_000)
    assert "updated" in farshore("import", path, "-o", "w", "--replace", "--no-bake").out
    assert farshore("bake", "w", "--json").json["built"] == 0


def test_a_crowded_cell_is_decoded_smaller_and_drawn_as_large_as_before(farshore, decoded, monkeypatch):
    run_import(farshore)
    with_whole_textures = drawn_sides(TIGHT_BUDGET)

    decoded.clear()
    monkeypatch.setattr(texture_planning, "CELL_TEXTURE_BYTES", TIGHT_BUDGET)
    with World(Path("w")) as world:
        world.set_properties(baked=0)  # An update that changed the budget would leave it so.
    farshore("bake", "w", "--jobs", 1)
    assert decoded == {128: 3}
    assert drawn_sides(TIGHT_BUDGET) == with_whole_textures


def test_a_texture_with_no_alpha_is_decoded_once_for_all_alpha_modes(farshore, decoded):
    legacy = {new_uuid(50 + mode): materials.legacy_material(mode, cutoff=100) for mode in range(4)}
    walls = [materials.wall(legacy=uuid, texture=new_uuid(0)) for uuid in legacy]
    farshore("import", materials.write_material_oar("a.oar", walls, ASSETS, legacy), "-o", "w", "--jobs", 1)
    assert len(meshed_objects().textures) == 4
    assert decoded[512] == 1


def test_no_quality_has_more_room_than_a_bake_fills():
    megabytes = max(quality.texture_megabytes for quality in QUALITIES.values())
    assert (megabytes << 20) * (1 - FAR_TEXTURE_SHARE) / NEAR_CELLS <= texture_planning.CELL_TEXTURE_BYTES


def test_fine_leaves_stay_a_cutout_in_a_crowded_cell(farshore, monkeypatch):
    monkeypatch.setattr(texture_planning, "CELL_TEXTURE_BYTES", 1)
    leaves = np.full((512, 512, 4), 255)
    leaves[np.arange(512) % 4 < 2, :, 3] = 0
    run_import(farshore, objects=[WALL], assets={new_uuid(0): jpeg2000(leaves)})
    assert [(texture.side, texture.alpha) for texture in meshed_objects().textures] == [(512, Alpha.CUTOUT)]


def test_a_skybox_takes_no_texels_from_what_is_public(farshore, monkeypatch):
    monkeypatch.setattr(texture_planning, "CELL_TEXTURE_BYTES", TIGHT_BUDGET)
    skybox = block((100, 100, 3000), (30, 30, 30), texture=new_uuid(0))
    run_import(farshore, objects=[skybox, ORNAMENTS[0]])
    assert meshed_objects().textures[1].side == 512


def test_a_mesh_that_a_face_names_as_its_texture_counts_as_missing(farshore):
    run_import(farshore, objects=[OBJECTS[-1], block((9, 9, 31), (1, 1, 1), texture=MESH_UUID)])
    assert None in meshed_objects().textures
