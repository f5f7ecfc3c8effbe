"""Pictures of a world, saved to files."""

import time
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from msgspec.structs import replace
from PIL import Image

from farshore.common.outputs import Writer, write_outputs
from farshore.common.progress import track
from farshore.geometry.pose import Pose
from farshore.scene.flushes import Flushes
from farshore.scene.offscreen import OffscreenRenderer, capture, workload
from farshore.scene.settings import Settings
from farshore.world.world import World

_PNG_COMPRESSION = 3  # Out of 9. Higher levels take far longer, and save little on a picture of land.
_FRAME_RATE = 60  # Timed frames to a second of the scene's clock, however long they take.
_DEGREES_A_FRAME = 0.05  # Enough that nothing of one frame can serve the next, and so little that the view stays.


class FrameTime(NamedTuple):
    """How long one frame took."""

    seconds: float
    cpu_seconds: float  # of all cores together


def save_shot(
    world: World, settings: Settings, pose: Pose, picture: Path, depth: Path | None, frames: int = 0
) -> dict[str, Any]:
    """Save the view from a pose as a PNG, and with `depth` each pixel's distance as a .npy file.

    Both files are written, or neither. `frames` more are drawn to be timed. Return what `shot --json` prints.
    """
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
        if frames:
            medians = np.median(time_frames(renderer, pose, frames), axis=0) * 1000
            report["frame_ms"], report["frame_cpu_ms"] = medians.round(2).tolist()
    return report


def time_frames(renderer: OffscreenRenderer, pose: Pose, frames: int) -> list[FrameTime]:
    """Turn slowly from a pose, and time each frame as the game draws it, until it has been read back."""
    times = []
    with closing(Flushes(renderer.scene)):
        for frame in track(range(1, frames + 1), "Timing frames", frames):
            start = time.perf_counter()
            cpu_start = time.process_time()
            renderer.scene.look(replace(pose, heading=pose.heading + frame * _DEGREES_A_FRAME), frame / _FRAME_RATE)
            capture(renderer.buffer)
            times.append(FrameTime(time.perf_counter() - start, time.process_time() - cpu_start))
    return times


def save_gallery(world: World, settings: Settings, poses: Mapping[Path, Pose]) -> None:
    """Save the view from each pose as a PNG at its path. The world is loaded once for all of them."""
    with OffscreenRenderer(world, settings) as renderer:
        for path, pose in poses.items():
            renderer.aim(pose)
            write_outputs({path: _png_writer(renderer)})


def _png_writer(renderer: OffscreenRenderer) -> Writer:
    """Draw the picture now, and return a function that writes it to a file later."""
    picture = Image.fromarray(renderer.picture())
    return partial(picture.save, format="PNG", compress_level=_PNG_COMPRESSION)


def _write_distances(renderer: OffscreenRenderer, file: BinaryIO) -> None:
    # np.save writes past Python's file object, and does not say why a write failed.
    distances = renderer.distances()
    header = np.lib.format.header_data_from_array_1_0(distances)
    np.lib.format.write_array_header_1_0(file, header)
    file.write(distances.data)
