"""Among dense regions a frame keeps to its budget, memory to its allowance, and a zoom brings in finer impostors."""

import numpy as np
import pytest

from farshore.baking.baker import bake
from farshore.geometry.pose import Pose
from farshore.importing.importer import import_sources
from farshore.importing.source import Contents, ImportOptions, Source, SourceRegion
from farshore.scene.allowances import LIGHT_TRIANGLES
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import QUALITIES
from farshore.world.cells import CELL, Block, Tile
from farshore.world.records import Level
from farshore.world.world import World
from tests.scene.test_object_budgets import GROUND, TOWER, balls, objects_sent, settings
from tests.support import archives
from tests.support.built_up import RED, import_plain
from tests.support.files import picture

LENGTH = 8  # cells


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    """A row of cells that runs east, each with a tower and many balls."""
    folder = tmp_path_factory.mktemp("street") / "world"
    flat = np.full((CELL, CELL), GROUND, np.float32)
    blocks = [Block(col, row, 1, 1) for col, row in Block(0, 0, LENGTH, 1).cells()]

    def contents(asset_writer):
        objects = asset_writer.put_objects([TOWER, *balls(60)])
        return [Contents(lambda *_: flat, objects={(0, 0): objects}) for _ in blocks]

    regions = [SourceRegion(f"Block {block.col} {block.row}", block) for block in blocks]
    import_sources(folder, [Source("street", regions, contents)], ImportOptions())
    with World(folder) as world:
        bake(world)
        yield world


def level_of(renderer, col):
    return next(how.level for tile, how in renderer.scene.ground.tiles.drawn.items() if tile[1:] == (0, col, 0))


def test_no_turn_of_the_head_exceeds_the_budget(street, monkeypatch):
    budget = 6000
    monkeypatch.setitem(QUALITIES, "low", QUALITIES["low"]._replace(object_triangles=budget))
    with OffscreenRenderer(street, settings(size=(64, 36), fov=75)) as renderer:
        renderer.aim(Pose(1100, 200, 90, 0, 0))
        sent = []
        for heading, pitch in np.random.default_rng(0).uniform((0, -90), (360, 30), (40, 2)):
            renderer.scene.look(Pose(1100, 200, 90, heading, pitch))
            renderer.picture()
            sent.append(objects_sent(renderer)[0])
        assert budget / 2 < max(sent) <= budget


def test_near_cells_hold_only_their_allowance_and_follow_the_camera(street, monkeypatch):
    held = 20_000
    monkeypatch.setitem(QUALITIES, "low", QUALITIES["low"]._replace(held_triangles=held))

    def finest_by_cell(renderer):
        ground = renderer.scene.ground
        cells = [ground.memory.nodes[Tile(1, 0, col, row)] for col, row in Block(3, 0, 2, 1).cells()]
        return [ground.objects.memory.node_of((cell, Level.FULL)).model.triangle_table[:, 0].sum() for cell in cells]

    with OffscreenRenderer(street, settings(size=(64, 36))) as renderer:
        renderer.aim(Pose(920, 150, 40, 0, 0))
        from_the_west = finest_by_cell(renderer)
        renderer.aim(Pose(1130, 150, 40, 0, 0))
        from_the_east = finest_by_cell(renderer)
    assert held / 3 < sum(from_the_west) <= held
    assert held / 3 < sum(from_the_east) <= held
    assert from_the_west[0] > from_the_east[0]


def test_binoculars_bring_in_the_high_impostor_of_what_they_look_at(street):
    toward_the_last_tower = Pose(128, 128, 400, 90, -11)
    with OffscreenRenderer(street, settings(size=(640, 360), fov=75, quality="medium")) as renderer:
        renderer.aim(toward_the_last_tower)
        assert renderer.scene.ground.level_counts()["high"] == 1

        renderer.scene.fov = 8
        renderer.aim(toward_the_last_tower)
        assert level_of(renderer, col=LENGTH - 1) is Level.HIGH
        assert level_of(renderer, col=3) is Level.MEDIUM  # It is nearer, but below the view.
        red, green, _ = renderer.picture()[180, 320].astype(int)
        assert red > green + 30

        renderer.scene.fov = 75
        renderer.aim(toward_the_last_tower)
        assert renderer.scene.ground.level_counts()["high"] == 1


def test_a_light_high_keeps_its_roads(farshore, monkeypatch):
    monkeypatch.setitem(LIGHT_TRIANGLES, Level.HIGH, 1)
    import_plain(farshore)
    road = archives.block((128, 128, 30.1), (60, 10, 0.2), RED)
    house = archives.block((60, 60, 35), (10, 10, 10))
    farshore("import", archives.write_oar("a.oar", objects=[road, house]), "-o", "w", "--cell", "0,0", "--replace")
    colours, _ = picture(farshore, (428, 128, 330), (270, -45), "--fov", 60, "--quality", "low")
    red, green, _ = colours[100, 100].astype(int)
    assert red > 2 * green
