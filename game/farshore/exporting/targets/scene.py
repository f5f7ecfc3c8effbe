"""The target `scene`: one GLB of a whole group, at its true size, with its origin at the south-west corner."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from farshore.common.progress import track
from farshore.common.wording import plain_text
from farshore.exporting.choosing import baked_miniatures, baked_region
from farshore.exporting.deferred_meshes import with_meshes
from farshore.exporting.folder import ExportFolder, exporting_into
from farshore.exporting.grades import grades_of
from farshore.exporting.manifest import ExportedObject
from farshore.exporting.miniatures import Miniature
from farshore.exporting.report import describe_export
from farshore.exporting.targets.interface import ExportOptions
from farshore.exporting.textures import scene_materials, texture_files, textured_object
from farshore.formats.glb_writing import write_glb
from farshore.formats.scenes import SceneMaterial, SceneObject
from farshore.geometry.material_assets import AlphaMode
from farshore.geometry.meshes import face_mesh
from farshore.world.cells import Block
from farshore.world.store import Store
from farshore.world.summary import main_group
from farshore.world.world import World

_USUAL_FILE = "group.glb"
_MAX_MINIATURES = 256  # Each brings its own textures, so this bounds the size of the file.
_SEA_COLOUR = (0.015, 0.09, 0.19, 0.85)  # linear RGBA: a deep blue, through which the shallows show


def export(world: World, folder: Path, options: ExportOptions) -> list[str]:
    """Write the group of the chosen region, or else the largest group, as one scene."""
    group = baked_region(world, options.region).group if options.region else main_group(world)
    miniatures = baked_miniatures(world, group)
    shown = with_meshes(world, _finest_that_fit(miniatures))
    with exporting_into(folder) as export_folder:
        file = _file_sparing_other_groups(miniatures, export_folder) if options.region else _USUAL_FILE
        export_folder.put(file, _scene_file(world.derived, miniatures, shown, options.texture_size))
        for miniature in shown:
            export_folder.objects.append(ExportedObject(name=miniature.name, lod=miniature.lod, files=[file]))
    return describe_export(export_folder, folder / file)


def _file_sparing_other_groups(miniatures: Sequence[Miniature], export_folder: ExportFolder) -> str:
    """Return the usual file name, unless that file holds another group. Then this group's id is added to it."""
    held = export_folder.names_held_in([_USUAL_FILE])
    own_names = {miniature.name for miniature in miniatures}
    if held is None or (held and held <= own_names):
        return _USUAL_FILE
    return f"group-{miniatures[0].group}.glb"


def _finest_that_fit(miniatures: Sequence[Miniature]) -> list[Miniature]:
    """Return the miniatures of the lowest lod that has few enough."""
    counts = Counter(miniature.lod for miniature in miniatures)
    finest = min(lod for lod, count in counts.items() if count <= _MAX_MINIATURES)
    return [miniature for miniature in miniatures if miniature.lod == finest]


def _scene_file(store: Store, group: Sequence[Miniature], shown: Sequence[Miniature], texture_size: int) -> bytes:
    """Return a GLB of the `shown` miniatures, in a sea that covers all the regions of their `group`."""
    regions = [miniature for miniature in group if miniature.lod == 0]
    block = Block.union(region.block for region in regions)
    objects = [
        _at_true_size(store, miniature, block, texture_size) for miniature in track(shown, "Exporting", len(shown))
    ]
    return write_glb([*objects, _sea(block, regions[0].cell_width, regions[0].water)])


def _at_true_size(store: Store, miniature: Miniature, origin: Block, texture_size: int) -> SceneObject:
    box = miniature.box_from(origin)
    finest = grades_of(store, miniature)[0]
    materials = scene_materials(miniature, texture_files(store, miniature, texture_size))
    return textured_object(plain_text(miniature.name), finest, materials, box.size.tolist(), box.middle.tolist())


def _sea(block: Block, cell_width: float, water: float) -> SceneObject:
    """Return a level rectangle of the block's size. `cell_width` and `water` are in metres."""
    unit_square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    corners = unit_square * (block.cols, block.rows) * cell_width
    positions = np.column_stack([corners, [water] * len(corners)])
    mesh = face_mesh(positions, np.array([0.0, 0, 1]), unit_square, np.array([[0, 1, 2], [0, 2, 3]]))
    return SceneObject("Sea", [(mesh, SceneMaterial("sea", colour=None, tint=_SEA_COLOUR, alpha_mode=AlphaMode.BLEND))])
