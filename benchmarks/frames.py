"""Whole frames of the demo at five views, with the game's own shading, beside those of version 0.1.0."""

import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click
from msgspec.structs import astuple

import farshore
from benchmarks.processes import WINDOW_SIZE
from benchmarks.tables import print_header, print_row
from farshore.baking.staleness import ensure_baked
from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer, capture
from farshore.scene.settings import Settings
from farshore.scene.shots import frame_seconds

VIEWS = {
    "street": Pose(4416, 2698, 35.1, 20, 0),
    "forest": Pose(3500, 5200, 142, 200, -5),
    "sea": Pose(4452, 2392, 22.5, 338, 2),
    "air": Pose(4000, 1000, 1500, 10, -25),
}


@contextmanager
def this_checkout(world, quality, frames, hour):
    """Yield a function that returns the CPU seconds of each of some frames at a pose."""
    with OffscreenRenderer(world, Settings.load(size=WINDOW_SIZE, quality=quality, hour=hour)) as renderer:

        def measure(pose):
            renderer.aim(pose)
            capture(renderer.buffer)
            return frame_seconds(renderer, pose, frames, time.process_time)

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
    """Print the CPU milliseconds of a frame, with all cores added, until it has been read back."""
    # Taken now, since drawing adds settings for Mesa. With our PYTHONPATH, the other would run this checkout's code.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if against_cache:
        environment["XDG_CACHE_HOME"] = against_cache
    with farshore.open_world("archipelago") as world:
        ensure_baked(world)
        print_header("Quality", "View", "CPU ms", *(["Version 0.1.0", "Ratio"] if against else []))
        for quality in qualities:
            with ExitStack() as stack:
                programs = [stack.enter_context(this_checkout(world, quality, frames, hour))]
                if against:
                    programs.append(stack.enter_context(first_release(against, environment, quality, frames, hour)))
                for name, pose in {"opening": world.properties.start, **VIEWS}.items():
                    ours, *others = (statistics.median(measure(pose)) * 1000 for measure in programs)
                    beside = [text for other in others for text in (f"{other:.0f}", f"{other / ours:.2f}x")]
                    print_row(quality, name, f"{ours:.0f}", *beside)


if __name__ == "__main__":
    main()
