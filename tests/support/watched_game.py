"""Runs the real command line, and writes the game's state to a file after every frame."""

import json
import sys
import time
from pathlib import Path

import msgspec

from farshore.cli.main import main
from farshore.play.app import Game

run = Game.run


def watched_run(game):
    def write(task):
        if not (flight := game.flight):
            return task.cont
        state = msgspec.structs.asdict(flight.pose) | {"view": flight.scene.view.name, "paused": game.paused}
        state["more"] = {
            "world": flight.folder.name,
            "map": game.map and list(game.map.window),
            "tour": bool(flight.tour),
            "help": not game.hud.help.is_hidden(),
            "status": game.menu.status.text,
            "hour": flight.scene.hour,
            "fov": flight.scene.fov,
            "miniature": flight.scene.miniature,
            "levels": flight.scene.ground.level_counts(),
            "speed": flight.speed,
            "full_screen": game.window.is_fullscreen(),
            "scale": game.screen.scale,
            "clock": time.time(),
        }
        state["time"] = game.base.clock.frame_time
        with Path(sys.argv[1]).open("a") as file:
            print(json.dumps(state), file=file)
        return task.cont

    game.base.taskMgr.add(write, "watch", sort=60)
    run(game)


if __name__ == "__main__":
    Game.run = watched_run
    main(sys.argv[2:])
