"""Running a short program in a Python of its own, for tests of what happens when modules are imported."""

import os
import subprocess
import sys
from pathlib import Path

import farshore


def run_python(program, *arguments):
    """Run the text of a program in the current folder, with this copy of Farshore, and return what it printed."""
    environment = os.environ | {"PYTHONPATH": str(Path(farshore.__file__).parents[1]), "PYTHONUTF8": "1"}
    command = [sys.executable, "-c", program, *arguments]
    result = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout
