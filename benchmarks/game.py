"""The real game in a 1280 x 720 window under Xvfb, at its automatic quality: its start, its tour and its actions."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from tests.support.window import flying, x_server

SIZE = 1280, 720


def longest_frame(window, *words, seconds=1.5):
    first = len(window.frames()) - 1
    window.do(*words)
    time.sleep(seconds)
    return f"{np.diff([frame.time for frame in window.frames()[first:]]).max() * 1000:.0f} ms"


def launch(display, home, name):
    """Seconds to the first frame of the world."""
    (home / "frames.jsonl").unlink(missing_ok=True)
    start = time.time()
    with flying(display, home, name, size=SIZE) as window:
        return window.frames()[0].more["clock"] - start


@click.command()
@click.argument("name", default="archipelago")
@click.option("--seconds", default=60, help="Of the tour.")
def main(name, seconds):
    with tempfile.TemporaryDirectory() as folder, x_server(SIZE) as display:
        home = Path(folder)
        click.echo(f"First launch: {launch(display, home, name):.1f} s")
        environment = os.environ | {"XDG_CACHE_HOME": str(home / "XDG_CACHE_HOME")}
        subprocess.run(
            [sys.executable, "-m", "farshore", "bake", name], env=environment, check=True, capture_output=True
        )
        click.echo(f"A later launch: {launch(display, home, name):.1f} s")
        with flying(display, home, name, "--tour", size=SIZE) as window:
            time.sleep(seconds)
            frames = window.frames()[40:]
            times, scales = np.diff([frame.time for frame in frames]) * 1000, [frame.more["scale"] for frame in frames]
            click.echo(
                f"Tour: {1000 / times.mean():.1f} frames a second; median {np.median(times):.0f} ms, 99th percentile "
                f"{np.percentile(times, 99):.0f} ms; drawn at {min(scales):.0%} to {max(scales):.0%} of full width"
            )
            window.do("key", "w")
            click.echo(f"Longest frame while the clock runs: {longest_frame(window, 'key', 'c')}")
            click.echo(f"On opening the map: {longest_frame(window, 'key', 'c', 'm')}")
            click.echo(f"On a teleport: {longest_frame(window, 'mousemove', 700, 300, 'sleep', 0.2, 'click', 1)}")


if __name__ == "__main__":
    main()
