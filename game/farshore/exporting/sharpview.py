"""The index from which the Sharpview viewer learns where each miniature goes, and the UUIDs of its assets."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from farshore.common.errors import FarshoreError
from farshore.common.files import replacing
from farshore.common.wording import counted
from farshore.exporting.asset_names import HASH_DIGITS
from farshore.exporting.miniatures import Miniature
from farshore.exporting.uploads import describe_unknown_meshes, index_key, missing_assets, unknown_meshes

FORMAT_VERSION = 1
_OPENING_BYTES = 64  # An index has the key "impostors" within these.


def sharpview_index(miniatures: Sequence[Miniature], grid: str, uuids: Mapping[str, str]) -> dict[str, Any]:
    """Return the index, ready for JSON. `uuids` must have the records of every asset, as in GridUploads."""
    if unknown := unknown_meshes(miniatures, uuids):
        raise FarshoreError(describe_unknown_meshes(unknown))
    missing = missing_assets(miniatures, uuids)
    if missing:
        raise FarshoreError(
            f"No upload is recorded for {counted(len(missing), 'asset')}, such as {missing[0]}, and an index must be "
            "whole. Export, upload and record them first."
        )
    ordered = sorted(miniatures, key=lambda miniature: (miniature.corner, miniature.lod))
    entries = [index_entry(miniature, grid, uuids) for miniature in ordered]
    return {"version": FORMAT_VERSION, "impostors": entries, "errors": []}


def save_sharpview_index(index: Mapping[str, Any], path: Path) -> None:
    """Write an index to a file. It may replace an earlier index, but nothing else."""
    if path.exists() and b'"impostors"' not in path.read_bytes()[:_OPENING_BYTES]:
        raise FarshoreError(f"{path}: exists and is no index. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as unfinished:
        unfinished.write_text(json.dumps(index), "ascii")


def index_entry(miniature: Miniature, grid: str, uuids: Mapping[str, str]) -> dict[str, Any]:
    """Return the entry of a miniature, all of whose assets have UUIDs."""
    names = miniature.lasting_names()
    shape = uuids[index_key(names[miniature.shape_prefix])]
    span = miniature.span
    width, depth = miniature.size
    faces = [
        _texture_fields("base", names[prefixes.colour], uuids)
        | _texture_fields("emissive", prefixes.emissive and names[prefixes.emissive], uuids)
        for prefixes in miniature.face_prefixes
    ]
    return {
        "grid": grid,
        "name": miniature.name,
        "region_loc": miniature.corner,
        "region_size": miniature.size,
        "scale": (float(width), float(depth), span.height),
        "elevation_offset": span.base,
        "impostor_lod": miniature.lod,
        "viz_group": miniature.group,
        "mesh_uuid": None if miniature.is_sculpt else shape,
        "sculpt_uuid": shape if miniature.is_sculpt else None,
        "mesh_hash": None,
        "sculpt_hash": None,
        "water_height": miniature.water,
        "faces": faces,
    }


def _texture_fields(role: str, lasting_name: str | None, uuids: Mapping[str, str]) -> dict[str, str | None]:
    """Return the UUID and the hash of one texture of a face. Both are None if the face has no such texture."""
    return {
        f"{role}_texture_uuid": uuids[lasting_name] if lasting_name else None,
        f"{role}_texture_hash": lasting_name[-HASH_DIGITS:] if lasting_name else None,
    }
