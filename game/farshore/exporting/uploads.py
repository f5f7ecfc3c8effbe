"""The UUIDs that a grid gave our assets, and the index that Sharpview reads."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from peewee import fn

from farshore.common.errors import FarshoreError
from farshore.common.uuids import uuid_in
from farshore.common.wording import counted, listed
from farshore.exporting.miniatures import Miniature, lasting_name
from farshore.formats.errors import FormatError, reading
from farshore.formats.text import read_text
from farshore.world.schema import UploadTable
from farshore.world.world import World


class _Report(msgspec.Struct):
    asset_name: str
    asset_uuid: str
    grid: str


def record_uploads(world: World, paths: Sequence[Path]) -> tuple[set[str], set[str], list[str]]:
    """Returns the grids, the lasting names that were recorded, and the names that were not."""
    reports = [report for path in paths for report in _reports(path)]
    rows = {
        (report.grid.strip().lower(), lasting): uuid
        for report in reports
        if (lasting := lasting_name(report.asset_name)) and (uuid := uuid_in(report.asset_uuid))
    }
    with world.writing():
        world.put_rows(
            [UploadTable.grid, UploadTable.asset, UploadTable.grid_uuid], [(*key, uuid) for key, uuid in rows.items()]
        )
    skipped = [r.asset_name for r in reports if not (lasting_name(r.asset_name) and uuid_in(r.asset_uuid))]
    return {grid for grid, _ in rows}, {name for _, name in rows}, skipped


def uploaded(world: World, grid: str | None, only: Miniature | None = None) -> tuple[str, dict[str, str]]:
    """Return the grid, and its UUIDs by lasting name: all of them, or those of one item's assets."""
    name = (grid or _only_grid(world)).lower()
    query = UploadTable.select(UploadTable.asset, UploadTable.grid_uuid).where(UploadTable.grid == name)
    if only:
        query = query.where(UploadTable.asset.in_(list(map(lasting_name, only.assets().values()))))
    return name, dict(world.rows(query))


def _only_grid(world: World) -> str:
    """Return the one grid that has uploads, if any has. The first and last of them are found without a scan."""
    ((first,),) = world.rows(UploadTable.select(fn.MIN(UploadTable.grid)))
    ((last,),) = world.rows(UploadTable.select(fn.MAX(UploadTable.grid)))
    if first != last:
        grids = [name for (name,) in world.rows(UploadTable.select(UploadTable.grid).distinct())]
        raise FarshoreError(f"{world.folder}: it has uploads to {listed(grids)}. Say which with --grid.")
    return first or ""


def missing(items: Iterable[Miniature], uuids: Mapping[str, str]) -> list[str]:
    return [name for item in items for name in item.assets().values() if lasting_name(name) not in uuids]


def index_reply(items: Sequence[Miniature], grid: str, uuids: Mapping[str, str]) -> dict[str, Any]:
    if absent := missing(items, uuids):
        raise FarshoreError(
            f"No upload is recorded for {counted(len(absent), 'asset')}, such as {absent[0]}, and an index must be "
            "whole. Export, upload and record them first."
        )
    entries = [_entry(item, grid, uuids) for item in sorted(items, key=lambda item: (item.corner, item.lod))]
    return {"version": 1, "impostors": entries, "errors": []}


def _entry(item: Miniature, grid: str, uuids: Mapping[str, str]) -> dict[str, Any]:
    names, (base, height) = item.assets(), item.span

    def texture(kind: str, prefix: str) -> dict[str, str | None]:
        name = names.get(prefix)
        return {
            f"{kind}_texture_uuid": name and uuids[lasting_name(name) or ""],
            f"{kind}_texture_hash": name and name[-8:],
        }

    return {
        "grid": grid,
        "name": item.name,
        "region_loc": item.corner,
        "region_size": item.size,
        "scale": (*map(float, item.size), height),
        "elevation_offset": base,
        "impostor_lod": item.lod,
        "viz_group": item.group,
        "mesh_uuid": uuids[lasting_name(names["RM"]) or ""],
        "sculpt_uuid": None,
        "mesh_hash": None,
        "sculpt_hash": None,
        "water_height": item.water,
        "faces": [texture("base", f"RT{n}") | texture("emissive", f"RE{n}") for n in range(len(item.materials))],
    }


def _reports(path: Path) -> list[_Report]:
    """Every object in it, so that a copy of the chat will do as well as a JSON array."""
    with reading(path):
        found = re.findall(r'\{(?:[^{}"]|"(?:[^"\\\n]|\\.)*")*\}', read_text(path))
        try:
            reports = [msgspec.json.decode(text, type=_Report) for text in found if "asset_" in text]
        except msgspec.DecodeError as error:
            raise FormatError(f"a report in it is damaged ({error}). Copy it again.") from error
        if not reports:
            raise FormatError("it holds no report with asset_name, asset_uuid and grid.")
    return reports
