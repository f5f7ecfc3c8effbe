"""Whole frames of the demo at five views, with the game's own shading, beside those of version 0.1.0."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click
import numpy as np
from msgspec.structs import astuple

import farshore
from benchmarks.processes import WINDOW_SIZE
from benchmarks.tables import print_header, print_row
from farshore.baking.staleness import ensure_baked
from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer, capture
from farshore.scene.settings import Settings
from farshore.scene.shots import time_frames

VIEWS = {
    "street": Pose(4416, 2698, 35.1, 20, 0),
    "forest": Pose(3500, 5200, 142, 200, -5),
    "sea": Pose(4452, 2392, 22.5, 338, 2),
    "air": Pose(4000, 1000, 1500, 10, -25),
}


@contextmanager
def this_checkout(world, quality, frames, hour):
    """Yield a function that returns the seconds and the CPU seconds of each of some frames at a pose."""
    with OffscreenRenderer(world, Settings.load(size=WINDOW_SIZE, quality=quality, hour=hour)) as renderer:

        def measure(pose):
            renderer.aim(pose)
            capture(renderer.buffer)
            return time_frames(renderer, pose, frames)

        yield measure


@contextmanager
def first_release(python, environment, quality, frames, hour):
    """Yield the same as `this_checkout`, for the Python of an installed version 0.1.0."""
    words = [python, "-P", Path(__file__).with_name("released_frames.py"), quality, str(frames), str(hour)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as process:

        def measure(pose):
            print(json.dumps(astuple(pose)), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline() or sys.exit("Version 0.1.0 has failed."))

        yield measure


@click.command()
@click.option("--against", metavar="PYTHON", help="The Python of a checkout of version 0.1.0, to measure in turn.")
@click.option("--against-cache", type=click.Path(), help="The XDG_CACHE_HOME in which that keeps its demo.")
@click.option("--quality", "qualities", default=["low", "high"], multiple=True)
@click.option("--frames", default=9, help="How many are drawn at each view. The median counts.")
@click.option("--time", "hour", default=9.0, help="The hour of the day.")
def main(against, against_cache, qualities, frames, hour):
    """Print a frame's milliseconds until it has been read back, by the clock and with all cores' added."""
    # Taken now, since drawing adds settings for Mesa. With our PYTHONPATH, the other would run this checkout's code.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if against_cache:
        environment["XDG_CACHE_HOME"] = against_cache
    with farshore.open_world("archipelago") as world:
        ensure_baked(world)
        print_header(
            "Quality", "View", "ms", "CPU ms", *(["0.1.0: ms", "CPU ms", "Ratio", "in CPU"] if against else [])
        )
        for quality in qualities:
            with ExitStack() as stack:
                programs = [stack.enter_context(this_checkout(world, quality, frames, hour))]
                if against:
                    programs.append(stack.enter_context(first_release(against, environment, quality, frames, hour)))
                for name, pose in {"opening": world.properties.start, **VIEWS}.items():
                    medians = np.array([np.median(measure(pose), axis=0) * 1000 for measure in programs])
                    ratios = medians[1:] / medians[0]
                    print_row(
                        quality, name, *(f"{ms:.0f}" for ms in medians.flat), *(f"{own:.2f}x" for own in ratios.flat)
                    )


if __name__ == "__main__":
    main()
