"""Regions whose names OpenSimulator garbles in an archive's paths."""

import sqlite3
import unicodedata
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.support.archives import manifest, region_files, write_oar, write_tar
from tests.support.files import SAMPLES, ground, needs_samples, regions

NAMES = ["Москва", "Казань", "Самара", "東京", "大阪", "Île d'Été_2"]


def garbled(name):
    return "".join(letter if letter.isascii() else "?" for letter in name)


def heights_by_name(farshore):
    places = regions(farshore)
    return dict(zip(places, ground(farshore, *[(col * 256, row * 256) for col, row in places.values()]), strict=True))


def backup(path, name, level, saved=1):
    return write_oar(Path(path), garbled(name), np.full((256, 256), level), saved=saved)


@pytest.mark.parametrize("pattern", ["{}.oar", "{}_2026-01-04.oar", "{}/backup.oar", "{}/2026-01-04.oar"])
def test_each_takes_its_files_name_and_is_replaced_only_by_its_own(farshore, pattern):
    for level, name in enumerate(NAMES, 30):
        backup("grid/" + pattern.format(unicodedata.normalize("NFD", name)), name, level)
    farshore("import", "grid", "-o", "w", "--no-bake")
    expected = {name: level for level, name in enumerate(NAMES, 30)}
    assert heights_by_name(farshore) == expected
    farshore("import", backup("Казань.oar", "Казань", 77, saved=2), "-o", "w", "--no-bake", "--replace")
    assert heights_by_name(farshore) == expected | {"Казань": 77}


def test_files_that_do_not_spell_the_name_stay_apart_and_their_versions_together(farshore):
    backup("Бэкапы/moscow_2026-01-04.oar", "Москва", 30)
    backup("Бэкапы/moscow_2026-01-11.oar", "Москва", 31, saved=2)
    backup("Бэкапы/kazan.oar", "Казань", 32)
    backup("Бэкапы/Регион Самара.oar", "Самара", 33)
    farshore("import", "Бэкапы", "-o", "w", "--no-bake")
    assert heights_by_name(farshore) == {"moscow": 31, "kazan": 32, "Регион Самара": 33}


@pytest.mark.parametrize("stranger", ["Казань.oar", "kazan.oar"])
def test_a_layouts_region_does_not_take_another_whose_name_is_as_long(farshore, stranger):
    backup("grid/Москва.oar", "Москва", 30)
    backup(f"grid/{stranger}", "Казань", 31, saved=2)
    Path("grid/r.csv").write_text("Москва,0,0\nOther,1,0", "utf-8")
    assert stranger in farshore("import", "grid", "-o", "w", "--no-bake").out
    assert heights_by_name(farshore) == {"Москва": 30, "Other": None}


def test_an_archive_of_several_regions_has_their_names_in_its_manifest(farshore):
    names = {"Île d'Été_2": "?le d'?t?_2", "a_b c": "a_b c", "𠮷野 家": "??? ?"}
    listed = "".join(f"<region><dir>{n}_1_{name.replace(' ', '_')}</dir></region>" for n, name in enumerate(names, 1))
    files = {"archive.xml": manifest(f"<regions><row>{listed}</row></regions>")}
    for number, name in enumerate(names.values(), 1):
        own = region_files(name, np.full((256, 256), number))
        files |= {f"regions/{number}_1_{name.replace(' ', '_')}/{member}": data for member, data in own.items()}
    farshore("import", write_tar("a.oar", files), "-o", "w", "--no-bake")
    assert heights_by_name(farshore) == {name: level for level, name in enumerate(names, 1)}


def test_a_region_that_was_imported_under_its_garbled_name_gets_its_own(farshore):
    farshore("import", backup("Москва.oar", "Москва", 30), "-o", "w", "--no-bake")
    with closing(sqlite3.connect("w/index.sqlite")) as index, index:
        index.execute("UPDATE region SET name = '??????'")
    farshore("import", backup("Казань.oar", "Казань", 31), "Москва.oar", "-o", "w", "--no-bake", "--replace")
    assert heights_by_name(farshore) == {"Москва": 30, "Казань": 31}


@needs_samples
def test_what_a_real_server_wrote(farshore):
    farshore("import", SAMPLES.parent / "opensim/samples/seven-regions.oar", "-o", "w", "--no-bake")
    assert regions(farshore)["Île d'Été_2"] == (4, 1)
