"""Region archives: what is read from them, and what is refused."""

import gzip
import re
import tarfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from farshore.world.summary import extent_of
from farshore.world.world import World
from tests.support import archives
from tests.support.archives import block, manifest, new_uuid, oar_files, region_files, write_oar, write_tar
from tests.support.files import SAMPLES, contents, ground, needs_samples, regions, slope

FILES = oar_files("Old Harbour", slope(512, 256), objects=[block((300, 20, 70), (4, 4, 4))], water=25.5)


def texts(change):
    return {name: change(content) if isinstance(content, str) else content for name, content in FILES.items()}


def unpacked(path):
    for name, content in FILES.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content.encode() if isinstance(content, str) else content)


FORMS = {
    "upper case.OAR": lambda path: write_tar(path, FILES),
    "plain.tar": lambda path: write_tar(path, FILES, "w"),
    "reversed.oar": lambda path: write_tar(path, dict(reversed(FILES.items()))),
    "enclosed.tgz": lambda path: write_tar(path, {f"./Dossier é/{name}": data for name, data in FILES.items()}),
    "mac.tar.gz": lambda path: write_tar(path, FILES | {"settings/._Old Harbour.xml": b"\0\5", "._archive.xml": b"\0"}),
    "bom.oar": lambda path: write_tar(path, texts(lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n\0")),
    "true utf-16.oar": lambda path: write_tar(path, texts(lambda text: text.encode("utf-16"))),
    "comments.oar": lambda path: write_tar(path, texts(lambda text: text.replace("><", ">\n <!-- a > b --> <"))),
    "lower.oar": lambda path: write_tar(path, texts(lambda t: re.sub("</?[XYZW]>", lambda tag: tag[0].lower(), t))),
    "controls.oar": lambda path: write_tar(path, texts(lambda text: text.replace("Thing", "Th&#x1B;ing&#x0;"))),
    "locale.oar": lambda path: write_tar(path, texts(lambda text: text.replace("25.5", "25,5"))),
    "unpacked": unpacked,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_an_archive_gives_the_same_world(farshore, name):
    FORMS[name](Path(name))
    assert "1 object of 1 prim" in farshore("import", name, "-o", "w", "--no-bake").out
    (region,) = farshore("info", "w", "--json").json["regions"]
    assert [region[key] for key in ("name", "width", "height", "water")] == ["Old Harbour", 512, 256, 25.5]
    assert ground(farshore, (500, 200)) == pytest.approx([79])
    farshore("import", write_tar("clean.oar", FILES), "-o", "clean", "--no-bake")
    assert contents("w/assets") == contents("clean/assets")


def test_an_old_archive_takes_its_size_from_its_terrain(farshore):
    farshore(
        "import", write_tar("a.oar", {"archive.xml": manifest("")} | region_files("A", slope(512, 512))), "-o", "w"
    )
    assert farshore("info", "w", "--json").json["regions"][0]["height"] == 512


def several_regions(path):
    def region(folder, size=256):
        return f"<region><id/><dir>{folder}</dir><size_in_meters>{size},{size}</size_in_meters></region>"

    rows = f"<row>{region('1_1_Big', 512)}<region/>{region('3_1_Café_Sud')}</row><row/>"
    rows += f"<row><region/>{region('2_3_N')}</row>"
    files = {"archive.xml": manifest(f"<regions>{rows}</regions>")}
    for folder, name, side, level in (
        ("1_1_Big", "Big", 512, 31),
        ("3_1_Caf?_Sud", "Caf? Sud", 256, 32),
        ("2_3_N", "N", 256, 33),
    ):
        own = region_files(name, np.full((side, side), level))
        files |= {f"regions/{folder}/{member}": content for member, content in own.items()}
    return write_tar(path, files)


def test_an_archive_of_several_regions_keeps_their_places(farshore):
    farshore("import", several_regions("a.oar"), "-o", "w", "--cell", "10,20", "--no-bake")
    assert regions(farshore) == {"Big": (10, 20), "Café Sud": (12, 20), "N": (11, 22)}
    assert ground(farshore, (2900, 5500), (3100, 5200), (2900, 5700), (3100, 5500)) == [31, 32, 33, None]


def test_one_broken_part_does_not_sink_an_archive(farshore):
    textures = [block((9, 9, 40), (1, 1, 1), texture=new_uuid(number)) for number in (1, 2, 3)]
    mesh = archives.linked(archives.part((9, 9, 40), (1, 1, 1), sculpt=(new_uuid(4), 5)))
    assets = {new_uuid(1): archives.jpeg2000(np.zeros((8, 8, 3))), new_uuid(2): b"", new_uuid(4): b"{nonsense"}
    entity = '<!DOCTYPE a [<!ENTITY x SYSTEM "secret.txt">]>' + textures[0].replace("Thing", "&x;")
    broken = [textures[0][:-40], entity, "<a>" * 5000, block(("NaN", 0, 0), (1, 1, 1))]
    outcome = farshore("import", write_oar("a.oar", objects=[*textures, mesh, *broken], assets=assets), "-o", "w")
    assert outcome.code == 0
    for said in (
        "4 broken objects",
        "3 textures (1 missing, with a stand-in; 1 broken",
        "1 mesh (1 broken",
        f"{new_uuid(2)} (it is not a whole texture)",
    ):
        assert said in outcome.out


def test_nothing_is_written_by_a_members_name(farshore, tmp_path):
    files = oar_files() | {"../../escaped.txt": "x", str(tmp_path / "absolute.txt"): "x", "objects/../../a.xml": "x"}
    Path("inner/deep").mkdir(parents=True)
    assert farshore("import", write_tar("a.oar", files), "-o", "inner/deep/w").code == 0
    assert [path for path in contents(".") if path.parts[:3] != ("inner", "deep", "w")] == [Path("a.oar")]


def with_header(kind, size):
    def write(path):
        header = tarfile.TarInfo("assets/big.jp2")
        header.type, header.size = kind, size
        path.write_bytes(gzip.compress(header.tobuf() + bytes(2048)))

    return write


def cut_short(path):
    files = oar_files("B", np.random.default_rng(0).uniform(0, 9, (256, 256)), {new_uuid(1): archives.jpeg2000([[0]])})
    path.write_bytes(write_tar(path, files).read_bytes()[:-12])


BAD = {
    "empty": (Path.touch, "empty"),
    "text": (lambda path: path.write_text("hello"), "no archive"),
    "cut": (cut_short, "truncated"),
    "inventory": (lambda path: write_tar(path, {"inventory/a.xml": "<a/>"}), "no archive.xml"),
    "vast member": (with_header(tarfile.REGTYPE, 7 << 30), "limit"),
    "vast name": (with_header(tarfile.GNUTYPE_LONGNAME, 1 << 29), "limit"),
    "vast region": (lambda path: write_tar(path, texts(lambda text: text.replace("512,256", "25600000,256"))), "limit"),
    "entities": (lambda path: write_tar(path, FILES | {"archive.xml": "<!DOCTYPE a []><a/>"}), "entities"),
    "bad terrain": (lambda path: write_tar(path, FILES | {"terrains/Old Harbour.r32": b"abc"}), "terrain"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_archive_gets_a_clear_error_and_changes_nothing(farshore, name):
    make, cause = BAD[name]
    make(Path("bad.oar"))
    farshore("import", write_oar("a.oar", "A"), "-o", "w")
    before = contents("w")
    for world in ("w", "new"):
        outcome = farshore("import", write_oar("c.oar", "C", slope(256, 256)), "bad.oar", "-o", world)
        assert (outcome.code, outcome.err.startswith("Error: bad.oar"), cause in outcome.err) == (1, True, True)
    assert (contents("w"), Path("new").exists()) == (before, False)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=120)
@given(st.lists(st.tuples(st.integers(0, 6000), st.integers(0, 255)), min_size=1, max_size=5))
def test_a_mutated_archive_gives_a_world_or_a_clear_error(farshore, changes):
    data = bytearray(write_tar(Path("a.oar"), dict(sorted(FILES.items())), "w").read_bytes())
    for place, value in changes:
        data[place] = value
    Path("a.oar").write_bytes(data)
    outcome = farshore("import", "a.oar", "-o", "w", "--dry-run")
    assert outcome.code == 0 or outcome.err.startswith("Error: a.oar: ")


@needs_samples
@pytest.mark.parametrize(
    ("name", "said", "water", "height"),
    [
        ("faraway", "1,198 objects of 2,473 prims", 20, (35.36, 61.52)),
        ("India", "32 prims", 20, (27.56, 27.56)),
        ("pathfindplayground", "4,188 prims, 64 of them plants", 25.5, (0, 127.5)),
        ("SandboxIsland", "2 prims", 20, None),
        ("blank", "'Encitra'", 20, (21, 21)),
        ("var512", "2 x 2 cells", 20, (5.51, 60.22)),
    ],
)
def test_real_archives(farshore, name, said, water, height):
    assert said in farshore("import", SAMPLES / f"oar/{name}.oar", "-o", "w", "--no-bake").out
    with World(Path("w")) as world:
        extent = extent_of(world, 1)
    assert extent.water == water
    assert height is None or (extent.low, extent.high) == pytest.approx(height, abs=0.01)
