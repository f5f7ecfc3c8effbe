"""The target `dae`: batches of COLLADA files for a grid's uploader."""

from pathlib import Path

from farshore.exporting.batches import export_batches
from farshore.exporting.mesh_files import MeshFormat
from farshore.exporting.targets.interface import ExportOptions
from farshore.formats.dae_writing import write_dae
from farshore.world.world import World


def export(world: World, folder: Path, options: ExportOptions) -> list[str]:
    """Write each miniature as one COLLADA file for each slot, with its textures beside them."""
    return export_batches(world, folder, options, MeshFormat(".dae", write_dae))
