"""The target `maptiles`."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from farshore.exporting.folder import exporting_into
from farshore.exporting.maps.tiles import put_map_tiles
from farshore.world.job_results import job_keys
from farshore.world.world import World
from tests.support.archives import block, jpeg2000, linked, llmesh, new_uuid, part, texture_entry, write_oar
from tests.support.files import contents

RED = (255, 0, 0, 255)
BLUE = (0, 0, 255, 255)
NO_REGION = (29, 72, 96)
PLACES = {"A": "1000,1000", "B": "1001,1000", "Far": "1030,1003"}
ROOF = block((64, 192, 34), (40, 40, 8), RED)  # in the north-west quarter


def write_layout(names):
    Path("grid/Regions.ini").write_text("".join(f"[{name}]\nLocation = {PLACES[name]}\n" for name in names))


@pytest.fixture
def grid(farshore):
    """Two small groups, imported and not baked."""
    write_oar("grid/A.oar", "A", objects=[ROOF])
    write_oar("grid/B.oar", "B")
    write_oar("grid/Far.oar", "Far", objects=[block((128, 128, 34), (200, 200, 8), BLUE)])
    write_layout(PLACES)
    import_grid(farshore)


def import_grid(farshore):
    outcome = farshore("import", "grid", "-o", "w", "--no-bake", "--replace")
    assert outcome.code == 0, outcome.err


def export(farshore, *words, folder="out"):
    outcome = farshore("export", "w", "-o", folder, "--format", "maptiles", *words)
    assert outcome.code == 0, outcome.err
    return outcome.out


def tile(zoom, col, row, folder="out"):
    with Image.open(f"{folder}/map-{zoom}-{col}-{row}-objects.jpg") as picture:
        assert (picture.format, picture.mode, picture.size) == ("JPEG", "RGB", (256, 256))
        return np.asarray(picture).astype(int)


def tile_of(farshore, objects, **region):
    """Return the tile of a region with these objects, with row 0 south."""
    farshore(
        "import", write_oar("a.oar", objects=objects, **region), "-o", "w", "--cell", "5,5", "--no-bake", "--replace"
    )
    export(farshore)
    return tile(1, 5, 5)[::-1]


def files(folder="out"):
    """Return each tile's file, by its name, as something that changes when it is written again."""
    return {path.name: path.stat().st_ino for path in Path(folder).glob("*.jpg")}


@pytest.mark.usefixtures("grid")
def test_every_group_is_at_its_place_at_all_eight_zooms(farshore):
    export(farshore)
    cells = [tuple(map(int, place.split(","))) for place in PLACES.values()]
    spans = {zoom: 2 ** (zoom - 1) for zoom in range(1, 9)}
    assert set(files()) == {
        f"map-{zoom}-{col // span * span}-{row // span * span}-objects.jpg"
        for zoom, span in spans.items()
        for col, row in cells
    }
    assert tile(1, 1000, 1000)[64, 64] == pytest.approx((255, 0, 0), abs=6)
    assert tile(1, 1000, 1000)[192, 64, 0] < 200
    assert tile(2, 1000, 1000)[128 + 32, 32] == pytest.approx((255, 0, 0), abs=6)
    assert tile(2, 1000, 1000)[:120].reshape(-1, 3).mean(axis=0) == pytest.approx(NO_REGION, abs=1)
    for zoom in range(1, 7):
        span = spans[zoom]
        x = int((1030 % span + 0.5) * 256 / span)
        y = 256 - int((1003 % span + 0.5) * 256 / span)
        assert tile(zoom, 1030 // span * span, 1003 // span * span)[y, x] == pytest.approx((0, 0, 255), abs=40)


@pytest.mark.usefixtures("grid")
def test_it_needs_no_impostor_and_a_whole_bake_changes_no_tile(farshore):
    export(farshore)
    assert not any(farshore("info", "w", "--json").json["impostors"].values())
    assert farshore("bake", "w", "--all", "--json").json["reused"] > 6
    before = contents("w")
    assert "Wrote 0 " in export(farshore)
    assert contents("w") == before


@pytest.mark.usefixtures("grid")
def test_only_what_changed_is_written_again_and_nothing_piles_up(farshore):
    export(farshore)
    before = files()
    with World(Path("w")) as world:
        job_count = len(job_keys(world))
    write_oar("grid/A.oar", "A", objects=[block((64, 192, 34), (40, 40, 8), BLUE)])
    import_grid(farshore)
    export(farshore)
    changed = sorted(name for name, inode in files().items() if inode != before[name])
    assert [name[:5] for name in changed] == [f"map-{zoom}" for zoom in range(1, 9)]
    assert changed[0] == "map-1-1000-1000-objects.jpg"
    export(farshore, folder="afresh")
    assert all((Path("out") / name).read_bytes() == (Path("afresh") / name).read_bytes() for name in before)
    with World(Path("w")) as world:
        assert len(job_keys(world)) == job_count


@pytest.mark.usefixtures("grid")
def test_a_retired_region_leaves_every_zoom(farshore):
    export(farshore)
    write_layout(["A", "Far"])
    import_grid(farshore)
    assert "Removed 1 tile " in export(farshore)
    assert tile(2, 1000, 1000)[192, 192] == pytest.approx(NO_REGION, abs=2)
    write_layout(["A"])
    import_grid(farshore)
    assert "Removed 8 tiles" in export(farshore)
    assert len(files()) == 8


@pytest.mark.usefixtures("grid")
def test_a_servers_own_tiles_are_overwritten_only_on_request(farshore):
    Path("out").mkdir()
    theirs = Path("out/map-1-1001-1000-objects.jpg")
    neighbours = Path("out/map-1-7-7-objects.jpg")
    for path in (theirs, neighbours):
        path.write_bytes(b"the server's")
    assert "--replace" in farshore("export", "w", "-o", "out", "--format", "maptiles").err
    assert theirs.read_bytes() == b"the server's"
    export(farshore, "--replace")
    assert tile(1, 1001, 1000).any()
    assert neighbours.read_bytes() == b"the server's"


@pytest.mark.usefixtures("grid")
def test_one_region_joins_the_tiles_that_are_there(farshore):
    export(farshore, "--region", "a")
    assert len(files()) == 8
    export(farshore, "--region", "B")
    assert len(files()) == 9
    assert tile(2, 1000, 1000)[128 + 32, 32] == pytest.approx((255, 0, 0), abs=6)


@pytest.mark.usefixtures("grid")
def test_a_caller_can_leave_cells_out_and_choose_a_subfolder():
    with World(Path("w")) as world, exporting_into(Path("site")) as export_folder:
        put_map_tiles(world, export_folder, [(1001, 1000)], prefix="map/")
    assert len(files("site/map")) == 8
    assert tile(2, 1000, 1000, "site/map")[128 + 32, 32] == pytest.approx(NO_REGION, abs=2)


def test_meshes_trees_and_textures_show_the_right_way_round(farshore):
    quarters = np.zeros((16, 16, 3))
    quarters[:8, :8] = (255, 255, 0)  # the top left
    triangle = [(-0.5, -0.5, 0.5), (0.5, -0.5, 0.5), (-0.5, 0.5, 0.5)], [(0, 1, 2)]
    assets = {new_uuid(1): jpeg2000(quarters), new_uuid(2): llmesh([triangle])}
    objects = [
        block((200, 200, 32), (40, 40, 1), texture=new_uuid(1)),
        linked(part((60, 60, 34), (40, 40, 2), entry=texture_entry(tint=RED), sculpt=(new_uuid(2), 5))),
        block((200, 60, 30), (60, 60, 1), BLUE),
        linked(part((200, 60, 31), (20, 20, 20), PCode=255, State=1)),
    ]
    pixels = tile_of(farshore, objects, assets=assets)
    assert pixels[210, 190] == pytest.approx((255, 255, 0), abs=10)
    assert pixels[190, 190].max() < 20
    assert pixels[210, 210].max() < 20
    assert pixels[50, 50] == pytest.approx((255, 0, 0), abs=10)
    assert pixels[70, 70, 0] < 200
    _, green, blue = pixels[58:62, 198:202].mean(axis=(0, 1))
    assert green > blue, "the tree hides the blue floor"


def test_the_highest_shows_through_glass_but_not_what_is_buried_or_in_the_sky(farshore):
    panes = [block((60, 60, 34), (30, 30, 1), (0, 0, 0, 128)), block((70, 60, 38), (30, 30, 1), (0, 0, 200, 128))]
    visible = [block((60, 60, 31), (60, 60, 1), (200, 0, 0, 255)), block((60, 60, 30), (70, 70, 1), BLUE), *panes]
    pixels = tile_of(farshore, visible)
    red = pixels[85, 60, 0]
    assert pixels[60, 50] == pytest.approx((red / 2, 0, 0), abs=6)
    assert pixels[60, 65] == pytest.approx((red / 4, 0, red / 2), abs=6)
    hidden = [block((200, 200, 20), (30, 30, 2), RED), block((200, 100, 2000), (30, 30, 10), RED)]
    assert np.array_equal(tile_of(farshore, visible + hidden), pixels)


def test_the_tiles_can_be_imported_again_with_their_shores(farshore):
    heights = np.tile(np.linspace(0, 40, 256), (256, 1))
    farshore("import", write_oar("a.oar", heights=heights), "-o", "w", "--cell", "5,5", "--no-bake")
    farshore("import", write_oar("b.oar", "Sea", heights=heights * 0), "-o", "w", "--cell", "4,5", "--no-bake")
    export(farshore)
    assert farshore("import", "out", "-o", "again").code == 0
    assert len(farshore("info", "again", "--json").json["regions"]) == 2
    farshore("map", "again", "-o", "m.png", "--size", 512)
    with Image.open("m.png") as picture:
        line = np.asarray(picture)[128].astype(int)
    assert np.count_nonzero(line[:, 2] > line[:, 1]) == pytest.approx(256 + 128, abs=6)


def test_a_supplied_model_shows_on_a_cell_with_no_objects(farshore):
    bare = tile_of(farshore, [])
    corners = [(x, y, 50) for y in (100, 140) for x in (100, 140)] + [
        (0, 0, 30),
        (256, 0, 30),
        (0, 1, 30),
        (0, 256, 30),
    ]
    lines = [f"v {x} {y} {z}" for x, y, z in corners] + ["f 1 2 4", "f 1 4 3", "f 5 6 7", "f 6 8 7"]
    Path("m.obj").write_text("\n".join(lines))
    outcome = farshore("model", "install", "w", "m.obj", "--region", "Harbour")
    assert outcome.code == 0, outcome.err
    export(farshore)
    assert np.abs(tile(1, 5, 5)[::-1] - bare)[110:130, 110:130].mean() > 20
