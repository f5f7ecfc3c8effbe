"""A new kind of source is one class: these tests add one that reads regions from a small database."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from farshore.geometry.prims import Prim
from farshore.importing.assembly import RegionAssembler
from farshore.importing.kinds import FileSource, SourceKind
from farshore.importing.source import GRID, Source, SourceRegion, fingerprint_of
from farshore.importing.sources import SOURCE_KINDS
from farshore.world.cells import Block
from tests.support.files import write_r32


class Simulators(SourceKind):
    reads = "simulators' folders"

    def takes_file(self, name, named):
        return False

    def takes_folder(self, folder, names):
        return "regions.db" in names

    def sources(self, files, request):
        return [FileSource(file.path, self._source(file.path / "regions.db", request)) for file in files]

    def _source(self, path, request):
        with closing(sqlite3.connect(path)) as database:
            rows = database.execute("SELECT name, col, row, height FROM region").fetchall()
        blocks = {name: Block(col, row, 1, 1) for name, col, row, _ in rows}
        notes = []

        def contents(asset_writer):
            assembler = RegionAssembler(blocks)
            for name, _, _, height in rows:
                assembler.parts[name].heights = np.full((256, 256), height, np.float32)
                assembler.objects.add(name, [Prim((9, 9, height), (2, 2, 2))])
            return assembler.contents(asset_writer, notes)

        regions = [SourceRegion(name, block) for name, block in blocks.items()]
        fingerprint = fingerprint_of([path], request.options)
        return Source(str(path), regions, contents, GRID, fingerprint=fingerprint, notes=notes)


@pytest.fixture
def simulator(farshore):
    Path("grid/bin").mkdir(parents=True)
    with closing(sqlite3.connect("grid/bin/regions.db")) as database, database:
        database.execute("CREATE TABLE region (name, col, row, height)")
        database.execute("INSERT INTO region VALUES ('West', 7, 3, 31), ('East', 8, 3, 42)")
    write_r32("grid/bin/not-its-terrain.r32", np.zeros((256, 256), np.float32))
    SOURCE_KINDS.append(Simulators())
    yield "grid"
    SOURCE_KINDS.pop()


def test_a_listed_kind_is_found_placed_assembled_and_skipped_when_unchanged(farshore, simulator):
    assert "2 objects of 2 prims" in farshore("import", simulator, "-o", "w", "--no-bake").out
    facts = farshore("info", "w", "--json", "--at", "1800,800", "--at", "2100,800").json
    assert [(point["region"], point["ground"]) for point in facts["points"]] == [("West", 31), ("East", 42)]
    assert len(facts["regions"]) == 2
    assert "Skipped 1 unchanged source" in farshore("import", simulator, "-o", "w", "--no-bake").out
