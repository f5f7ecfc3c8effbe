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
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
if done.returncode:
    sys.exit(done.stderr or f"It ended with status {done.returncode}.")
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
print(done.stdout)
"""


class Cost(NamedTuple):
    """What a command took."""

    seconds: float
    megabytes: float  # at the peak of its largest process
    cpu_seconds: float  # of all its processes
    output: str

    def text(self, decimals=1):
        return f"{self.seconds:.{decimals}f} s, {self.megabytes:.0f} MB"


def cost_of(*words):
    """Run a command, and return its `Cost`."""
    output = subprocess.check_output([sys.executable, "-c", _MEASURING_PARENT, *map(str, words)], text=True)
    figures, _, printed = output.partition("\n")
    seconds, cpu_seconds, kilobytes = figures.split()
    return Cost(float(seconds), int(kilobytes) / 1024, float(cpu_seconds), printed)


def cost_of_farshore(*words):
    """Run `farshore` with these words, and return its `Cost`."""
    return cost_of(sys.executable, "-m", "farshore", *words)


def seconds_to_first_frame(display, home, name):
    """Start the game in a world, with this home folder, and return how long it took to show that world."""
    start = time.time()
    with flying(display, home, name, size=WINDOW_SIZE) as window:
        return window.frames()[0].wall_time - start
