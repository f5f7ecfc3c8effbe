"""Impostors of what is built, against what was built."""

import itertools
import time
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import ExifTags, Image

from farshore.cli.main import main
from farshore.formats.models import read_model
from farshore.geometry.meshes import grid_triangles
from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.terrain.pyramid import merge_relief
from farshore.terrain.relief import DRY
from farshore.world.models import in_metres, unpack_model
from farshore.world.packing import unpack_picture
from farshore.world.schema import ImpostorTable
from farshore.world.world import World
from tests.support import archives, terrains
from tests.support.archives import block, write_oar
from tests.support.files import contents, picture, write_r32
from tests.support.raycast import Camera

RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
ROOM = [
    *(block((x, 60, 35), (1, 21, 10)) for x in (50, 70)),
    *(block((60, y, 35), (21, 1, 10)) for y in (50, 70)),
    block((60, 60, 40), (21, 21, 1)),
]
BUILDINGS = [
    *ROOM,
    block((60, 60, 33), (4, 4, 4), GREEN),  # in the room
    block((128, 200, 50), (12, 80, 2), BLUE),  # a bridge
    block((200, 60, 80), (14, 14, 100), RED, flags=0x20),  # a tower that shines
    block((128, 128, 900), (200, 200, 2), GREEN),  # a skybox
    block((250, 130, 33), (60, 16, 6), BLUE),  # over the edge
    archives.linked(archives.part((200, 220, 34), (0.3, 0.3, 0.3), light=(255, 255, 255))),  # a lamp
]


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """The buildings on cell 0,0, at the west end of a plain that is 40 cells long."""
    folder = tmp_path_factory.mktemp("town")
    terrains.imported_world(folder / "w", np.full((256, 40 * 256), 30, np.float32), water=20).index.close()
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "import",
                str(write_oar(folder / "a.oar", objects=BUILDINGS)),
                "-o",
                str(folder / "w"),
                "--cell",
                "0,0",
                "--replace",
            ]
        )
    return folder / "w"


def impostors(folder, *fields, **place):
    with World(Path(folder)) as world:
        return world.rows(
            ImpostorTable.select(*fields).where(*(getattr(ImpostorTable, k) == v for k, v in place.items()))
        )


def high_of(folder, col=0):
    ((mesh, low, high),) = impostors(
        folder, ImpostorTable.mesh, ImpostorTable.low, ImpostorTable.high, level="high", col=col
    )
    with World(Path(folder)) as world:
        return in_metres(unpack_model(world.derived.get(mesh)), low, high)


def test_a_sealed_rooms_contents_and_a_skybox_are_gone(town):
    model = high_of(town)
    middles = model.positions[model.triangles].mean(axis=1)
    in_room = (np.abs(middles - (60, 60, 35)) < (9, 9, 4)).all(axis=1)
    assert (in_room.sum(), model.positions[:, 2].max()) == (0, pytest.approx(130, abs=0.01))
    assert 50 < len(middles) <= 20_000


@pytest.mark.parametrize("eye", [300, 500, 700], ids=["full", "high", "medium"])
def test_one_can_see_under_a_bridge_and_its_underside(farshore, town, eye):
    colours, distances = picture(farshore, (eye, 200, 32), (270, 0), "--fov", 20, world=town, size="400x400")
    rise = 400 / (2 * np.tan(np.radians(10))) / (eye - 128)  # pixels a metre
    deck = round(200 - 17.3 * rise)
    assert np.isinf(distances[round(200 - 8 * rise), 200])
    assert (distances[deck, 200], colours[deck, 200].argmax()) == (pytest.approx(eye - 128, abs=9), 2)
    assert np.ptp(high_of(town).normals[:, 2].astype(int)) == 254


@pytest.mark.parametrize("away", [300, 600, 1000, 3000, 10_000])
def test_a_towers_top_is_within_two_pixels_and_it_shines_at_night(farshore, town, away):
    words = "--fov", 75, "--quality", "high", "--time", "23:00"
    colours, distances = picture(farshore, (200 + away, 60, 80), (270, 0), *words, world=town, size="1280x720")
    top = np.isfinite(distances[:, 630:650]).any(axis=1).argmax()
    assert top == pytest.approx(360 - 50 / (away - 7) * 640 / np.tan(np.radians(37.5)), abs=2)
    assert colours[top:360, 630:650, 0].max() > 110


def test_a_lamp_lights_the_ground_alike_at_every_level(farshore, town):
    def ground(eye, y=222, hour="23:00"):
        words = "--fov", 5, "--time", hour
        return picture(farshore, (eye, y, eye - 170), (270, -45), *words, world=town)[0][99:102, 99:102, 1].mean()

    assert ground(500) / ground(500, hour="12:00") > 1.3 * ground(500, 240) / ground(500, 240, "12:00")
    assert [ground(eye) for eye in (500, 700, 1000)] == pytest.approx([ground(300)] * 3, rel=0.06)


def test_what_shines_has_an_emissive_texture_up_the_whole_pyramid(town):
    rows = impostors(town, ImpostorTable.lod, ImpostorTable.level, ImpostorTable.faces, col=0)
    assert {(lod, level) for lod, level, faces in rows if faces[-1].emissive} == {row[:2] for row in rows}
    assert max(lod for lod, *_ in rows) == 6
    assert not any(faces[0].emissive for (faces,) in impostors(town, ImpostorTable.faces, col=1))


def test_the_tiles_picture_is_from_straight_above_with_no_skybox(town):
    ((faces,),) = impostors(town, ImpostorTable.faces, level="tile", lod=0, col=0)
    with World(town) as world:
        pixels = unpack_picture(world.derived.get(faces[0].colour), 256).astype(int)
    red = np.argwhere(pixels[..., 0] > pixels[..., 1] + 120)
    assert (*red.min(axis=0), *red.max(axis=0)) == pytest.approx((53, 193, 66, 206), abs=1)
    assert not (pixels[..., 1] > 200 + pixels[..., 0]).any()


def test_a_crop_of_upright_sheets_keeps_its_colour_far_away(farshore):
    stalks, texture = archives.jpeg2000(np.tile([RED, (255, 0, 0, 0)], (64, 32, 1))), archives.new_uuid(1)
    rows = [block((x, 128, 30.6), (0.01, 60, 1.2), texture=texture) for x in range(98, 158)]
    plain(farshore)
    crop = write_oar("a.oar", assets={texture: stalks}, objects=rows)
    farshore("import", crop, "-o", "w", "--cell", "0,0", "--replace")

    def redness(away):
        """Of its sunny and its shaded side."""
        views = (((128 + side * away, 128, 30 + away * 0.466), (-90 * side, -25)) for side in (1, -1))
        shots = np.array([picture(farshore, *view, "--time", "9:00", size="400x400")[0] for view in views])
        return np.subtract(*np.median(shots[:, 198:202, 198:202, :2], axis=(1, 2)).mean(axis=0))

    assert [redness(550), redness(900)] == pytest.approx([redness(100)] * 2, rel=0.25)


def test_a_tile_does_not_rise_to_a_sheet_of_glass_or_to_leaves_in_the_air(farshore):
    huts = [block((x, 128, 33), (12, 12, 6)) for x in (60, 180)]
    plain(farshore)
    aloft = [block((60, 128, 70), (60, 60, 0.5), (255, 255, 255, 110)), block((186, 128, 70), (2, 2, 0.1))]
    farshore("import", write_oar("a.oar", objects=huts + aloft), "-o", "w", "--cell", "0,0", "--replace")
    assert impostors("w", ImpostorTable.high, level="tile", lod=0, col=0) == [(pytest.approx(36, abs=0.1),)]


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


def test_a_change_of_level_fades_and_leaves_no_hole(town):
    with (
        World(town) as world,
        OffscreenRenderer(world, Settings.load(size=(240, 160), fov=30, quality="high")) as renderer,
    ):
        renderer.aim(Pose(890.0, 60.0, 200.0, 270, -13))
        before, pose = renderer.picture().astype(int), Pose(915.0, 60.0, 200.0, 270, -13)
        steps = []
        for seconds in np.arange(0, 1.2, 0.05):
            renderer.scene.look(pose, seconds)
            time.sleep(0.03)
            steps.append(renderer.picture().astype(int))
            assert (renderer.distances()[110:150, 100:140] < 750).all()
    changed = [np.count_nonzero(np.abs(a - b)[:, 100:140].max(axis=2) > 30) for a, b in itertools.pairwise(steps)]
    assert np.abs(before - steps[-1]).max() > 30
    assert max(changed) < 0.35 * sum(changed)


def test_a_rock_stays_above_water_up_the_pyramid():
    sea = np.full((256, 256, 5), 240, np.uint8)
    maps = sea.copy()
    maps[77, 91, 4] = DRY - 5
    for _ in range(6):
        maps = merge_relief([maps, sea, sea, None])
        assert (maps[..., 4] <= DRY).sum() == 1


def test_a_varregion_gets_an_impostor_of_its_own_and_small_groups_only_on_request(farshore):
    heights = np.full((256, 768), 30.0)
    heights[101, 701] = 90
    farshore("import", write_oar("a.oar", heights=heights), "-o", "w")
    assert impostors("w", ImpostorTable.level) == []
    farshore("bake", "w", "--all")
    assert impostors("w", ImpostorTable.rows, ImpostorTable.low, ImpostorTable.high, cols=3) == [(1, 30, 90)]


def plain(farshore, cells=6):
    farshore(
        "import", write_r32("p.r32", np.full((256, cells * 256), 30)), "--samples", f"{cells * 256}x256", "-o", "w"
    )


def test_a_lighthouse_outlives_a_new_import_and_shines_at_twenty_kilometres(farshore):
    def brightest():
        words = "--time", "23:00", "--fov", 75
        return picture(farshore, (20_100, 100, 70), (270, 0), *words, size="1280x720")[0][350:370, 630:650].max()

    plain(farshore)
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
    west_red = Image.fromarray(np.repeat([[RED[:3], BLUE[:3]]], 16, axis=1).repeat(32, axis=0).astype(np.uint8))
    mesh.visual = trimesh.visual.TextureVisuals(uv=uvs, image=west_red)
    return mesh


@pytest.mark.parametrize("name", ["hut.glb", "hut.obj", "hut.dae"])
def test_a_users_model_stands_upright_as_a_landmark(farshore, name):
    plain(farshore, 1)
    hut = trimesh.creation.box((8, 20, 6))  # Y is up
    textured(hut, hut.vertices[:, :2] / 8.1 + 0.5).export(name)
    assert farshore("landmark", "add", "w", name, "--at", "100,100", "--scale", 2).code == 0
    colours, distances = picture(farshore, (100, 100, 90), (0, -90))
    assert distances[100, 100] == pytest.approx(20, abs=0.01)
    assert name == "hut.dae" or colours[100, [75, 125]].argmax(axis=1).tolist() == [0, 2]  # trimesh drops its texture


def test_a_surveys_model_is_aligned_cropped_reduced_and_kept(farshore):
    plain(farshore)
    Path("odm/odm_texturing").mkdir(parents=True), Path("odm/odm_georeferencing").mkdir()
    Path("odm/odm_georeferencing/coords.txt").write_text("WGS84 UTM 31N\n500120 1000130\n")
    y, x = np.mgrid[-20:280:2, -20:280:2]
    points = np.column_stack([x.ravel() - 120, y.ravel() - 130, 30 + 25 * (np.hypot(x - 128, y - 100) < 40).ravel()])
    survey = trimesh.Trimesh(points, grid_triangles(*x.shape), process=False)
    textured(survey, (points[:, :2] + (142, 150)) / 300).export("odm/odm_texturing/model.obj")
    outcome = farshore("model", "install", "w", "odm/odm_texturing/model.obj", "--region", "P 0,0")
    assert "coords.txt" in outcome.out
    farshore("import", write_r32("q.r32", np.full((256, 256), 30)), "-o", "w")
    model = high_of("w")
    assert len(model.triangles) <= 20_000
    assert (*model.positions.min(axis=0), *model.positions.max(axis=0)) == pytest.approx(
        (0, 0, 30, 256, 256, 55), abs=1
    )
    colours, distances = picture(farshore, (420, 100, 347), (270, -45), "--fov", 10)
    assert (distances[100, 100], colours[[80, 120], 100].argmax(axis=1).tolist()) == (pytest.approx(413, abs=3), [0, 2])
    farshore("model", "remove", "w", "--region", "p 0,0")
    assert impostors("w", ImpostorTable.level, level="high") == []


def test_a_bad_model_changes_nothing(farshore):
    plain(farshore, 1)
    Path("a.glb").write_bytes(b"glTF nonsense")
    before = contents("w")
    for words in (("model", "install", "w", "a.glb"), ("landmark", "add", "w", "a.glb", "--at", "5,5")):
        assert "a.glb: it is not a whole model" in farshore(*words).err
    assert contents("w") == before


def test_photographs_are_taken_where_geo_txt_says(farshore):
    marker = archives.block((60, 60, 43), (5, 5, 5), RED, flags=0x20)
    farshore("import", write_oar("a.oar", objects=[marker, *ROOM]), "-o", "w", "--cell", "1000,1000")
    assert farshore("photograph", "w", "-o", "odm", "--size", "160x120").code == 0
    zone, *lines = Path("odm/geo.txt").read_text().splitlines()
    assert (zone, 50 <= len(lines) <= 100) == ("WGS84 UTM 31N", True)
    for name, *numbers in (line.split() for line in lines[:50:7]):
        east, north, up, yaw, pitch = map(float, numbers[:5])
        with Image.open(f"odm/images/{name}") as photograph:
            assert photograph.getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] == 36
            pixels = np.asarray(photograph).astype(int)
        camera = Camera(Pose(east - 500_000, north - 1_000_000, up, yaw, pitch - 90), (160, 120), 53.13)
        rows, cols = np.nonzero(pixels[..., 0] > pixels[..., 1] + 120)
        ray, toward = camera.rays(cols, rows).mean(axis=0), (60, 60, 43) - camera.eye
        assert np.linalg.norm(np.cross(ray, toward)) < 1
    assert "not empty" in farshore("photograph", "w", "-o", "odm").err


def test_a_box_from_windows_keeps_its_edges_and_finds_its_texture(tmp_path):
    box = trimesh.creation.box()
    lines = ["mtllib b.mtl", "usemtl m", "vt 0 0", *(f"v {x} {y} {z}" for x, y, z in box.vertices)]
    (tmp_path / "b.obj").write_text("\n".join(lines + [f"f {a}/1 {b}/1 {c}/1" for a, b, c in box.faces + 1]))
    (tmp_path / "b.mtl").write_text("newmtl m\nmap_Kd C:\\Users\\me\\my wall.png")
    Image.new("RGB", (8, 8), "red").save(tmp_path / "my wall.png")
    (part,), _ = read_model(tmp_path / "b.obj", "z")
    assert part.picture.getpixel((4, 4)) == (255, 0, 0, 255)
    assert np.abs(part.face_mesh.vertices[:, 3:6]).max(axis=1) == pytest.approx(1)
