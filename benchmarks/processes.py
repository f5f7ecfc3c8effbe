"""Measuring whole processes."""

import subprocess
import sys
import time
from typing import NamedTuple

from tests.support.window import flying

WINDOW_SIZE = 1280, 720  # pixels

# A child starts with its parent's peak of memory, so this small parent stands between. Linux counts in kilobytes.
_MEASURING_PARENT = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    """What a command took."""

    seconds: float
    megabytes: float  # at the peak of its largest process

    def text(self, decimals=1):
        return f"{self.seconds:.{decimals}f} s, {self.megabytes:.0f} MB"


def cost_of(*words):
    """Run a command, and return its `Cost`."""
    output = subprocess.check_output([sys.executable, "-c", _MEASURING_PARENT, *map(str, words)])
    seconds, kilobytes = output.split()
    return Cost(float(seconds), int(kilobytes) / 1024)


def cost_of_farshore(*words):
    """Run `farshore` with these words, and return its `Cost`."""
    return cost_of(sys.executable, "-m", "farshore", *words)


def seconds_to_first_frame(display, home, name):
    """Start the game in a world, with this home folder, and return how long it took to show that world."""
    start = time.time()
    with flying(display, home, name, size=WINDOW_SIZE) as window:
        return window.frames()[0].wall_time - start
