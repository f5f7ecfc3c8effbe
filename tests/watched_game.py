"""Runs the real command line, and writes the game's state to a file after every frame."""

import json
import sys
from pathlib import Path

import msgspec

from game.cli.main import main
from game.play.app import Game

run = Game.run


def watched_run(game):
    def write(task):
        state = msgspec.structs.asdict(game.player.pose) | {"view": game.scene.view.name, "paused": game.paused}
        state["time"] = game.base.clock.frame_time
        with Path(sys.argv[1]).open("a") as file:
            print(json.dumps(state), file=file)
        return task.cont

    game.base.taskMgr.add(write, "watch", sort=60)
    run(game)


if __name__ == "__main__":
    Game.run = watched_run
    main(sys.argv[2:])
