"""The target `glb`: batches of binary glTF files for a grid's uploader."""

from pathlib import Path

from farshore.exporting.batches import export_batches
from farshore.exporting.mesh_files import MeshFormat
from farshore.exporting.targets.interface import ExportOptions
from farshore.formats.glb_writing import write_glb
from farshore.formats.scenes import SceneObject
from farshore.world.world import World


def export(world: World, folder: Path, options: ExportOptions) -> list[str]:
    """Write each miniature as one GLB file for each slot, with its textures beside them."""
    return export_batches(world, folder, options, MeshFormat(".glb", _write_one_object))


def _write_one_object(scene_object: SceneObject) -> bytes:
    return write_glb([scene_object])
