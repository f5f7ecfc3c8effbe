"""A boat that follows the water and runs aground. Steer it with the arrow keys.

Run it as `python boat.py [WORLD X Y]`, where X and Y are the metres of a place on the water.
"""

import math
import sys
from pathlib import Path

from direct.gui.OnscreenText import OnscreenText
from direct.showbase.ShowBase import ShowBase
from panda3d.core import LPoint3

import farshore

MODEL = Path(__file__).resolve().with_name("boat.egg")
DRAUGHT = 0.5  # Metres of hull below the waterline.
BOW = LPoint3(0, 3, 0)  # In the boat's own metres.
STERN = LPoint3(0, -3, 0)
TOP_SPEED = 12.0  # Metres a second.
TURN_RATE = 40.0  # Degrees a second.
HOURS_A_SECOND = 0.02


class BoatGame:
    def __init__(self, base, land):
        self.base = base
        self.land = land
        self.speed = 0.0
        self.message = OnscreenText(pos=(0, -0.9), fg=(1, 1, 1, 1), shadow=(0, 0, 0, 1), mayChange=True)

        # The camera rides on `boat`, and only `hull` rocks.
        self.boat = base.render.attach_new_node("boat")
        self.hull = base.loader.load_model(MODEL)
        self.hull.reparent_to(self.boat)
        land.light(self.boat)
        base.disable_mouse()
        base.camera.reparent_to(self.boat)
        base.camera.set_pos(7, -17, 5)
        base.camera.look_at(self.boat, 0, 6, 2)
        base.camLens.set_fov(65)

        self.held = dict.fromkeys(("up", "down", "left", "right"), False)
        for key in self.held:
            base.accept(f"arrow_{key}", self.held.update, [{key: True}])
            base.accept(f"arrow_{key}-up", self.held.update, [{key: False}])
        base.taskMgr.add(self.sail, "sail")

    def sail(self, task):
        seconds = min(self.base.clock.dt, 0.1)  # A long pause must not carry the boat over a reef.
        throttle = self.held["up"] - self.held["down"] / 2
        rudder = self.held["left"] - self.held["right"]
        self.speed += (throttle * TOP_SPEED - self.speed) * seconds
        self.boat.set_h(self.boat.get_h() + rudder * TURN_RATE * seconds)

        if self.is_aground(BOW if self.speed >= 0 else STERN):
            self.speed = 0.0
        self.message.text = "Aground! Back off." if self.is_aground(BOW) else f"{self.speed:.0f} m/s"

        self.boat.set_y(self.boat, self.speed * seconds)
        self.boat.set_z(self.land.water_at(self.boat.get_x(), self.boat.get_y()))
        self.hull.set_r(3 * math.sin(task.time * 1.5) + rudder * self.speed / 2)
        self.land.hour += HOURS_A_SECOND * seconds
        return task.cont

    def is_aground(self, end):
        """Tell whether the water under one end of the boat is too shallow for it."""
        x, y, _ = self.base.render.get_relative_point(self.boat, end)
        ground = self.land.ground_at(x, y)
        return ground is not None and ground > self.land.water_at(x, y) - DRAUGHT


name, x, y = sys.argv[1:] or ("archipelago", 4452, 2392)
base = ShowBase()
with farshore.open_world(name) as world, farshore.Landscape(world, base, origin=(float(x), float(y))) as land:
    game = BoatGame(base, land)
    base.run()
