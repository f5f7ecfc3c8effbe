"""Pictures of a world, saved to files."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from farshore.common.outputs import Writer, write_outputs
from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer, workload
from farshore.scene.settings import Settings
from farshore.world.world import World


def save_shot(world: World, settings: Settings, pose: Pose, picture: Path, depth: Path | None) -> dict[str, Any]:
    """Returns the object that `shot --json` prints."""
    with OffscreenRenderer(world, settings) as renderer:
        renderer.aim(pose)
        writers = {picture: _png_writer(renderer)}
        report = {
            "renderer": renderer.driver_name,
            **workload(renderer.scene.regions)._asdict(),
            "levels": renderer.scene.ground.level_counts(),
            "at": [pose.x, pose.y, pose.z],
            "look": [pose.heading, pose.pitch],
        }
        if depth:
            writers[depth] = partial(_write_distances, renderer)
        write_outputs(writers)
    return report


def save_gallery(world: World, settings: Settings, poses: Mapping[Path, Pose]) -> None:
    with OffscreenRenderer(world, settings) as renderer:
        for path, pose in poses.items():
            renderer.aim(pose)
            write_outputs({path: _png_writer(renderer)})


def _png_writer(renderer: OffscreenRenderer) -> Writer:
    """Takes the picture now."""
    return partial(Image.fromarray(renderer.picture()).save, format="PNG", compress_level=3)


def _write_distances(renderer: OffscreenRenderer, file: BinaryIO) -> None:
    # np.save writes past Python's file object, and does not say why a write failed.
    distances = renderer.distances()
    np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(distances))
    file.write(distances.data)
