"""Whole frames, with the game's own shading, on a flight across a world while it streams."""

import gc
import math
import resource
import sys
import time
from typing import NamedTuple

import click
import numpy as np
import psutil

import farshore
from farshore.baking.staleness import ensure_baked
from farshore.cli.options import Numbers
from farshore.geometry.directions import heading_of
from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer, Workload, capture, workload
from farshore.scene.settings import Settings
from farshore.world.cells import CELL

FRAME_RATE = 60  # frames to a second of the game's time, however long they take to draw
PITCH = -8.0
MAX_FRAMES_TO_SUMMIT = 300  # A long flight spends the rest over the middle of the land.
OFF_CENTRE = 0.1  # cells; this gives a direction even if the summit is the very middle


class FrameCost(NamedTuple):
    seconds: float  # until the last pixel was drawn
    update_seconds: float  # of the main thread's CPU, outside drawing
    workload: Workload
    megabytes: float  # resident afterwards


def flight_path(scene, speed, height, frames, over_middle):
    """Yield a pose for each frame of a straight flight over the summit toward the middle of the land, or over that."""
    block = scene.extent.block
    middle = np.array([block.col + block.cols / 2, block.row + block.rows / 2])
    summit = middle if over_middle else np.array(scene.extent.summit) + 0.5
    direction = middle - summit + OFF_CENTRE
    direction /= np.linalg.norm(direction)
    cell_width = CELL * scene.world.properties.spacing
    summit_frame = min(frames / 2, MAX_FRAMES_TO_SUMMIT)
    for frame in range(frames):
        past_summit = speed * (frame - summit_frame) / FRAME_RATE
        x, y = (summit * cell_width + direction * past_summit).tolist()
        floor = max(scene.ground_at(x, y) or -math.inf, scene.water_at(x, y))
        yield Pose(x, y, floor + height, heading_of(*direction), PITCH)


def draw_frame(renderer, pose, seconds):
    """Draw one frame without waiting for anything to load, and return its `FrameCost`."""
    start = time.perf_counter()
    cpu_start = time.thread_time()
    renderer.scene.look(pose, seconds)
    update_seconds = time.thread_time() - cpu_start
    capture(renderer.buffer)
    return FrameCost(
        seconds=time.perf_counter() - start,
        update_seconds=update_seconds,
        workload=workload(renderer.scene.regions),
        megabytes=psutil.Process().memory_info().rss / 2**20,
    )


def report_times(label, seconds):
    median, high, worst = np.percentile(seconds, [50, 99, 100]) * 1000
    click.echo(f"{label}: median {median:.1f} ms, 99th percentile {high:.1f} ms, worst {worst:.1f} ms")


def report(costs):
    report_times("Whole frame", [cost.seconds for cost in costs])
    report_times("Main-thread CPU outside drawing", [cost.update_seconds for cost in costs])
    peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    triangles, draw_calls = np.max([cost.workload for cost in costs], axis=0)
    click.echo(f"At most {triangles:,} triangles, {draw_calls} draw calls and {peak_megabytes:.0f} MB")
    fifths = np.array_split([cost.megabytes for cost in costs], 5)
    click.echo("Memory in each fifth: " + ", ".join(f"{fifth.mean():.0f}" for fifth in fifths) + " MB")


@click.command()
@click.argument("name", default="archipelago")
@click.option("--quality", default="auto")
@click.option("--size", type=Numbers("WxH", int), default="1280x720")
@click.option("--triangles", type=int)
@click.option("--speed", default=200.0, help="Metres a second.")
@click.option("--height", default=120.0, help="Metres above the ground or the water.")
@click.option("--frames", default=400)
@click.option("--over-middle", is_flag=True, help="Fly over the middle of the land, and not over its summit.")
def main(name, quality, size, triangles, speed, height, frames, over_middle):
    """Fly across a world or a demo, with no window."""
    with farshore.open_world(name) as world:
        ensure_baked(world)
        start = time.perf_counter()
        with OffscreenRenderer(world, Settings.load(size=size, quality=quality, triangles=triangles)) as renderer:
            path = list(flight_path(renderer.scene, speed, height, frames, over_middle))
            renderer.aim(path[0])
            capture(renderer.buffer)
            click.echo(f"{renderer.driver_name}; first complete frame after {time.perf_counter() - start:.2f} s")

            # The game makes the same two settings.
            gc.freeze()
            sys.setswitchinterval(0.0005)
            costs = [draw_frame(renderer, pose, frame / FRAME_RATE) for frame, pose in enumerate(path)]
    report(costs)


if __name__ == "__main__":
    main()
