"""The real game in a 1280 x 720 window under Xvfb, at its automatic quality: its start, its tour and its actions."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from benchmarks.processes import WINDOW_SIZE, seconds_to_first_frame
from tests.support.window import flying, x_server

WARM_UP_FRAMES = 40  # The resolution settles during these.
ACTION_SECONDS = 1.5  # long enough for all that an action starts to load


def milliseconds_between(frames):
    return np.diff([frame.time for frame in frames]) * 1000


def longest_frame(window, *words):
    """Run xdotool with these words, and return the time of the longest frame that follows, as text."""
    last_before = len(window.frames()) - 1
    window.do(*words)
    time.sleep(ACTION_SECONDS)
    return f"{milliseconds_between(window.frames()[last_before:]).max():.0f} ms"


def finish_bake(home, name):
    """Do now what the game would do in the background, so that it does not compete for the cores."""
    environment = os.environ | {"XDG_CACHE_HOME": str(home / "XDG_CACHE_HOME")}
    subprocess.run([sys.executable, "-m", "farshore", "bake", name], env=environment, check=True, capture_output=True)


def report_tour(frames):
    times = milliseconds_between(frames)
    resolutions = [frame.resolution for frame in frames]
    click.echo(
        f"Tour: {1000 / times.mean():.1f} frames a second; median {np.median(times):.0f} ms, 99th percentile "
        f"{np.percentile(times, 99):.0f} ms; drawn at {min(resolutions):.0%} to {max(resolutions):.0%} of full width"
    )


def report_actions(window):
    window.do("key", "w")  # This ends the tour.
    click.echo(f"Longest frame while the clock runs: {longest_frame(window, 'key', 'c')}")
    click.echo(f"On opening the map: {longest_frame(window, 'key', 'c', 'm')}")
    click.echo(f"On a teleport: {longest_frame(window, 'mousemove', 700, 300, 'sleep', 0.2, 'click', 1)}")


@click.command()
@click.argument("name", default="archipelago")
@click.option("--seconds", default=60, help="How long to watch the tour.")
def main(name, seconds):
    """Measure the game in a world or a demo, from an empty cache."""
    with tempfile.TemporaryDirectory() as folder, x_server(WINDOW_SIZE) as display:
        home = Path(folder)
        click.echo(f"First launch: {seconds_to_first_frame(display, home, name):.1f} s")
        finish_bake(home, name)
        click.echo(f"A later launch: {seconds_to_first_frame(display, home, name):.1f} s")
        with flying(display, home, name, "--tour", size=WINDOW_SIZE) as window:
            time.sleep(seconds)
            report_tour(window.frames()[WARM_UP_FRAMES:])
            report_actions(window)


if __name__ == "__main__":
    main()
