"""Whole frames, with the game's own shading, on a flight across a world while it streams."""

import gc
import math
import resource
import sys
import time
from pathlib import Path

import click
import numpy as np

from farshore.api.opening import open_world
from farshore.baking.baker import bake_if_stale
from farshore.cli.options import Numbers
from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer, capture, workload
from farshore.scene.settings import Settings


def poses(scene, width, speed, height, frames):
    """Toward the summit and on over it, at 60 frames a second of game time."""
    (col, row, cols, rows), summit = scene.extent.block, np.array(scene.extent.summit) + 0.5
    way = np.array([col + cols / 2, row + rows / 2]) - summit + 0.1
    way /= np.linalg.norm(way)
    for frame in range(frames):
        x, y = (summit * width + way * speed * (frame - min(frames / 2, 300)) / 60).tolist()
        floor = max(scene.ground_at(x, y) or -math.inf, scene.water_at(x, y))
        yield Pose(x, y, floor + height, math.degrees(math.atan2(*way)), -8.0)


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


@click.command()
@click.argument("name", default="archipelago")
@click.option("--quality", default="auto")
@click.option("--size", type=Numbers("WxH", int), default="1280x720")
@click.option("--triangles", type=int)
@click.option("--speed", default=200.0, help="Metres a second.")
@click.option("--height", default=120.0)
@click.option("--frames", default=400)
def main(name, quality, size, triangles, speed, height, frames):
    with open_world(name) as world:
        bake_if_stale(world)
        start = time.perf_counter()
        with OffscreenRenderer(world, Settings.load(size=size, quality=quality, triangles=triangles)) as renderer:
            path = list(poses(renderer.scene, 256 * world.properties.spacing, speed, height, frames))
            renderer.aim(path[0])
            capture(renderer.buffer)
            click.echo(f"{renderer.driver_name}; first complete frame after {time.perf_counter() - start:.2f} s")
            gc.freeze()
            sys.setswitchinterval(0.0005)
            updates, wholes, calls, memory = [], [], [], []
            for pose in path:
                start, busy = time.perf_counter(), time.thread_time()
                renderer.scene.look(pose, len(wholes) / 60)
                updates.append(time.thread_time() - busy)
                capture(renderer.buffer)  # waits for the last pixel
                wholes.append(time.perf_counter() - start)
                calls.append(workload(renderer.scene.regions).draw_calls)
                memory.append(resident_megabytes())
    for label, seconds in (("Whole frame", wholes), ("Main-thread CPU outside drawing", updates)):
        median, high, worst = np.percentile(seconds, [50, 99, 100]) * 1000
        click.echo(f"{label}: median {median:.1f} ms, 99th percentile {high:.1f} ms, worst {worst:.1f} ms")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    click.echo(f"Most draw calls: {max(calls)}. Peak memory: {peak:.0f} MB")
    click.echo("Memory in each fifth: " + ", ".join(f"{part.mean():.0f}" for part in np.array_split(memory, 5)) + " MB")


if __name__ == "__main__":
    main()
