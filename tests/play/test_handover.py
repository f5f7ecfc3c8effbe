"""A newer bake takes over the game's picture by degrees, and the flight goes on."""

import numpy as np

from tests.support import terrains
from tests.support.files import write_r32
from tests.support.window import flying, x_server

MIDDLE = np.s_[100:140, 140:180]


def test_a_new_bake_fades_in_and_the_player_stays_where_they_were(farshore, tmp_path):
    terrains.baked_world(tmp_path / "w", np.full((256, 256), 60, np.float32), water=20).index.close()
    view = "--at", "128,128,160", "--look", "0,-89", "--quality", "low"
    with x_server((320, 240)) as display, flying(display, tmp_path, "w", *view, size=(320, 240)) as window:

        def colour():
            return window.picture()[MIDDLE].mean(axis=(0, 1))

        before = window.settled()
        grass = colour()
        write_r32("beach.r32", np.full((256, 256), 20.5))
        assert farshore("import", "beach.r32", "-o", "w", "--cell", "0,0", "--replace").code == 0

        reds = []
        window.until(lambda _: reds.append(colour()[0]) or reds[-1] > grass[0] + 40, "the sand")
        end = window.settled().time + 2
        after = window.until(lambda frame: reds.append(colour()[0]) or frame.time > end, "the end of the fade")
        assert min(reds) > grass[0] - 10  # No frame was blank.
        assert any(grass[0] + 10 < red < reds[-1] - 10 for red in reds)
        assert (after.x, after.y, after.heading) == (before.x, before.y, before.heading)
        with window.holding("w"):
            window.until(lambda frame: frame.y > after.y + 1, "the player move")
