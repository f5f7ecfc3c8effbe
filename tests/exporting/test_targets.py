"""The table of export targets, what all targets promise, and the targets oar and scene."""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh

from farshore.world.world import World
from tests.exporting.site import ODD_NAME, heights, number_in, table_parts
from tests.support.files import picture, slope, write_r32
from tests.support.programs import run_python

pytestmark = pytest.mark.usefixtures("site_world")


@pytest.mark.skipif(not shutil.which("assimp"), reason="assimp is not installed")
@pytest.mark.parametrize("target", ["dae", "glb", "scene"])
def test_assimp_opens_them_with_their_textures(farshore, target):
    farshore("export", "w", "-o", "out", "--format", target, "--region", ODD_NAME)
    path = min(Path("out").rglob("*.dae" if target == "dae" else "*.glb"), key=lambda path: len(path.name))
    said = subprocess.run(["assimp", "info", path], capture_output=True, check=True, text=True, errors="replace").stdout
    assert (
        ("RT0_256000_256256" in said) if target == "dae" else ("Textures (embed.):  0" not in said and "'*0'" in said)
    )


@pytest.mark.parametrize("target", ["dae", "oar", "scene"])
def test_a_region_costs_no_more_in_a_larger_world(farshore, monkeypatch, target):
    def rows_read():
        counts = []
        read = World.rows

        def counting(world, query):
            rows = read(world, query)
            counts.append(len(rows))
            return rows

        with monkeypatch.context() as patch:
            patch.setattr(World, "rows", counting)
            assert farshore("export", "w", "-o", "out", "--format", target, "--region", "b1").code == 0
        shutil.rmtree("out")  # What the folder holds also bears on what is read.
        return sum(counts)

    alone = rows_read()
    assert farshore("import", write_r32("far.r32", slope(512, 512)), "-o", "w", "--cell", "2000,2000").code == 0
    assert rows_read() == alone


@pytest.mark.parametrize(
    ("region", "on_server", "middle", "corner"),
    [(ODD_NAME, "Q", (128, 128), (0, 256)), ("long", "Long", (384, 128), (0, 0))],
)
def test_the_table_stands_just_above_the_named_region(farshore, region, on_server, middle, corner):
    said = farshore("export", "w", "-o", "out", "--format", "oar", "--on", region).out
    change, delete, load = (line.strip() for line in said.splitlines()[-3:])
    parts = table_parts()
    (name,) = {part.findtext("Name") for part in parts.values()}
    assert change == f"change region {on_server}"
    assert delete == f'delete object name "{name}"'
    assert load.startswith("load oar --merge ")

    x, y, z = (number_in(parts["The table"], f"GroupPosition/{axis}") for axis in "XYZ")
    width, depth, thickness = (number_in(parts["The table"], f"Scale/{axis}") for axis in "XYZ")
    assert (x, y) == middle
    shares = np.linspace(-0.5, 0.5, 50)
    ground = heights(corner[0] + x + width * shares, corner[1] + y + depth * shares[:, None])
    assert 0 < z - thickness / 2 - ground.max() < 1
    assert all(
        number_in(part, "GroupPosition/Z") - number_in(part, "Scale/Z") / 2 > ground.max() for part in parts.values()
    )


def test_the_table_goes_to_an_empty_region_or_to_where_it_last_went(farshore):
    assert "change region Long" in farshore("export", "w", "-o", "out", "--format", "oar").out
    farshore("export", "w", "-o", "out", "--format", "oar", "--on", "B1", "--region", "Long")
    assert "change region B1" in farshore("export", "w", "-o", "out", "--format", "oar", "--region", "Long").out
    assert "Nowhere" in farshore("export", "w", "-o", "out", "--format", "oar", "--on", "Nowhere").err


def test_the_archive_reads_back_as_a_table_top_model(farshore):
    assert "load oar --merge" in farshore("export", "w", "-o", "out", "--format", "oar", "--on", "B1").out
    parts = table_parts()
    sea_level = number_in(parts["The sea"], "GroupPosition/Z")
    with tarfile.open("out/miniatures.oar") as archive:
        members = archive.getnames()
    assert {name.split("/")[0] for name in members} == {"archive.xml", "assets", "objects"}
    index = json.loads(Path("out/miniatures.json").read_text())["impostors"]
    assert all(f"assets/{entry['mesh_uuid']}_mesh.llmesh" in members for entry in index)
    said = farshore("import", "out/miniatures.oar", "-o", "table").out
    assert "6 objects" in said
    assert "stand-in" not in said
    for x, y, height in ((600, 100, heights(600, 100)), (400, 450, heights(400, 450)), (200, 316, 95)):
        colours, distances = picture(
            farshore, (104 + x / 16, 112 + y / 16, sea_level + 8), (0, -90), "--quality", "high", world="table"
        )
        assert 8 - distances[100, 100] == pytest.approx((height - 20) / 16, abs=0.06)
    assert colours[100, 100, 0] > 2 * colours[100, 100, 1]


def test_a_scene_holds_the_whole_group_at_its_true_size(farshore):
    farshore("export", "w", "-o", "out", "--format", "scene")
    assert trimesh.load_scene("out/group.glb").bounds.ravel() == pytest.approx((0, 20, -512, 768, 95, 0), abs=0.1)


def test_the_archive_uses_opensimulators_own_tags(farshore):
    """Our reader and writer could agree on a wrong tag, so these are spelled out here."""
    farshore("export", "w", "-o", "out", "--format", "oar", "--region", "B1")
    with tarfile.open("out/miniatures.oar") as archive:
        member = next(name for name in archive.getnames() if name.startswith("objects/"))
        root = ElementTree.parse(archive.extractfile(member)).getroot()
    assert root.findtext("SceneObjectPart/Shape/SculptType") == "5"
    assert root.findtext("SceneObjectPart/Shape/PCode") == "9"


NEW_TARGET = """
from farshore.exporting.choosing import baked_miniatures
from farshore.exporting.folder import exporting_into


def export(world, folder, options):
    names = [miniature.name for miniature in baked_miniatures(world) if miniature.lod == 0]
    with exporting_into(folder) as export_folder:
        export_folder.put("lists/of/names.txt", "|".join(names).encode())
    return [f"Listed {len(names)} regions at size {options.size:g}."]
"""

FARSHORE_WITH_NEW_TARGET = """
from farshore.exporting.targets.table import TARGETS, ExportTarget


def load():
    from names_target import export

    return export


TARGETS["names"] = ExportTarget("for a list of the regions", load)

from farshore.cli.main import main

main()
"""


def test_a_new_target_needs_only_its_module_and_an_entry_in_the_table():
    Path("names_target.py").write_text(NEW_TARGET)
    said = " ".join(run_python(FARSHORE_WITH_NEW_TARGET, "export", "--help").split())
    assert "|names]" in said
    assert "or names for a list of the regions." in said
    said = run_python(FARSHORE_WITH_NEW_TARGET, "export", "w", "-o", "out", "--format", "names", "--size", "9")
    assert said == "Listed 4 regions at size 9.\n"
    assert Path("out/lists/of/names.txt").read_text("utf-8").split("|") == ["Long", ODD_NAME, "B1", "B2"]
    assert "lists/of/names.txt" in json.loads(Path("out/manifest.json").read_text())["files"]


def test_the_help_imports_no_target_and_nothing_heavy():
    program = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from farshore.cli.main import main; main()"
    )
    modules = set(run_python(program, "export", "--help").splitlines()[-1].split())
    assert "farshore.exporting.targets.table" in modules
    assert modules.isdisjoint({"farshore.exporting.targets.dae", "numpy", "PIL", "peewee", "panda3d"})
