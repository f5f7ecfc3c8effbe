"""Regions.ini and CSV files, folders, and an operator's weekly import."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from farshore.formats import layouts
from farshore.formats.errors import FormatError
from tests.support import archives
from tests.support.archives import block, new_uuid, write_oar
from tests.support.files import SAMPLES, contents, ground, needs_samples, picture, regions, slope, write_png, write_r32

INI = "[Café Nord]\nLocation = 1000,1001\n\n[Long Beach]\nLocation = 1000,1000\nSizeX = 512\nSizeY = 256\n"
CSV = "name,x,y,sizeX,sizeY\nCafé Nord,1000,1001,,\nLong Beach,1000,1000,512,256\n"
LAYOUTS = {
    "Regions.ini": INI.encode(),
    "REGIONS.INI": INI.replace("\n", "\r\n").encode("utf-8-sig"),
    "notepad.ini": INI.encode("utf-16"),
    "quoted.ini": INI.replace("= ", '= "').replace("1\n", '1"\n').replace("0\n", '0" ; 100% so\n').encode(),
    "loose.ini": (
        "; about\n# us\n" + INI.replace("Location = 1000,", "\tLOCATION=1000 , ").replace("]", " ] ;x")
    ).encode(),
    "extra.ini": (INI + "MaxPrims = 1\nMaxPrims = 2\nflag\n[Startup]\nx = %(y)s\n").encode(),
    "a.csv": CSV.encode(),
    "excel.CSV": ("sep=;\n" + CSV.replace(",", ";") + ";;;;\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "titled.csv": ("Our grid\n\n" + CSV.replace("1000", '"1,000"').replace("é ", "é\xa0")).encode(),
    "tabs.csv": CSV.replace(",", "\t").encode("utf-16"),
    "bare.csv": b'"Caf\xc3\xa9 Nord", 1000, 1001\nLong Beach, 1000, 1000, 512, 256',
    "table.csv": "locY,regionName,locX,sizeX,flags\n256256,Café Nord,256000,0,4\n256000,Long Beach,256000,512,4\n"
    "0,A link,512,256,516\n".encode(),
}


def flat(level, cols=256):
    return np.full((256, cols), level)


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_form_of_a_layout_gives_the_same_world(farshore, name):
    write_oar("grid/backups/saved.oar", "Caf? Nord", flat(41))
    write_r32("grid/long_beach.R32", slope(512, 256))
    write_r32("grid/stray.r32", flat(1))
    Path("grid/OpenSim.ini").write_bytes(b"caf\xe9 is no ini")
    Path("grid", name).write_bytes(LAYOUTS[name])
    assert "matched no region's name: grid/stray.r32" in farshore("import", "grid", "-o", "w", "--no-bake").out
    assert regions(farshore) == {"Café Nord": (1000, 1001), "Long Beach": (1000, 1000)}
    assert ground(farshore, (256_010, 256_300), (256_500, 256_100)) == [41, 77]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'[A]\nLocation = "X,Y"', "Location of 'A'"),
        (b"[A]\nLocation = 1,1\nSizeX = 300", "multiples of 256"),
        (b"[A]\nLocation = 1,1\n[A]\nLocation = 2,2", "another place"),
        (b"[A]\nLocation = 1,1\nSizeX = 512\n[B]\nLocation = 2,1", "overlap"),
        (b"[A]\nLocation = 1,1\nSizeX = 2560000000", "limit"),
        (b"[Caf\xe9]\nLocation = 1,1", "UTF-8"),
        (b"Location = 1,1", "not a valid .ini"),
    ],
)
def test_a_bad_layout_names_its_fault(farshore, content, cause):
    Path("Regions.ini").write_bytes(content)
    assert cause in farshore("import", "Regions.ini", "-o", "w").err
    assert not Path("w").exists()


@settings(max_examples=300)
@given(
    st.sampled_from([INI, CSV]),
    st.lists(st.tuples(st.integers(0, 70), st.sampled_from('[]=;#",\n\r\0 9²-')), max_size=5),
)
def test_a_mutated_layout_gives_regions_or_a_clear_error(text, changes):
    read = layouts.read_ini if text == INI else lambda text: layouts.read_csv(text)[0]
    for place, letter in changes:
        text = text[:place] + letter + text[place + 1 :]
    try:
        assert all(region.name and region.cols > 0 for region in read(text))
    except FormatError as error:
        assert str(error)


def test_a_region_with_no_file_keeps_its_place_for_later(farshore):
    Path("Regions.ini").write_text(INI, "utf-8")
    assert (
        "No archive or terrain file matched Café Nord, Long Beach" in farshore("import", "Regions.ini", "-o", "w").out
    )
    assert farshore("shot", "w", "-o", "s.png", "--size", "32x32").code == 0
    farshore("import", write_oar("a.oar", "Café Nord", flat(41)), "-o", "w")
    assert ground(farshore, (256_010, 256_300), (256_010, 256_010)) == [41, None]


def test_terrain_of_another_size_than_its_region_is_refused(farshore):
    Path("Regions.ini").write_text(INI, "utf-8")
    assert "512 x 256 m" in farshore("import", "Regions.ini", write_r32("Long Beach.r32", flat(1)), "-o", "w").err


def test_the_weekly_import(farshore):
    texture, wall = (
        {new_uuid(1): archives.jpeg2000(np.zeros((8, 8, 3)))},
        [block((9, 9, 40), (1, 1, 1), texture=new_uuid(1))],
    )
    write_oar("grid/z/first.oar", "A", flat(31), texture, saved=100)
    write_oar("grid/a/second.oar", "A", flat(32), objects=wall, saved=200, has_assets=False)
    write_oar("grid/B_2026-01-04.oar", "B", flat(41))
    Path("grid/a/one.ini").write_text("[A]\nLocation = 5,5")
    Path("grid/z/two.ini").write_text("[B]\nLocation = 6,5")
    weekly = "import", "grid", "-o", "w", "--replace"
    first = farshore(*weekly).out
    assert ("older or less exact version: grid/z/first.oar" in first, "use 1 texture.\n" in first) == (True, True)
    assert ground(farshore, (1300, 1300), (1600, 1300)) == [32, 41]
    before = contents("w")
    assert "Skipped 2 unchanged sources" in farshore(*weekly).out
    write_oar("grid/B_2026-01-11.oar", "B", flat(42), objects=wall, saved=1_700_000_000)
    rehearsal = farshore(*weekly, "--dry-run").out
    assert "Would import grid/B_2026-01-11.oar: updated region 'B'" in rehearsal
    assert "1 from earlier imports" in rehearsal
    assert contents("w") == before
    farshore(*weekly)
    assert ground(farshore, (1300, 1300), (1600, 1300)) == [32, 42]


def test_regions_that_swap_places_keep_their_land(farshore):
    write_oar("grid/A.oar", "A", flat(31)), write_oar("grid/B.oar", "B", flat(41))
    Path("grid/r.csv").write_text("A,5,5\nB,6,5")
    farshore("import", "grid", "-o", "w")
    Path("grid/r.csv").write_text("A,6,5\nB,5,5"), Path("grid/B.oar").unlink()
    assert farshore("import", "grid", "-o", "w", "--replace").code == 0
    assert ground(farshore, (1300, 1300), (1600, 1300)) == [41, 31]


def test_a_folder_with_no_layout(farshore):
    write_oar("grid/old.oar", "A", flat(31), saved=1), write_oar("grid/new.oar", "A", flat(32), saved=2)
    write_r32("grid/isle.r32", flat(50.25)), write_png("grid/isle.png", flat(50), 128, 8)
    Path("grid/broken.oar").write_text("hello"), Path("grid/notes.txt").touch()
    said = farshore("import", "grid", "-o", "w", "--no-bake").out
    assert ("Skipped grid/broken.oar" in said, "notes.txt" in said) == (True, True)
    assert (regions(farshore), ground(farshore, (9, 9), (300, 9))) == ({"isle": (0, 0), "A": (1, 0)}, [50.25, 32])


def test_named_archives_of_one_region_name_both_count(farshore):
    farshore("import", write_oar("castle.oar", "Default"), write_oar("mall.oar", "Default"), "-o", "w", "--no-bake")
    assert regions(farshore) == {"Default": (0, 0), "Default (2)": (1, 0)}


def test_new_heights_leave_a_regions_objects_and_name(farshore):
    farshore("import", write_oar("a.oar", "A", objects=[block((9, 9, 60), (4, 4, 4))], water=25), "-o", "w")
    farshore("import", write_r32("b.r32", flat(33)), "-o", "w", "--cell", "0,0", "--replace")
    (point,) = farshore("info", "w", "--json", "--at", "9,9").json["points"]
    assert (point["region"], point["ground"], point["water"]) == ("A", 33, 25)
    assert picture(farshore, (9, 9, 100), (0, -90))[1][100, 100] == pytest.approx(38, abs=0.01)


def test_a_folder_can_be_flown_and_is_read_again_when_it_changes(farshore):
    for level in (31, 35):
        write_oar("grid/a.oar", "A", flat(level))
        assert farshore("info", "grid", "--json", "--at", "9,9").json["points"][0]["ground"] == level
    assert len(list(Path("cache").glob("*/index.sqlite"))) == 1


@needs_samples
def test_real_layouts(farshore):
    farshore("import", SAMPLES / "regions/var512.ini", SAMPLES / "terrain/var512.raw", "-o", "w", "--no-bake")
    assert regions(farshore) == {"Default Region": (1000, 1000)}
    assert "4 regions, 2 x 2 cells from 1000,1000" in farshore("import", SAMPLES / "regions/four.ini", "-o", "four").out
    assert "'X,Y'" in farshore("import", SAMPLES / "regions/placeholder.ini", "-o", "none").err


def test_a_broken_newest_backup_does_not_roll_a_region_back(farshore):
    write_oar("grid/a1.oar", "A", flat(31), saved=1), write_oar("grid/a2.oar", "A", flat(32), saved=2)
    farshore("import", "grid", "-o", "w")
    Path("grid/a2.oar").write_bytes(b"")
    assert "was saved later, and stays" in farshore("import", "grid", "-o", "w", "--replace").out
    assert ground(farshore, (9, 9)) == [32]
    farshore("import", "grid/a1.oar", "-o", "w", "--replace")
    assert ground(farshore, (9, 9)) == [31]


def test_a_files_own_name_counts_for_more_than_its_folders(farshore):
    (
        write_oar("grid/Harbour/Harbour.oar", "Harbour", flat(31), saved=1),
        write_oar("grid/Harbour/x.oar", "Castle", saved=2),
    )
    write_oar("grid/2024-01-12_1 Main.oar", "?", flat(32)), write_oar("grid/Hill/backup.oar", "?", flat(33))
    write_png("grid/Hill/logo.png", flat(9), 128, 8)
    Path("grid/r.csv").write_text("Harbour,0,0\n1 Main,1,0\nHill,2,0\nMain,3,0")
    farshore("import", "grid", "-o", "w", "--no-bake")
    assert ground(farshore, *[(x, 9) for x in (9, 300, 600, 900)]) == [31, 32, 33, None]


def test_dates_are_no_tile_numbers_and_stock_names_no_versions(farshore):
    write_oar("grid/sim1.oar", "Default Region"), write_oar("grid/sim2.oar", "Default Region")
    write_r32("grid/a_2024_01_05.r32", flat(31)), write_r32("grid/a_2024_01_12.r32", flat(32))
    farshore("import", "grid", "-o", "w", "--no-bake")
    assert (len(regions(farshore)), ground(farshore, (9, 9))) == (3, [32])
