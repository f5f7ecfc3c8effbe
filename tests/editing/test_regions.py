"""Renaming and removing regions."""

import numpy as np

from tests.support.archives import block, jpeg2000, new_uuid, write_oar
from tests.support.files import contents, import_strip, regions


def test_removing_a_region_drops_all_that_it_orphans(farshore):
    import_strip(farshore, "south", "0,0", cols=6)
    before = contents("w/assets")
    texture = jpeg2000(np.full((8, 8, 3), 200))
    wall = block((9, 9, 110), (9, 9, 9), texture=new_uuid(1))
    extra = write_oar("extra.oar", "extra", np.full((256, 256), 99), {new_uuid(1): texture}, objects=[wall])
    farshore("import", extra, "--cell", "6,0", "-o", "w")
    assert texture in contents("w/assets").values()
    farshore("region", "rename", "w", "EXTRA", "Spare")
    assert "taken" in farshore("region", "rename", "w", "Spare", "south 0,0").err
    assert "no region named 'nowhere'" in farshore("region", "remove", "w", "Spare", "nowhere").err
    assert regions(farshore)["Spare"] == (6, 0)
    farshore("region", "remove", "w", "Spare")
    assert contents("w/assets") == before


def test_a_renamed_region_is_still_found_by_an_import_of_its_file(farshore):
    farshore("import", write_oar("a.oar", "Alpha"), "-o", "w")
    farshore("region", "rename", "w", "Alpha", "Home")
    assert "Skipped 1 unchanged" in farshore("import", "a.oar", "-o", "w").out
    farshore("import", write_oar("a.oar", "Alpha", np.full((256, 256), 77)), "-o", "w", "--replace")
    info = farshore("info", "w", "--json", "--at", "9,9").json
    assert [region["name"] for region in info["regions"]] == ["Home"]
    assert info["points"][0]["ground"] == 77
