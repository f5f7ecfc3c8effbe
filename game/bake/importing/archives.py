"""A region archive as a source: its terrain, settings, objects, textures and meshes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from game.arrays import Floats
from game.bake.importing.depot import Depot
from game.bake.importing.objects import ObjectCollector
from game.bake.importing.source import Contents, ImportOptions, Source, Tract, fingerprint_of
from game.bake.importing.terrain import cutter
from game.formats import oar
from game.formats.errors import FormatError, reading
from game.formats.objects.llmesh import read_mesh
from game.formats.objects.prim import Prim
from game.formats.objects.textures import decode_texture, is_cut_short
from game.progress import track_share
from game.world.cells import CELL, Block, Cell
from game.world.records import Cover, GroundTextures

_BARE_GROUND = 21.0  # metres; OpenSimulator's flat terrain


@dataclass
class _Region:
    block: Block
    heights: Floats | None = None
    settings: oar.Settings = field(default_factory=oar.Settings)


def archive_source(path: Path, tracts: Mapping[str, Tract], older: Sequence[Path], options: ImportOptions) -> Source:
    """tracts: by their folder in the archive. older: backups that may hold the assets that it was saved without."""

    def contents(depot: Depot) -> list[Contents]:
        regions = {folder: _Region(tract.block) for folder, tract in tracts.items()}
        with reading(path):
            objects = _read(path, regions, depot)
        source.notes[:0] = objects.notes()
        for backup in older:
            with reading(backup):
                for entry in _entries(backup):
                    if entry.kind in ("texture", "mesh") and depot.lacks(entry.name):
                        _file(entry, depot)
        return [_contents(region, objects.prims_of(key), depot, source.notes) for key, region in regions.items()]

    source = Source(str(path), list(tracts.values()), contents, fingerprint=fingerprint_of([path, *older], options))
    return source


def _entries(path: Path) -> Iterator[oar.Entry]:
    return track_share(oar.entries_of(path), f"Reading {path.name!r}", lambda entry: entry.member.progress)


def _read(path: Path, regions: Mapping[str, _Region], depot: Depot) -> ObjectCollector:
    objects = ObjectCollector()
    for entry in _entries(path):
        if entry.kind in ("texture", "mesh"):
            _file(entry, depot)
        elif (region := regions.get(entry.folder)) is None:
            continue
        elif entry.kind == "terrains":
            region.heights = oar.read_terrain(entry, region.block[2:])
        elif entry.kind == "settings":
            content = entry.read()
            try:
                region.settings = oar.read_settings(content)
            except FormatError as error:
                raise FormatError(f"its settings {entry.name!r}: {error}") from error
        elif entry.kind == "objects":
            objects.add(entry.name, entry.read(), entry.folder, region.block.cols, region.block.rows)
    return objects


def _file(entry: oar.Entry, depot: Depot) -> None:
    """A broken asset is left out, so that a whole copy from another archive can stand."""
    content = entry.read()
    try:
        _ = read_mesh(content) if entry.kind == "mesh" else decode_texture(content, 1)
    except FormatError:
        depot.broken.add(entry.name)
    else:
        if is_cut_short(content):
            if not depot.lacks(entry.name):
                return
            depot.cut_short.add(entry.name)
        depot.filed[entry.name] = depot.put(content)


def _contents(region: _Region, by_cell: Mapping[Cell, list[Prim]], depot: Depot, notes: list[str]) -> Contents:
    heights, settings, (_, _, cols, rows) = region.heights, region.settings, region.block
    if heights is None:
        notes.append(f"a region has no terrain, so it is level at {_BARE_GROUND:g} m")
        heights = np.full((1, 1), _BARE_GROUND, np.float32)
    elif any(
        not math.isclose(have, cells * CELL, abs_tol=1) for have, cells in zip(heights.shape, (rows, cols), strict=True)
    ):
        notes.append(f"a region of {cols * CELL} x {rows * CELL} m has {heights.shape[1]} x {heights.shape[0]} heights")
    heights = heights[: rows * CELL, : cols * CELL]
    heights = np.pad(heights, [(0, rows * CELL - heights.shape[0]), (0, cols * CELL - heights.shape[1])], "edge")
    depot.wanted |= dict.fromkeys(set(settings.textures) - set(oar.Settings().textures), "texture")
    return Contents(
        cutter(heights, 1, 1, wrap=False),
        settings.water,
        Cover(textures=GroundTextures(settings.textures, settings.starts, settings.ranges)),
        {cell: depot.put_objects(prims) for cell, prims in by_cell.items()},
    )
