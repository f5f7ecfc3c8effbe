"""Running the command line in a process of its own, perhaps from a copy of the program with an edited shader."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from farshore.common.resources import DATA

NO_EGL = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}


def run(*words, root=DATA, ulimit=None, **environment):
    command = [sys.executable, "-m", "farshore", *map(str, words)]
    if ulimit:
        command = ["bash", "-c", f'ulimit {ulimit} && exec "$@"', "bash", *command]
    home = {name: str(Path.cwd()) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")}
    # Every thread takes address space, so under a limit their number must not depend on the machine.
    threads = {"LP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    environment = os.environ | home | threads | {"PYTHONPATH": str(root / "game"), "DISPLAY": ""} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)


def installation():
    """A copy of the program."""
    root = Path("installation").absolute()
    for folder in ("game", "shaders", "models"):
        shutil.copytree(DATA / folder, root / folder)
    shutil.copy(DATA / "config.prc", root)
    return root


def installation_with(file, old, new):
    """A copy of the program in which one shader is edited."""
    root = installation()
    path = root / "shaders" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return root


def with_a_typo(file):
    return installation_with(file, "void main() {", "void main() { misspelt += 1.0;")
