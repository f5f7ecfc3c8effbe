"""The side of frames.py that version 0.1.0 runs. For each pose that it reads, it prints its frames' times."""

import json
import sys
import time

from game.bake.baker import bake_if_stale
from game.bake.library import open_world
from game.scene.settings import Settings
from game.scene.studio import Studio, capture
from game.world.records import Pose

SIZE = 1280, 720  # pixels
FRAME_RATE = 60  # This and the next are as in `shot --frames`.
DEGREES_A_FRAME = 0.05


def time_frames(studio, x, y, z, heading, pitch, frames):
    studio.aim(Pose(x, y, z, heading, pitch))
    capture(studio.buffer)
    for frame in range(1, frames + 1):
        start = time.perf_counter()
        cpu_start = time.process_time()
        studio.scene.look(Pose(x, y, z, heading + frame * DEGREES_A_FRAME, pitch), frame / FRAME_RATE)
        capture(studio.buffer)
        yield time.perf_counter() - start, time.process_time() - cpu_start


def main(quality, frames, hour):
    with open_world("archipelago") as world:
        bake_if_stale(world)
        with Studio(world, Settings.load(size=SIZE, quality=quality, hour=float(hour))) as studio:
            for line in sys.stdin:
                print(json.dumps(list(time_frames(studio, *json.loads(line), int(frames)))), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
