"""The impostors of built-up cells, compared with what was built."""

import itertools
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
import trimesh

from farshore.cli.main import main
from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.world.packing import unpack_picture
from farshore.world.schema import ImpostorTable
from farshore.world.world import World
from tests.support import archives, terrains
from tests.support.archives import block, write_oar
from tests.support.built_up import BLUE, FULLBRIGHT, GREEN, RED, ROOM, high_of, import_plain, impostor_rows
from tests.support.files import picture

BUILDINGS = [
    *ROOM,
    block((60, 60, 33), (4, 4, 4), GREEN),  # in the room
    block((128, 200, 50), (12, 80, 2), BLUE),  # a bridge
    block((200, 60, 80), (14, 14, 100), RED, flags=FULLBRIGHT),  # a tower that shines
    block((128, 128, 900), (200, 200, 2), GREEN),  # a skybox
    block((250, 130, 33), (60, 16, 6), BLUE),  # over the edge
    archives.linked(archives.part((200, 220, 34), (0.3, 0.3, 0.3), light=(255, 255, 255))),  # a lamp
]


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """A world with the buildings on cell 0,0, at the west end of a plain that is 40 cells long."""
    folder = tmp_path_factory.mktemp("town")
    terrains.imported_world(folder / "w", np.full((256, 40 * 256), 30, np.float32), water=20).index.close()
    archive = write_oar(folder / "a.oar", objects=BUILDINGS)
    with pytest.raises(SystemExit, match="0"):
        main(["import", str(archive), "-o", str(folder / "w"), "--cell", "0,0", "--replace"])
    return folder / "w"


def test_a_sealed_rooms_contents_and_a_skybox_are_gone(town):
    model = high_of(town)
    middles = model.positions[model.triangles].mean(axis=1)
    in_room = (np.abs(middles - (60, 60, 35)) < (9, 9, 4)).all(axis=1)
    assert not in_room.any()
    assert model.positions[:, 2].max() == pytest.approx(130, abs=0.01)
    assert 50 < len(middles) <= 40_000


@pytest.mark.parametrize("eye", [300, 500, 700], ids=["full", "high", "medium"])
def test_one_can_see_under_a_bridge_and_its_underside(farshore, town, eye):
    colours, distances = picture(farshore, (eye, 200, 32), (270, 0), "--fov", 20, world=town, size="400x400")
    rise = 400 / (2 * np.tan(np.radians(10))) / (eye - 128)  # pixels a metre
    deck = round(200 - 17.3 * rise)
    assert np.isinf(distances[round(200 - 8 * rise), 200])
    assert distances[deck, 200] == pytest.approx(eye - 128, abs=9)
    assert colours[deck, 200].argmax() == 2  # blue
    assert np.ptp(high_of(town).normals[:, 2].astype(int)) == 254


@pytest.mark.parametrize("away", [300, 600, 1000, 3000, 10_000])
def test_a_towers_top_is_within_two_pixels_and_it_shines_at_night(farshore, town, away):
    arguments = "--fov", 75, "--quality", "high", "--time", "23:00"
    colours, distances = picture(farshore, (200 + away, 60, 80), (270, 0), *arguments, world=town, size="1280x720")
    top = np.isfinite(distances[:, 630:650]).any(axis=1).argmax()
    assert top == pytest.approx(360 - 50 / (away - 7) * 640 / np.tan(np.radians(37.5)), abs=2)
    assert colours[top:360, 630:650, 0].max() > 110


def test_a_lamp_lights_the_ground_alike_at_every_level(farshore, town):
    def ground(eye, y=222, hour="23:00"):
        arguments = "--fov", 5, "--time", hour
        return picture(farshore, (eye, y, eye - 170), (270, -45), *arguments, world=town)[0][99:102, 99:102, 1].mean()

    assert ground(500) / ground(500, hour="12:00") > 1.3 * ground(500, 240) / ground(500, 240, "12:00")
    assert [ground(eye) for eye in (500, 700, 1000)] == pytest.approx([ground(300)] * 3, rel=0.06)


def test_what_shines_has_an_emissive_texture_up_the_whole_pyramid(town):
    rows = impostor_rows(town, ImpostorTable.lod, ImpostorTable.level, ImpostorTable.faces, col=0)
    assert {(lod, level) for lod, level, faces in rows if faces[-1].emissive} == {
        (lod, level) for lod, level, _ in rows
    }
    assert max(lod for lod, *_ in rows) == 6
    assert not any(faces[0].emissive for (faces,) in impostor_rows(town, ImpostorTable.faces, col=1))


def test_the_tiles_picture_is_from_straight_above_with_no_skybox(town):
    ((faces,),) = impostor_rows(town, ImpostorTable.faces, level="tile", lod=0, col=0)
    with World(town) as world:
        pixels = unpack_picture(world.derived.get(faces[0].colour), 256).astype(int)
    red = np.argwhere(pixels[..., 0] > pixels[..., 1] + 120)
    assert (*red.min(axis=0), *red.max(axis=0)) == pytest.approx((53, 193, 66, 206), abs=1)
    assert not (pixels[..., 1] > 200 + pixels[..., 0]).any()


def test_a_crop_of_upright_sheets_keeps_its_colour_far_away(farshore):
    stalks = archives.jpeg2000(np.tile([RED, (255, 0, 0, 0)], (64, 32, 1)))
    texture = archives.new_uuid(1)
    rows = [block((x, 128, 30.6), (0.01, 60, 1.2), texture=texture) for x in range(98, 158)]
    import_plain(farshore)
    crop = write_oar("a.oar", assets={texture: stalks}, objects=rows)
    farshore("import", crop, "-o", "w", "--cell", "0,0", "--replace")

    def redness(away):
        """Return red less green, as the mean of the crop's sunny and shaded sides."""
        views = (((128 + side * away, 128, 30 + away * 0.466), (-90 * side, -25)) for side in (1, -1))
        shots = np.array([picture(farshore, *view, "--time", "9:00", size="400x400")[0] for view in views])
        return np.subtract(*shots[:, 198:202, 196:204, :2].mean(axis=(0, 1, 2)))

    assert [redness(550), redness(900)] == pytest.approx([redness(100)] * 2, rel=0.25)


def test_a_tile_does_not_rise_to_a_sheet_of_glass_or_to_leaves_in_the_air(farshore):
    huts = [block((x, 128, 33), (12, 12, 6)) for x in (60, 180)]
    import_plain(farshore)
    aloft = [block((60, 128, 70), (60, 60, 0.5), (255, 255, 255, 110)), block((186, 128, 70), (2, 2, 0.1))]
    farshore("import", write_oar("a.oar", objects=huts + aloft), "-o", "w", "--cell", "0,0", "--replace")
    assert impostor_rows("w", ImpostorTable.high, level="tile", lod=0, col=0) == [(pytest.approx(36, abs=0.1),)]


def test_faces_in_one_plane_bake_alike_every_time(farshore):
    rng = np.random.default_rng(1)
    textures = {
        archives.new_uuid(side): archives.jpeg2000(np.full((side, side, 3), rng.integers(256, size=3)))
        for side in (16, 64, 128, 256, 512)
    }
    slabs = [block((128, 128, 33), (40, 40, 6), texture=uuid) for uuid in textures]
    write_oar("a.oar", assets=textures, objects=slabs)
    for name in "abc":
        farshore("import", "a.oar", "-o", name, "--no-bake")
        assert farshore("bake", name, "--all").code == 0
    first, *others = ({path.name for path in Path(name).glob("assets/derived/*/*")} for name in "abc")
    assert first
    assert others == [first, first]


def test_an_overhang_is_neither_lost_nor_doubled(farshore, town):
    def roof_area(model):
        mesh = trimesh.Trimesh(model.positions, model.triangles)
        return mesh.area_faces[np.abs(mesh.triangles_center[:, 2] - 36) < 0.01].sum()

    assert [roof_area(high_of(town, col)) for col in (0, 1)] == pytest.approx([36 * 16, 24 * 16], abs=1)
    assert picture(farshore, (270, 130, 56), (0, -90), world=town)[1][100, 100] == pytest.approx(20, abs=0.01)


def test_a_change_of_level_fades_and_leaves_no_hole(town, tmp_path):
    town = shutil.copytree(town, tmp_path / "w")
    with World(town) as world:  # The levels look too much alike, so this takes the tower out of the `tile`.
        world.sql("UPDATE impostor SET viewer_data = json_remove(viewer_data, '$.structures') WHERE level = 'tile'")
    with (
        World(town) as world,
        OffscreenRenderer(world, Settings.load(size=(480, 160), fov=56, quality="high")) as renderer,
    ):
        renderer.aim(Pose(890.0, 60.0, 200.0, 270, -13))
        before = renderer.picture().astype(int)
        pose = Pose(915.0, 60.0, 200.0, 270, -13)
        frames = []
        for seconds in np.arange(0, 1.2, 0.05):
            renderer.scene.look(pose, seconds)
            time.sleep(0.03)
            frames.append(renderer.picture().astype(int))
            assert (renderer.distances()[110:150, 220:260] < 750).all()
    changed = [np.count_nonzero(np.abs(a - b)[:, 220:260].max(axis=2) > 30) for a, b in itertools.pairwise(frames)]
    assert np.abs(before - frames[-1]).max() > 30
    assert max(changed) < 0.35 * sum(changed)


def test_a_varregion_gets_an_impostor_of_its_own_and_small_groups_only_on_request(farshore):
    heights = np.full((256, 768), 30.0)
    heights[101, 701] = 90
    farshore("import", write_oar("a.oar", heights=heights), "-o", "w")
    assert impostor_rows("w", ImpostorTable.level) == []
    farshore("bake", "w", "--all")
    assert impostor_rows("w", ImpostorTable.rows, ImpostorTable.low, ImpostorTable.high, cols=3) == [(1, 30, 90)]
