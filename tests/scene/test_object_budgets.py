"""Objects keep to the budgets that docs/playing.md gives, and every `full` cell shows them."""

import re
from pathlib import Path

import numpy as np
import pytest
from panda3d.core import NodePath

from farshore.baking.baker import bake
from farshore.geometry.pose import Pose
from farshore.geometry.prim_builders import SPHERE, plain, standing_prim, textured
from farshore.importing.importer import import_sources
from farshore.importing.source import Contents, ImportOptions, Source, SourceRegion
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import QUALITIES, Settings
from farshore.world.cells import CELL, Block
from farshore.world.world import World
from tests.support.raycast import Camera

GROUND = 30  # metres
ROOF = 70
TOWER = standing_prim((128, 128, GROUND), (120, 120, ROOF - GROUND), plain((255, 0, 0)))


def documented(row):
    """Return the first figure in a row of the manual's table, which is that of `low`."""
    manual = (Path(__file__).parents[2] / "docs/playing.md").read_text("utf-8")
    return int(re.search(rf"^\| {row} \| ([\d,]+)", manual, re.MULTILINE)[1].replace(",", ""))


def islands(folder, side, prims_of):
    """Bake side x side regions of one cell with sea between them, and return the world and the middle of each."""
    blocks = [Block(2 * col, 2 * row, 1, 1) for col, row in Block(0, 0, side, side).cells()]
    flat = np.full((CELL, CELL), GROUND, np.float32)

    def contents(asset_writer):
        return [
            Contents(lambda *_: flat, objects={(0, 0): asset_writer.put_objects(prims_of(block))}) for block in blocks
        ]

    regions = [SourceRegion(f"Isle {block.col} {block.row}", block) for block in blocks]
    import_sources(folder, [Source("islands", regions, contents)], ImportOptions())
    world = World(folder)
    bake(world)
    return world, (np.array([(block.col, block.row) for block in blocks]) + 0.5) * CELL


def balls(count):
    rng = np.random.default_rng(count)
    materials = [textured(name, (1, 1)) for name in ("roof", "house", "office")]
    return [
        standing_prim((*rng.uniform(5, 60, 2), GROUND), (rng.uniform(4, 9),) * 3, materials[number % 3], shape=SPHERE)
        for number in range(count)
    ]


def objects_sent(renderer):
    """Return the objects' triangles that the engine drew in all passes of its last frame, and their textures' bytes."""
    triangles = 0
    textures = {}
    for graph in filter(None, (region.make_cull_result_graph() for region in renderer.scene.regions)):
        for path in NodePath(graph).find_all_matches("**/+GeomNode"):
            for geom in path.node().get_geoms():
                if geom.get_vertex_data().has_column("emission_and_run"):
                    triangles += geom.get_primitive(0).get_num_faces()
                    texture = path.get_shader_input("object_textures").get_texture()
                    textures[texture.this] = texture.get_x_size() ** 2 * texture.get_z_size() * 4 * 4 / 3
    return triangles, sum(textures.values())


def heights_from_above(renderer, places, side):
    """Return the height of what is drawn at each place, as seen from high over the middle of the islands."""
    middle = (side - 0.5) * CELL
    height = side * CELL + 200
    renderer.aim(Pose(middle, middle, height, 0, -90))
    renderer.picture()
    distances = renderer.distances()
    half = len(distances) / 2
    offsets = (places - middle) / (height - ROOF)
    columns, rows = (half + offsets * (half, -half)).astype(int).T
    slants = np.sqrt(1 + ((columns + 0.5 - half) / half) ** 2 + ((rows + 0.5 - half) / half) ** 2)
    return height - distances[rows, columns] / slants


def settings(**more):
    return Settings.load(**{"size": (256, 256), "fov": 90, "quality": "low", "all_groups": True} | more)


def test_each_of_many_islands_shows_its_building(tmp_path):
    world, middles = islands(tmp_path / "w", 10, lambda _: [TOWER])
    with world, OffscreenRenderer(world, settings()) as renderer:
        assert heights_from_above(renderer, middles, 10) == pytest.approx([ROOF] * 100, abs=0.5)
        assert renderer.scene.ground.level_counts()["full"] == 100
        assert objects_sent(renderer)[0] == 100 * 12


def test_crowded_islands_share_the_budgets_wherever_the_camera_has_been(tmp_path):
    crowd = [TOWER, *balls(700)]
    world, middles = islands(tmp_path / "w", 4, lambda block: crowd if block.col else [TOWER])
    with world, OffscreenRenderer(world, settings()) as renderer:
        first_heights = heights_from_above(renderer, middles, 4)
        first_triangles, _ = objects_sent(renderer)
        assert first_heights == pytest.approx([ROOF] * 16, abs=0.5)
        for x, y in middles[[1, 6, 15]] - 150:
            renderer.aim(Pose(x, y, 60, 45, -10))
            renderer.picture()
            triangles, texture_bytes = objects_sent(renderer)
            assert 10_000 < triangles <= documented("objects' triangles")
            assert 0 < texture_bytes <= documented("their textures") << 20
        assert heights_from_above(renderer, middles, 4).tolist() == first_heights.tolist()
        last_triangles, _ = objects_sent(renderer)
        assert last_triangles == first_triangles


def test_no_object_is_lost_between_the_passes_before_they_are_chosen_again(tmp_path, monkeypatch):
    posts = [
        standing_prim((x, y, GROUND), (6, 6, 20), plain((255, 0, 0)))
        for x in range(8, 256, 24)
        for y in range(8, 256, 24)
    ]
    world, _ = islands(tmp_path / "w", 1, lambda _: posts)
    start = Pose(130, 60, 60, 0, -20)
    with world, OffscreenRenderer(world, settings()) as renderer:
        for fov, north in [(75, 0), (75, 11.5), (75, -11.5), (75, 60), (75, -50), (140, 0)]:
            renderer.scene.fov = 75
            renderer.aim(start)
            renderer.scene.fov = fov
            moved = Pose(130, 60 + north, 60, 0, -20)
            with monkeypatch.context() as patch:
                patch.setattr(renderer.scene.ground.streamer, "step", lambda _: False)  # the workers are behind
                renderer.scene.look(moved)
            red, green, _ = renderer.picture().astype(int).transpose(2, 0, 1)
            shows_a_post = (red > green + 30).ravel()
            assert np.mean(shows_a_post != hits_a_post(posts, Camera(moved, (256, 256), fov))) < 0.003, (fov, north)


def hits_a_post(posts, camera):
    """Return whether each pixel's ray passes through any of these boxes."""
    rays = camera.rays(*camera.pixels(1)).astype(np.float32)
    hit = np.zeros(len(rays), bool)
    for post in posts:
        one, other = (
            (np.add(post.position, np.multiply(post.scale, half)) - camera.eye) / rays for half in (-0.5, 0.5)
        )
        hit |= np.minimum(one, other).max(axis=1).clip(0) < np.maximum(one, other).min(axis=1)
    return hit


def test_a_share_too_small_for_any_prim_shows_nothing(tmp_path, monkeypatch):
    monkeypatch.setitem(QUALITIES, "low", QUALITIES["low"]._replace(object_triangles=40))
    world, middles = islands(tmp_path / "w", 3, lambda _: [TOWER])
    with world, OffscreenRenderer(world, settings()) as renderer:
        heights_from_above(renderer, middles, 3)
        assert 0 < objects_sent(renderer)[0] <= 40


def test_the_manual_gives_the_budgets_of_the_program():
    assert documented("objects' triangles") == QUALITIES["low"].object_triangles
    assert documented("their textures") == QUALITIES["low"].texture_megabytes
