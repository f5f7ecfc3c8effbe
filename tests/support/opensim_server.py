"""A real OpenSimulator on loopback, driven through a script that starts it, stops it and types at its console."""

import os
import subprocess
from pathlib import Path


class OpenSimServer:
    """The server in `work`/opensim. The script is called as `SCRIPT SOURCE WORK start|stop|do COMMAND...`."""

    def __init__(self, work, script, port):
        self.work = Path(work).resolve()
        self.bin = self.work / "opensim" / "bin"
        self.tiles = self.bin / "maptiles" / "00000000-0000-0000-0000-000000000000"
        self.port = port
        self._script = script

    def start(self):
        self._run("start")

    def stop(self):
        self._run("stop")

    def console(self, *commands):
        """Type commands, and return what they logged. A command may hold further lines, which answer its questions."""
        return self._run("do", *commands)

    def _run(self, *words):
        command = ["sh", self._script, self.work, self.work, *words]
        environment = os.environ | {"PORT": str(self.port)}
        result = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout
