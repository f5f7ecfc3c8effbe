"""The whole circle on a real OpenSimulator 0.9.2.2, on loopback. Run these by naming this file.

They need a folder with the server's source, its build and console scripts, its tools and its samples. That is
`shared/opensim` beside the checkout, or FARSHORE_OPENSIM. FARSHORE_OPENSIM_BUILT may name a folder in which it has been
built and never started, which saves two minutes. The tests share one server, and follow on from one another.
"""

import io
import json
import lzma
import os
import re
import shutil
import subprocess
import sys
import tarfile
import time
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from PIL import Image

from tests.support.archives import new_uuid, write_tar
from tests.support.files import SAMPLES
from tests.support.opensim_server import OpenSimServer

KIT = Path(os.environ.get("FARSHORE_OPENSIM", SAMPLES.parent / "opensim"))
BUILT = os.environ.get("FARSHORE_OPENSIM_BUILT")
SCRIPTS = Path(__file__).parents[1] / "scripts"
PORT = 9100
OWNER = "22222222-0000-4000-8000-000000000001"  # of the samples' estate, and of the prim that holds a script

TABLE_GROUND = 64  # metres to which Table Top is raised, which would bury a table at a fixed height
ON_TABLE_TOP = 256_128, 256_896
TEXTURE, OBJECT = 0, 6  # a grid's numbers for these types of asset and of item

pytestmark = pytest.mark.skipif(not (KIT / "run-opensim.sh").exists(), reason="there is no OpenSimulator to build")


def run(*command, cwd=None, seconds=900):
    result = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, text=True, errors="replace", timeout=seconds
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Give the running server, with the six sample regions in its databases, and a text-only viewer beside it."""
    work = tmp_path_factory.mktemp("opensim")
    if BUILT:
        shutil.copytree(Path(BUILT) / "opensim", work / "opensim")
    else:
        source = tmp_path_factory.mktemp("source")
        run("tar", "-xf", KIT / "opensim-0.9.2.2.tar.xz", "-C", source)
        run("sh", KIT / "build-opensim.sh", source, work)
    server = OpenSimServer(work, KIT / "run-opensim.sh", PORT)
    (server.bin / "OpenSim.db").write_bytes(lzma.decompress((KIT / "samples/OpenSim.db.xz").read_bytes()))
    shutil.copyfile(KIT / "samples/Asset.db", server.bin / "Asset.db")
    libraries = [f"-r:OpenMetaverse{name}.dll" for name in ("", "Types", ".StructuredData")]
    run("mcs", *libraries, "-out:Bot.exe", KIT / "tools/Bot.cs", cwd=server.bin)
    try:
        server.start()
        # The samples have their estate already, so the server does not make its owner's account by itself.
        server.console(f"create user Test Owner test owner@example.invalid {OWNER} Default")
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return tmp_path_factory.mktemp("live") / "grid"


@pytest.fixture
def do(farshore):
    """Give a function that runs a command that must succeed, and returns what it printed."""

    def run_command(*words):
        outcome = farshore(*words)
        assert outcome.code == 0, outcome.err
        return outcome.out

    return run_command


def ground_at(do, world, x, y):
    return json.loads(do("info", world, "--json", "--at", f"{x},{y}"))["points"][0]["ground"]


def fetched(path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{PORT}/{path}", timeout=30) as reply:
        return reply.read()


def places_of(server, name):
    """Return the place of each object of this name in the chosen region, by its UUID."""
    said = server.console(f'show object name "{name}"')
    keys = re.findall(r"UUID\s*: ([-0-9a-f]{36})", said)
    places = [tuple(map(float, place.split(","))) for place in re.findall(r"Location\s*: <([^>]*)>", said)]
    return dict(zip(keys, places, strict=True))


def script_archive(script, items=(), linked_parts=()):
    """Write an archive of one prim, named after a script and holding it. It may hold items, and have prims linked."""
    Path("items.json").write_text(json.dumps(items))
    run(sys.executable, KIT / "tools/script_oar.py", "script.oar", SCRIPTS / script, new_uuid(1), script, "items.json")
    files = members_of("script.oar")
    (name,) = (name for name in files if name.startswith("objects/"))
    group = etree.fromstring(files[name])
    group.find("OtherParts").extend(linked_parts)
    return write_tar(Path("script.oar").resolve(), files | {name: etree.tostring(group)})


def members_of(path):
    with tarfile.open(path) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def touched(server, region, script, archive):
    """Load a script's archive into a region, have its owner log in and touch it, and return the file of the chat."""
    server.console(f"change region {region}", f'load oar --merge "{archive}"')
    (key,) = places_of(server, script)
    chat = Path(f"{script}.json").resolve()
    run("mono", "Bot.exe", PORT, region, key, 4, chat, cwd=server.bin, seconds=60)
    return chat


def test_the_running_server_is_imported_and_so_is_a_change_of_its_terrain(do, server, world):
    do("import", server.bin, "-o", world, "--no-bake")
    regions = {region["name"]: region for region in json.loads(do("info", world, "--json"))["regions"]}
    assert set(regions) == {"Faraway", "India", "Playground", "Aneityum", "Big Var", "Table Top"}
    assert ground_at(do, world, 256_512 + 100, 256_000 + 300) == pytest.approx(20.063, abs=0.002)
    assert ground_at(do, world, *ON_TABLE_TOP) == 21

    server.console("change region Table Top", f"terrain fill {TABLE_GROUND}")
    deadline = time.monotonic() + 120  # The server stores terrain a while after it changes.
    while ground_at(do, world, *ON_TABLE_TOP) != TABLE_GROUND:
        assert time.monotonic() < deadline
        time.sleep(3)
        do("import", server.bin, "-o", world, "--no-bake", "--replace")


@pytest.mark.parametrize(("region", "middle"), [("Table Top", 128), ("Big Var", 256)])
def test_the_printed_lines_put_one_table_above_the_ground_however_often(do, server, world, region, middle):
    said = do("export", world, "-o", "out", "--format", "oar", "--on", region)
    change, delete, load = (line.strip() for line in said.splitlines()[-3:])
    server.console("change region Faraway")
    for answer in ("", "\ny"):  # It asks only if there is something to delete.
        server.console(change, delete + answer, load)
        places = np.array(list(places_of(server, "Farshore miniature").values()))
        assert len(places) == 5 + 2
    ground = float(re.search(r"is ([\d.]+)", server.console(f"terrain show {middle},{middle}"))[1])
    table = places[places[:, 2].argmin()]
    assert table[:2] == pytest.approx((middle, middle))
    assert ground < table[2] < ground + (1 if region == "Table Top" else 40)

    files = members_of("out/miniatures.oar")
    for entry in json.loads(Path("out/miniatures.json").read_text())["impostors"]:
        assert fetched(f"assets/{entry['mesh_uuid']}/data") == files[f"assets/{entry['mesh_uuid']}_mesh.llmesh"]
        for face in entry["faces"]:
            with Image.open(io.BytesIO(fetched(f"assets/{face['base_texture_uuid']}/data"))) as texture:
                assert max(texture.size) <= 1024
    server.console(delete + "\ny")
    assert not places_of(server, "Farshore miniature")


@pytest.mark.parametrize(
    ("region", "corner", "size"), [("Aneityum", (1001, 1001), 256), ("Big Var", (1002, 1000), 512)]
)
def test_a_survey_covers_its_whole_region(do, server, world, region, corner, size):
    chat = touched(server, region, "survey.lsl", script_archive("survey.lsl"))
    assert '"grid":"127.0.0.1"' in chat.read_text()
    do("import", chat, "-o", "surveyed", "--no-bake")
    (found,) = json.loads(do("info", "surveyed", "--json"))["regions"]
    west, south = (cell * 256 for cell in corner)
    assert [found[key] for key in ("name", "x", "y", "width", "height")] == [region, west, south, size, size]
    for x, y in np.random.default_rng(1).integers(0, size // 4, (12, 2)) * 4 + (west, south):
        assert ground_at(do, "surveyed", x, y) == pytest.approx(ground_at(do, world, x, y), abs=0.25)


def test_a_report_gives_an_index_the_meshs_own_uuid_and_never_the_objects(do, server, world):
    do("export", world, "-o", "models", "--region", "Aneityum")
    model, texture = json.loads(Path("models/manifest.json").read_text())["objects"][0]["assets"]
    do("export", world, "-o", "out", "--format", "oar", "--region", "Aneityum")
    (expected,) = json.loads(Path("out/miniatures.json").read_text())["impostors"]
    (rezzed,) = (etree.fromstring(xml)[0] for xml in members_of("out/miniatures.oar").values() if b">Aneityum<" in xml)
    rezzed.find("Name").text = model  # as the uploader names it
    items = [
        [model, new_uuid(2), OBJECT, OBJECT],
        [texture, expected["faces"][0]["base_texture_uuid"], TEXTURE, TEXTURE],
    ]
    index = ["uploads", "index", world, "--grid", "mine", "--at", "256256,256256"]

    chat = touched(server, "India", "report_uploads.lsl", script_archive("report_uploads.lsl", items))
    assert "Still missing on 127.0.0.1" in do("uploads", "record", world, chat)
    do("uploads", "record", world, chat, "--grid", "mine")
    assert json.loads(do("uploads", "missing", world, "--grid", "mine", "--json"))["unknown_meshes"] == [model]

    chat = touched(server, "Table Top", "report_uploads.lsl", script_archive("report_uploads.lsl", items, [rezzed]))
    do("uploads", "record", world, chat, "--grid", "mine")
    assert json.loads(do(*index))["impostors"] == [expected | {"grid": "mine"}]


def test_the_server_serves_our_tiles_and_keeps_them_once_its_own_are_switched_off(do, server, world):
    server.stop()
    (server.bin / "config/map.ini").write_text("[Map]\nGenerateMaptiles = false\n[MapImageService]\nRefreshTime = 0\n")
    its_own = {path.name for path in server.tiles.iterdir()}
    do("export", world, "-o", server.tiles, "--format", "maptiles", "--replace")
    ours = {path.name: path.read_bytes() for path in server.tiles.glob("*.jpg")}
    assert set(ours) == its_own
    assert len(ours) == 18
    server.start()
    assert {name: fetched(name) for name in ours} == ours
    assert "Wrote 0 " in do("export", world, "-o", server.tiles, "--format", "maptiles")
