"""A world as seen from one pose. The game, `shot` and the benchmarks all draw through this."""

from __future__ import annotations

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np
from panda3d.core import AntialiasAttrib, GraphicsOutput, NodePath, Texture

from farshore.common.errors import FarshoreError
from farshore.geometry.frustum import Frustum
from farshore.geometry.pose import Pose
from farshore.lighting.daylight import daylight, sun_direction
from farshore.scene.beacons import Beacons
from farshore.scene.cameras import Cameras
from farshore.scene.display import is_software
from farshore.scene.ground import Ground
from farshore.scene.settings import Settings, View
from farshore.scene.shading import Uniforms
from farshore.scene.shadows import Shadows
from farshore.scene.sky import Sky
from farshore.scene.textures import fill_with_colours, pattern_texture
from farshore.terrain.rings import ARC_RINGS, HYSTERESIS
from farshore.world.cells import CELL
from farshore.world.summary import Extent, extent_of, main_group, nearest_group
from farshore.world.world import World

MINIATURE = 16.0  # the world's metres to one of the miniature view's
TABLE_HEIGHT, TABLE_RIM = 0.9, 0.6  # in the latter
_PATTERNS = {"ground_map": "ground.png", "cliff_map": "cliff.png", "wave_map": "waves.png", "cloud_map": "clouds.png"}
_CLOUD_BASE = 2400.0
_PATTERN_REPEAT = 768.0  # metres; every texture's repeat divides it
_WAVE_REPEAT = 1000.0  # seconds in which the waves come back to where they were


class Scene:
    def __init__(self, world: World, settings: Settings, output: GraphicsOutput) -> None:
        self.world, self.group, self.all_groups = world, settings.group or main_group(world), settings.all_groups
        self._extent_of = lru_cache(64)(partial(extent_of, world))
        self._group_is_chosen = settings.group is not None
        self._shown: tuple[int, bool] | None = None
        self._group_below: int | None = None
        self.fov, self.haze_distance = settings.fov, settings.haze_distance
        self.scale = 1.0  # how much of the output's width and height is drawn
        self.frozen: Pose | None = None  # where the levels and the arc were left standing
        self.miniature = self.keeps_group = False
        self.root: NodePath[Any] = NodePath("scene")
        self._output, self._spacing = output, world.properties.spacing
        self._detail_scale = 2.0 ** max(round(math.log2(self._spacing) / 2), 0)
        quality = settings.quality_on(is_software(output))
        self.cameras = Cameras(self.root)
        self.regions = self.cameras.show_in(output)
        self.ground = Ground(self.root, world, quality, settings, output.get_gsg().prepared_objects)
        self.sky, self._beacons = Sky(self.root), Beacons(self.root, world)
        self._uniforms = Uniforms(self.root)
        for name, file in _PATTERNS.items():
            self.root.set_shader_input(name, pattern_texture(file, quality.anisotropy))
        arc_ends = ((ARC_RINGS - 0.5) * CELL - HYSTERESIS) * self._spacing
        self._uniforms.set(detail=(self._detail_scale, 1 / arc_ends))
        self._uniforms.set(miniature=(MINIATURE * self._spacing, TABLE_HEIGHT, TABLE_RIM))
        self._shadows, self._sky_map = Shadows(self.root, output, quality.shadow_texels), Texture()
        self.root.set_shader_input("sky_map", self._sky_map)
        self._submerged, self._multisampled, self.hour = False, bool(quality.multisamples), settings.hour % 24
        self.set_view(settings.view)
        self.set_hour(settings.hour)

    def __enter__(self) -> Scene:
        return self

    def __exit__(self, *_: object) -> None:
        self.ground.streamer.close()
        self._shadows.close()
        for region in self.regions:
            self._output.remove_display_region(region)

    @property
    def extent(self) -> Extent:
        return self._extent_of(self.group)

    @property
    def table(self) -> tuple[float, ...]:
        """The group's west, south, east and north."""
        col, row, cols, rows = self.extent.block
        return tuple(edge * CELL * self._spacing for edge in (col, row, col + cols, row + rows))

    @property
    def _is_day(self) -> bool:
        return 6 <= self.hour <= 18

    def show_in(self, output: GraphicsOutput, scale: float = 1.0) -> None:
        """Draw into this from now on."""
        if output is not self._output:
            self._output, self.regions = output, self.cameras.show_in(output)
        self.scale = scale
        for region in self.regions:
            region.set_dimensions(0, scale, 0, scale)

    def set_view(self, view: View) -> None:
        self.view = view
        self.root.set_shader_input("view", int(view))
        self.root.set_antialias(AntialiasAttrib.M_multisample if self._multisampled else AntialiasAttrib.M_none)
        self.ground.set_view(view, self._submerged)
        self.sky.set_view(view, not self._is_day, self.miniature, self._submerged)
        self._beacons.node.node().overall_hidden = view is not View.PLAIN or self._submerged

    def set_hour(self, hour: float) -> None:
        was_day, self.hour = self._is_day, hour % 24
        self._light, sky = daylight(self.hour)
        fill_with_colours(self._sky_map, sky)
        self._uniforms.set(sun_direction=sun_direction(self.hour), **self._light._asdict())
        if was_day != self._is_day:
            self.set_view(self.view)

    def look(self, pose: Pose, seconds: float | None = None, settle: bool = False) -> None:
        """Get ready to draw from this pose. settle: wait until everything is loaded."""
        width, height = (size * self.scale for size in self._output.get_size())
        frustum, sea = Frustum(pose, self.fov, width / height), self.extent.water
        self.cameras.aim(pose, frustum.half_width, frustum.half_height, self.frozen or pose)
        self.sky.follow(pose, frustum, max(sea + _CLOUD_BASE, self.extent.high + 900), seconds or 0)
        if self.frozen:
            self.ground.arc_node.freeze()
            return
        self._follow_group(pose)
        self.ground.follow(pose, frustum, 2 * frustum.half_width / width, seconds, settle)
        self._beacons.follow(pose, None if self.all_groups else self.group)
        if self.ground.has_shadows:
            self._shadows.follow(
                pose, self._light.light_direction, (self.ground.objects.changes, self.ground.woods.changes)
            )
        low, high, sea = self.extent.low, self.extent.high, self.extent.water
        repeat, reach = _PATTERN_REPEAT * self._detail_scale, self.ground.arc_node.reach
        water = self.water_at(pose.x, pose.y)
        if self._submerged != (pose.z < water and not self.miniature):
            self._submerged = not self._submerged
            self.set_view(self.view)
        self._uniforms.set(
            pattern=(pose.x % repeat, pose.y % repeat, pose.z % repeat, (seconds or 0) % _WAVE_REPEAT),
            sea=((water if self._submerged else sea) - pose.z, self._submerged),
            haze=(0.0 if self.miniature else 1 / self.haze_distance, pose.z - sea, 1 / reach if reach else 0.0),
            height_range=(low - pose.z, 1 / (high - low or 1)),
            pixel=(2 / width, 2 / height, 2 * frustum.half_width / width),
            table=np.subtract(self.table, (pose.x, pose.y) * 2).tolist(),
            ring_zero=self._ring_zero(pose),
        )

    def water_at(self, x: float, y: float) -> float:
        land = self.ground.land
        cell_info = land.cell_info_at(x, y)
        return cell_info.water if cell_info else self.extent.water

    def ground_at(self, x: float, y: float) -> float | None:
        """The height of the surface that is drawn under a camera there; None over the open sea."""
        land, spacing = self.ground.land, self._spacing
        exact = land.height_at(x, y)
        if exact is None or self.ground.full_detail:
            return exact

        def height_at(u: float, v: float) -> float:
            height = land.height_at(u * spacing, v * spacing)
            return exact if height is None else height

        return self.ground.arc_node.arc.height_underfoot(x / spacing, y / spacing, height_at)

    def _follow_group(self, pose: Pose) -> None:
        """Entering a region makes its group one's own. Over the open sea the last one stays."""
        land = self.ground.land
        cell_info = land.cell_info(cell := land.cell_at(pose.x, pose.y))
        below = cell_info.group if cell_info else None
        if self._shown is None:
            self.group = self.group if self._group_is_chosen else below or nearest_group(self.world, cell)
        elif below and below != self._group_below and not self.keeps_group and self._has_land(below):
            self.group = below
        self._group_below = below
        if self._shown != (self.group, self.all_groups):
            self._shown = self.group, self.all_groups
            self.ground.show_group(None if self.all_groups else self.group)

    def _has_land(self, group: int) -> bool:
        """An import may have merged a group into another since its cells were looked up."""
        try:
            self._extent_of(group)
        except FarshoreError:
            return False
        return True

    def _ring_zero(self, pose: Pose) -> tuple[float, ...]:
        assert self.ground.centre is not None
        (col, row), width = self.ground.centre, CELL * self._spacing
        half = 1e9 if self.ground.arc_node.arc.endless else width
        x, y = col * width - pose.x, row * width - pose.y
        return x - half, y - half, x + half, y + half
