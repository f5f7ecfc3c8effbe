"""Running `farshore serve` in a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx

FROM_SOURCE = [sys.executable, "-m", "farshore"]


def own_environment():
    """Return an environment with this copy of Farshore, and with a cache in the working folder."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "XDG_CACHE_HOME": str(Path("own-cache").absolute())}


@contextmanager
def serving(program, *words, environment=None):
    """Serve at a free port, and give a client for it."""
    command = [*program, "serve", *map(str, words), "--port", "0"]
    with subprocess.Popen(command, env=environment or own_environment(), stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())
            assert address, "The server did not start."
            with httpx.Client(base_url=address[0], trust_env=False, timeout=60) as client:
                yield client
        finally:
            process.terminate()
