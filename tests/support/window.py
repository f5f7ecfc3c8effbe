"""A real window under Xvfb, driven by xdotool."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import ImageGrab

ROOT = Path(__file__).parents[2]
SIZE = 480, 300


@dataclass
class Frame:
    x: float
    y: float
    z: float
    heading: float
    pitch: float
    view: str
    paused: bool
    time: float = field(compare=False)
    more: dict = field(compare=False)


class Window:
    def __init__(self, display, process, report):
        self.display, self.process, self._report, self._frames = display, process, report, []
        self._unfinished = ""

    def frames(self):
        """Every frame so far."""
        *lines, self._unfinished = (self._unfinished + self._report.read()).split("\n")
        self._frames += [Frame(**json.loads(line)) for line in lines]
        return self._frames

    def until(self, condition, what):
        """The first new frame that meets the condition."""
        start, deadline = len(self.frames()), time.monotonic() + 60
        while time.monotonic() < deadline and self.process.poll() is None:
            if found := next(filter(condition, self.frames()[start:]), None):
                return found
            time.sleep(0.02)
        raise AssertionError(f"Never saw {what}. The last frame: {self._frames[-1:]}")

    def settled(self):
        """The state once the game has seen all input so far."""
        for _ in range(4):
            state = self.until(lambda _: True, "a frame")
        return state

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env={**os.environ, "DISPLAY": self.display}, check=True)

    @contextmanager
    def holding(self, *keys):
        self.do("keydown", *keys)
        try:
            yield
        finally:
            self.do("keyup", *keys[::-1])

    def picture(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display).convert("RGB")).astype(int)


@contextmanager
def x_server(size=SIZE):
    words = ["Xvfb", "-displayfd", "1", "-screen", "0", "{}x{}x24".format(*size), "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield ":" + server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def flying(display, folder, *words, size=SIZE):
    report = folder / "frames.jsonl"
    report.write_text("")
    command = [sys.executable, "-m", "tests.support.watched_game", report, *words, "--size", "{}x{}".format(*size)]
    environment = {**os.environ, "DISPLAY": display, "WAYLAND_DISPLAY": "", "HOME": str(folder)}
    environment["PYTHONPATH"] = os.pathsep.join(map(str, (ROOT, ROOT / "game")))
    environment |= {name: str(folder / name) for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME")}
    with subprocess.Popen(command, env=environment, cwd=folder) as process, report.open() as file:
        try:
            window = Window(display, process, file)
            window.settled()
            window.do("search", "--name", "Farshore", "windowmove", 0, 0, "windowfocus", "--sync")
            window.settled()
            if window.settled().more["help"]:
                window.do("key", "F1")
                window.settled()
            yield window
        finally:
            process.kill()
