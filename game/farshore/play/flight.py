"""One world in play: its scene, the player, and the ways of looking at it."""

import math
import time
from pathlib import Path

from msgspec.structs import replace
from panda3d.core import GraphicsOutput

from farshore.geometry.pose import Pose
from farshore.play.player import Intent, Player
from farshore.play.tour import Tour, sights_of
from farshore.scene.scene import MINIATURE, TABLE_HEIGHT, Scene
from farshore.scene.settings import Settings
from farshore.terrain.skirts import SEA_FLOOR
from farshore.world.summary import groups_of
from farshore.world.world import World

_ZOOM, _ZOOM_RATE = 6.0, 10.0  # times; e-foldings a second
_CLOCK_RATE, _WINDING_RATE = 0.1, 2.0  # hours a second
_HEAD_START = 0.5  # seconds of loading before the first frame
_SPEEDS = 1 / 8, 16.0


class Flight:
    def __init__(self, world: World, settings: Settings, output: GraphicsOutput, scale: float, start: Pose) -> None:
        self.world, self.scene, self.fov = world, Scene(world, settings, output), settings.fov
        self.scene.show_in(output, scale)
        self.groups = {group.id: group for group in groups_of(world)}
        self.tour: Tour | None = None
        self.clock_runs, self.zoom, self.speed = False, 1.0, 1.0
        self._scale = 1.0  # the world's metres to one of the player's
        self._before_miniature = start
        self.place(start)
        # The rest sharpens in the first frames.
        deadline = time.monotonic() + _HEAD_START
        self.scene.look(self.pose)
        while self.scene.ground.busy and time.monotonic() < deadline:
            time.sleep(0.001)
            self.scene.look(self.pose)

    def carry_on_from(self, old: "Flight") -> None:
        """In the same world, loaded anew."""
        self.clock_runs, self.zoom, self.speed = old.clock_runs, old.zoom, old.speed
        if old.scene.miniature:
            self.toggle_miniature()
            self.place(old.pose)

    def close(self) -> None:
        self.scene.__exit__()
        self.world.index.close()

    @property
    def folder(self) -> Path:
        return self.world.folder

    @property
    def lasting_pose(self) -> Pose:
        """Where to come back to."""
        return self._before_miniature if self.scene.miniature else self.pose

    @property
    def hidden_regions(self) -> int:
        return 0 if self.scene.all_groups else sum(g.regions for g in self.groups.values() if g.id != self.scene.group)

    def advance(self, intent: Intent, seconds: float) -> None:
        self.zoom *= ((_ZOOM if intent.zoom else 1) / self.zoom) ** -math.expm1(-seconds * _ZOOM_RATE)
        self.zoom = 1.0 if self.zoom < 1.002 and not intent.zoom else _ZOOM if self.zoom > _ZOOM - 0.01 else self.zoom
        if hours := (intent.wind * _WINDING_RATE + self.clock_runs * _CLOCK_RATE) * seconds:
            self.scene.set_hour(self.scene.hour + hours)
        if self.tour:
            if pose := self.tour.advance(seconds):
                self.pose = pose
                return
            self.place(self.pose)
        self.player.speed = self.speed
        if self._scale == 1:
            self.player.obstacles = self.scene.ground.objects.obstacles
        self.player.advance(intent, seconds)
        self.pose = _scaled(self.player.pose, self._scale)

    def draw(self, seconds: float) -> None:
        self.scene.fov = 2 * math.degrees(math.atan(math.tan(math.radians(self.fov) / 2) / self.zoom))
        self.scene.keeps_group = self.tour is not None
        self.scene.look(self.pose, seconds)

    def turn(self, right: float, up: float) -> None:
        if not self.tour:
            self.player.turn(right / self.zoom, up / self.zoom)
            self.pose = replace(self.pose, heading=self.player.heading, pitch=self.player.pitch)

    def place(self, pose: Pose) -> None:
        """Also ends the tour."""
        scale, self.tour = self._scale, None
        levels = (lambda x, y, at=at: at(x * scale, y * scale) / scale for at in (self._ground_at, self._water_at))
        self.player = Player(_scaled(pose, 1 / scale), *levels)
        self.pose = _scaled(self.player.pose, scale)

    def teleport(self, x: float, y: float) -> None:
        height = min(max(self.pose.z - self.floor_at(self.pose.x, self.pose.y), 60.0), 400.0)
        self.place(replace(self.pose, x=x, y=y, z=self.floor_at(x, y) + height))

    def change_speed(self, factor: float) -> None:
        self.speed = min(max(self.speed * factor, _SPEEDS[0]), _SPEEDS[1])

    def start_tour(self) -> None:
        if self.scene.miniature:
            self.toggle_miniature()
        self.tour = Tour(sights_of(self.world, self.scene.extent), self.pose, self.floor_at)

    def toggle_frozen(self) -> None:
        self.scene.frozen = None if self.scene.frozen else self.pose

    def toggle_miniature(self) -> None:
        """The player becomes a giant, above the table's south side to take it all in."""
        scene = self.scene
        if self.world.properties.wrap:
            return
        self._before_miniature, back = self.pose, self._before_miniature
        scene.miniature = not scene.miniature
        scene.set_view(scene.view)
        self._scale = MINIATURE * self.world.properties.spacing if scene.miniature else 1.0
        west, south, east, north = scene.table
        across, top = max(east - west, north - south), scene.extent.water
        self.place(
            Pose((west + east) / 2, south - 0.42 * across, top + 0.4 * across, 0.0, -28.0) if scene.miniature else back
        )

    def floor_at(self, x: float, y: float) -> float:
        return max(self._ground_at(x, y), self._water_at(x, y))

    def _ground_at(self, x: float, y: float) -> float:
        ground, water = self.scene.ground_at(x, y), self._water_at(x, y)
        if self.scene.miniature:
            return water if ground is None else max(ground, water)
        return water - SEA_FLOOR / 2 if ground is None else ground

    def _water_at(self, x: float, y: float) -> float:
        west, south, east, north = self.scene.table
        if self.scene.miniature and not (west <= x <= east and south <= y <= north):
            return self.scene.extent.water - TABLE_HEIGHT * self._scale
        return self.scene.water_at(x, y)


def _scaled(pose: Pose, scale: float) -> Pose:
    return pose if scale == 1 else replace(pose, x=pose.x * scale, y=pose.y * scale, z=pose.z * scale)
