"""Running the command line in a process of its own, perhaps from a copy of the program with an edited shader."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import panda3d

from farshore.common.resources import DATA

# With this in its environment, a process finds no driver for drawing without a display.
NO_EGL = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}

# These variables keep a process from every X server, and leave it the rest of Panda3D's own configuration.
_CONFIG_FOLDERS = [Path(__file__).parent / "no_display", Path(panda3d.__file__).parent / "etc"]
_NO_DISPLAY = {"DISPLAY": "", "PANDA_PRC_PATH": os.pathsep.join(map(str, _CONFIG_FOLDERS))}


def run(*words, root=DATA, ulimit=None, **environment):
    """Run the `farshore` in the folder `root`, with no display and the working folder as its home.

    `ulimit` has options for the shell's command of that name. Other keywords are variables of the environment.
    """
    command = [sys.executable, "-m", "farshore", *map(str, words)]
    if ulimit:
        command = ["bash", "-c", f'ulimit {ulimit} && exec "$@"', "bash", *command]
    home = {name: str(Path.cwd()) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")}
    # Every thread takes address space, so under a limit their number must not depend on the machine.
    threads = {"LP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    display = {} if "DISPLAY" in environment else _NO_DISPLAY
    defaults = os.environ | home | threads | display | {"PYTHONPATH": str(root / "game")}
    return subprocess.run(command, env=defaults | environment, capture_output=True, text=True, timeout=120, check=False)


def installation():
    """Copy the program into the working folder, and return the copy's root."""
    root = Path("installation").absolute()
    for folder in ("game", "shaders", "models", "web"):
        shutil.copytree(DATA / folder, root / folder)
    shutil.copy(DATA / "config.prc", root)
    return root


def installation_with(file, old, new):
    """Return the root of a copy of the program in which some text of one shader is replaced."""
    root = installation()
    path = root / "shaders" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return root


def with_a_typo(file):
    """Return the root of a copy of the program in which this shader does not compile."""
    return installation_with(file, "void main() {", "void main() { misspelt += 1.0;")
