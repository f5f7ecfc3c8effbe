"""A world's folder under rival writers, power cuts and strangers' hands."""

import io
import os
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import zstandard
from PIL import Image

from farshore.common.errors import FarshoreError
from farshore.importing.cutting import cells_source
from farshore.importing.importer import import_sources
from farshore.importing.source import ImportOptions
from farshore.world.cells import Block
from farshore.world.packing import unpack_picture
from farshore.world.world import World, source_store
from tests.support.files import ground, write_r32


def level_source(height, before_cutting=lambda: None):
    def cut(col, row):
        before_cutting()
        return np.full((256, 256), height, np.float32)

    return cells_source(f"Level {height}", Block(0, 0, 1, 1), cut)


def change_index(statement, *values):
    with closing(sqlite3.connect("w/index.sqlite")) as index, index:
        index.execute(statement, values)


def test_the_loser_of_two_imports_into_a_new_folder_leaves_the_winners_world(farshore):
    def attempt(folder, height, start, outcomes):
        start.wait()
        try:
            import_sources(folder, [level_source(height)], ImportOptions(cell=(height, 0)))
            outcomes[height] = "imported"
        except FarshoreError as error:
            outcomes[height] = str(error)

    for round_ in range(12):
        folder, start, outcomes = Path(f"w{round_}"), threading.Barrier(2), {}
        rivals = [threading.Thread(target=attempt, args=(folder, height, start, outcomes)) for height in (1, 2)]
        for rival in rivals:
            rival.start()
        for rival in rivals:
            rival.join()
        winners = {f"Level {height}" for height, outcome in outcomes.items() if outcome == "imported"}
        assert all(outcome == "imported" or "another import" in outcome for outcome in outcomes.values())
        assert {region["name"] for region in farshore("info", folder, "--json").json["regions"]} == winners != set()
        assert farshore("check", folder).code == 0


def test_new_sources_reach_the_disk_before_old_ones_are_deleted(farshore, monkeypatch):
    farshore("import", write_r32("a.r32", np.full((256, 256), 30)), "-o", "w", "--no-bake")
    flushed, flushed_at_first_deletion = set(), []
    fsync, unlink = os.fsync, os.unlink

    def noting_fsync(descriptor):
        flushed.add(os.fstat(descriptor).st_ino)
        fsync(descriptor)

    def noting_unlink(path, **more):
        if "source" in Path(path).parts and Path(path).exists() and not flushed_at_first_deletion:
            flushed_at_first_deletion.append(set(flushed))
        unlink(path, **more)

    monkeypatch.setattr(os, "fsync", noting_fsync)
    monkeypatch.setattr(os, "unlink", noting_unlink)
    farshore("import", write_r32("a.r32", np.full((256, 256), 40)), "-o", "w", "--no-bake", "--replace")
    new = list(Path("w/assets/source").glob("*/*"))
    needed = {path.stat().st_ino for path in (*new, *(asset.parent for asset in new), Path("w"))}
    assert len(new) == 2
    assert needed <= flushed_at_first_deletion[0]


@pytest.mark.parametrize("kind", ["absolute", "relative", "link"])
def test_check_opens_nothing_outside_a_foreign_world(farshore, tmp_path, kind):
    farshore("import", write_r32("a.r32", np.full((256, 256), 30)), "-o", "w", "--no-bake")
    os.mkfifo(pipe := tmp_path / "pipe")
    if kind == "link":
        asset = next(Path("w/assets/source").glob("*/*"))
        asset.unlink()
        asset.symlink_to(pipe)
    else:
        change_index("UPDATE cell SET heights = ?", str(pipe) if kind == "absolute" else "../../pipe")
    opened = threading.Event()

    def wait_for_a_reader():
        with pipe.open("wb"):
            opened.set()

    (writer := threading.Thread(target=wait_for_a_reader, daemon=True)).start()
    outcome = farshore("check", "w")
    assert (outcome.code, "missing or damaged" in outcome.out, opened.is_set()) == (1, True, False)
    pipe.read_bytes()
    writer.join()


def test_a_link_in_a_foreign_world_is_not_written_through(farshore):
    farshore("import", write_r32("a.r32", np.full((256, 256), 30)), "-o", "w", "--no-bake")
    Path("thesis.txt").write_text("mine")
    Path("w/derived.verified").symlink_to(Path("thesis.txt").absolute())
    assert (farshore("bake", "w").code, Path("thesis.txt").read_text()) == (0, "mine")


def test_an_asset_that_claims_a_vast_size_is_refused(farshore):
    farshore("import", write_r32("a.r32", np.full((256, 256), 30)), "-o", "w", "--no-bake")
    change_index("UPDATE cell SET heights = ?", source_store(Path("w")).put(zstandard.compress(bytes(300 << 20))))
    for words in (["info", "w", "--at", "9,9"], ["bake", "w"]):
        assert "more than the limit of 32 MB" in farshore(*words).err
    Image.new("L", (9000, 8)).save(wide := io.BytesIO(), "JPEG")
    with pytest.raises(FarshoreError, match="limit of 4,096 pixels"):
        unpack_picture(wide.getvalue())


def test_a_damaged_record_in_the_index_is_named(farshore):
    farshore("import", write_r32("a.r32", np.full((256, 256), 30)), "-o", "w", "--no-bake")
    assert ground(farshore, (9, 9)) == [30]
    change_index("UPDATE region SET cover = '{\"clim'")
    assert "index.sqlite: unreadable" in farshore("bake", "w").err
    change_index("DELETE FROM header")
    with pytest.raises(FarshoreError, match="lost its header"):
        World(Path("w"))
