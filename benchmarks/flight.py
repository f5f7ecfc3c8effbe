"""Whole frames, with the game's own shading, on a flight across a world while it streams."""

import gc
import math
import resource
import sys
import time

import click
import numpy as np

from game.bake.baker import bake_if_stale
from game.bake.library import open_world
from game.cli.options import Numbers
from game.scene.settings import Settings
from game.scene.studio import Studio, capture, workload
from game.world.records import Pose


def poses(scene, width, speed, height, frames):
    """North-east from near the south-west corner, at 60 frames a second of game time."""
    col, row, cols, rows = scene.extent.block
    heading = math.atan2(cols, rows)
    for frame in range(frames):
        x = (col + cols * 0.15) * width + math.sin(heading) * speed * frame / 60
        y = (row + rows * 0.15) * width + math.cos(heading) * speed * frame / 60
        floor = max(scene.ground_at(x, y) or -math.inf, scene.water_at(x, y))
        yield Pose(x, y, floor + height, math.degrees(heading), -8.0)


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
        with Studio(world, Settings.load(size=size, quality=quality, triangles=triangles)) as studio:
            path = list(poses(studio.scene, 256 * world.properties.spacing, speed, height, frames))
            studio.aim(path[0])
            capture(studio.buffer)
            click.echo(f"{studio.renderer}; first complete frame after {time.perf_counter() - start:.2f} s")
            gc.freeze()
            sys.setswitchinterval(0.0005)
            updates, wholes, calls = [], [], []
            for pose in path:
                start, busy = time.perf_counter(), time.thread_time()
                studio.scene.look(pose)
                updates.append(time.thread_time() - busy)
                capture(studio.buffer)  # waits for the last pixel
                wholes.append(time.perf_counter() - start)
                calls.append(workload(studio.scene.regions).draw_calls)
    for label, seconds in (("Whole frame", wholes), ("Main-thread CPU outside drawing", updates)):
        median, high, worst = np.percentile(seconds, [50, 99, 100]) * 1000
        click.echo(f"{label}: median {median:.1f} ms, 99th percentile {high:.1f} ms, worst {worst:.1f} ms")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    click.echo(f"Most draw calls: {max(calls)}. Peak memory: {peak:.0f} MB")


if __name__ == "__main__":
    main()
