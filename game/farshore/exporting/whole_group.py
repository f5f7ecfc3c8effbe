"""One GLB of a group, at its true size, from its south-west corner."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from farshore.common.progress import track
from farshore.common.wording import plain_text
from farshore.exporting.folder import ExportFolder
from farshore.exporting.miniatures import Miniature
from farshore.exporting.pictures import dressed, pictures_of
from farshore.exporting.slots import finest
from farshore.formats.scenes import SceneMaterial, SceneObject, write_glb
from farshore.geometry.meshes import face_mesh
from farshore.world.cells import Block
from farshore.world.store import Store

SCENE = "group.glb"
_MOST_PIECES = 256


def file_for_group(items: Sequence[Miniature], export_folder: ExportFolder) -> str:
    """Return the usual name, unless it holds another group. Then this group's id is added to it."""
    held = export_folder.names_held_in([SCENE])
    if held is None or (held and held <= {item.name for item in items}):
        return SCENE
    return f"group-{items[0].group}.glb"


def export_whole(store: Store, items: Sequence[Miniature], export_folder: ExportFolder, file: str) -> None:
    """Write a group's items as one scene, of the finest tiles that are few enough."""
    lod = min(lod for lod, count in Counter(item.lod for item in items).items() if count <= _MOST_PIECES)
    block, shown = (
        Block.union(item.block for item in items if item.lod == 0),
        [item for item in items if item.lod == lod],
    )
    pieces = []
    for item in track(shown, "Exporting", len(shown)):
        size, middle = (vector.tolist() for vector in item.placed(block))
        pieces.append(dressed(plain_text(item.name), finest(store, item), pictures_of(store, item), size, middle))
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    level = np.column_stack([corners * block[2:] * items[0].width, [items[0].water] * 4])
    sea = face_mesh(level, np.array([0.0, 0, 1]), corners, np.array([[0, 1, 2], [0, 2, 3]]))
    pieces.append(SceneObject("Sea", [(sea, SceneMaterial("sea", None, None, (0.015, 0.09, 0.19, 0.85)))]))
    export_folder.put(file, write_glb(pieces))
    export_folder.objects += ({"name": item.name, "lod": item.lod, "files": [file]} for item in shown)
