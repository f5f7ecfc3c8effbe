"""All the ground: the arc, the region nodes and the pyramid, kept in step with the choice of levels."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from panda3d.core import NodePath, PreparedGraphicsObjects

from farshore.common.errors import FarshoreError
from farshore.geometry.frustum import Boxes, Frustum
from farshore.geometry.pose import Pose
from farshore.lod.levels import Choice, Drawn, Eye, arc_block, choose_levels, object_levels, ring_centre, ring_of
from farshore.lod.occlusion import Skyline
from farshore.scene.arc_node import ArcNode
from farshore.scene.fades import SECONDS, Fades
from farshore.scene.loading import LoadedTile, Pages, load_pages, load_tile
from farshore.scene.memory import TileMemory
from farshore.scene.objects import ObjectStreamer
from farshore.scene.settings import Quality, Settings, View
from farshore.scene.shading import surface_shader
from farshore.scene.streaming import Streamer, Task
from farshore.scene.tile_groups import TileGroups
from farshore.scene.tile_node import TileNode
from farshore.scene.woods import Woods
from farshore.terrain.arc import Arc
from farshore.terrain.tin import TOLERANCES
from farshore.world import catalog
from farshore.world.catalog import TileInfo
from farshore.world.cells import CELL, Block, Cell, Tile
from farshore.world.heights import ViewerLand
from farshore.world.records import Level
from farshore.world.world import World

MOST_CELLS_IN_FULL = 400
_FRAMES_A_CHOICE = 4  # of installing, between two choices
_EARLY_HYSTERESIS = 6  # samples; it leaves the steps of a choice their frames before the rings must move
_NAKED_EYE = math.tan(math.radians(70) / 2)  # any narrower view is a zoom
_FARTHEST_ORIGIN = 12  # cells from the camera, within which float32 keeps a quarter of a millimetre
_TURNS_A_SECOND, _MOST_TURNS = 55, 4  # of streaming; in one frame
_LEAD = 2.0  # seconds of flight that are loaded ahead


class Ground:
    def __init__(
        self,
        parent: NodePath[Any],
        world: World,
        quality: Quality,
        settings: Settings,
        prepared: PreparedGraphicsObjects,
    ) -> None:
        self.streamer = Streamer()
        self.land = ViewerLand(world, lambda fault: self.streamer.report([fault]))
        self.centre: Cell | None = None
        self.node = parent.attach_new_node("ground")
        self._quality, self.full_detail, self._prepared = quality, settings.full_detail, prepared
        self._spacing, self._wrap = world.properties.spacing, world.properties.wrap
        arc = Arc.within(quality.triangles, endless=self._wrap is not None)
        self.arc_node = ArcNode(self.node, arc, self._spacing, quality.anisotropy)
        self.woods, self.has_shadows = Woods(self.arc_node.node, quality), False
        self.tiles = TileGroups(self.node)
        self._fades = Fades()
        self._view, self._submerged = View.PLAIN, False
        self._tops_of, self._tops = partial(_top_tiles, world, settings), list[TileInfo]()
        self.memory = TileMemory(math.inf if self.full_detail else quality.tile_megabytes * 2**20)
        self._stale, self._frames_since_choice, self._eye_time = True, _FRAMES_A_CHOICE, 0.0
        self._nodes = self.memory.nodes
        self._eye: Eye | None = None
        self._origin, self._frame_time = (0, 0), 0.0
        self._choice = Choice()
        self._choosing: Iterator[None] | None = None
        self.skips_hidden = quality.skips_hidden
        self._boxes: Boxes | None = None
        self._hidden: set[TileNode] = set()
        self._load_tile, self._load_pages = (
            partial(load_tile, world, self.land),
            partial(load_pages, world, self.land, arc),
        )
        self._paged: Block | None = None
        self._pages_lane, self._tiles_lane = self.streamer.lane(1), self.streamer.lane()
        self.objects = ObjectStreamer(world, quality, self.full_detail, self.streamer, prepared)

    def set_view(self, view: View, submerged: bool) -> None:
        self._view, self._submerged = view, submerged
        pages = self.arc_node.pages
        features = dict.fromkeys(pages.extra_maps if pages else (), True)
        features |= {"water": pages is None or pages.wet, "submerged": submerged, "shadows": self.has_shadows}
        self.arc_node.node.set_shader(surface_shader("arc", view, detail=True, **features))
        self.woods.set_view(view, submerged)
        self.tiles.set_view(view, submerged, self.has_shadows)
        self.objects.set_view(view, submerged)

    def show_group(self, group: int | None) -> None:
        """None: all of them."""
        self._tops, self._stale = self._tops_of(group), True

    def follow(self, pose: Pose, frustum: Frustum, pixel_angle: float, seconds: float | None, settle: bool) -> None:
        """settle: choose for exactly this pose, and wait until everything is loaded. With no clock, nothing fades."""
        self._fades.now = None if settle else seconds
        look = partial(self._look_from, pose, frustum, pixel_angle, seconds)
        look(exactly=settle)
        passed, self._frame_time = (seconds or 0) - self._frame_time, seconds or 0
        for _ in range(min(max(int(passed * _TURNS_A_SECOND), 1), _MOST_TURNS)):  # or slow frames would load slowly
            self._stream(pose, blocking=settle)
        while settle and self.busy:
            look(exactly=False)  # the budget may have changed the detail
            self._stream(pose, blocking=True)
        if self._fades.advance():
            self._give_arc_its_cells()
        width = CELL * self._spacing
        self.tiles.node.set_pos(self._origin[0] * width - pose.x, self._origin[1] * width - pose.y, -pose.z)
        self.arc_node.place(pose)
        self._hide_behind(self.arc_node.cull(frustum, self.skips_hidden), pose)
        self.woods.follow(pose, self.arc_node.pages, settle)
        if self.has_shadows != (self.objects.in_view or self.woods.in_view):
            self.has_shadows = not self.has_shadows
            self.set_view(self._view, self._submerged)

    def _stream(self, pose: Pose, blocking: bool) -> None:
        """Choosing is the dearest thing here, so its steps get frames of their own, in which nothing is installed."""
        assert self._eye is not None
        overdue = ring_centre(pose.x / self._spacing, pose.y / self._spacing, self.centre) != self.centre
        due = self._eye.centre != self.centre or self._frames_since_choice >= _FRAMES_A_CHOICE
        if overdue or (blocking and (self._stale or self._choosing)):
            self._choose_now()
        elif self._choosing or (self._stale and due):
            self._choosing = self._choosing or self._choose()
            if next(self._choosing, True):
                self._choosing = None
            return
        self._frames_since_choice += 1
        self.objects.follow(pose, blocking)
        self._stale |= self.streamer.step(blocking)

    def _look_from(
        self, pose: Pose, frustum: Frustum, pixel_angle: float, seconds: float | None, exactly: bool
    ) -> None:
        centre = ring_centre(pose.x / self._spacing, pose.y / self._spacing, self.centre, _EARLY_HYSTERESIS)
        old = self._eye
        angle, zoom = pixel_angle * self.memory.coarseness, max(_NAKED_EYE / frustum.half_width, 1.0)
        angles = self._quality.height_error * angle, self._quality.texel * angle
        facing = math.sin(math.radians(pose.heading)), math.cos(math.radians(pose.heading))
        eye = Eye(pose.x, pose.y, pose.z, centre, self._spacing, *angles, zoom, frustum.half_span, facing)
        if old and old.centre != centre:
            self._choosing = None
        if exactly or old is None or eye.has_left(old):
            passed = (seconds or 0) - self._eye_time
            rate = _LEAD / passed if passed > 0 and not exactly else 0.0
            lead = ((eye.x - old.x) * rate, (eye.y - old.y) * rate) if old else (0.0, 0.0)
            self._eye, self._eye_time, self._stale = eye._replace(lead=lead), seconds or 0, True

    @property
    def busy(self) -> bool:
        return self._stale or self._choosing is not None or self.streamer.busy

    def level_counts(self) -> dict[str, int]:
        counts = Counter(drawn.level for drawn in self._choice.drawn.values())
        if self._wrap:
            counts[Level.FULL] = self._wrap.cols * self._wrap.rows
        return {level.value: counts[level] for level in Level}

    def _hide_behind(self, skyline: Skyline | None, pose: Pose) -> None:
        tiles, hidden = list(self._choice.drawn), set()
        if skyline and tiles:
            if self._boxes is None:
                boxes = np.array([self._nodes[tile].box for tile in tiles])
                self._boxes = Boxes(boxes[:, :3], boxes[:, 3:])
            behind = skyline.hides(self._boxes.seen_from((pose.x, pose.y, pose.z)))
            hidden = {node for index in np.flatnonzero(behind) if (node := self._nodes[tiles[index]]).bare}
        for node in hidden ^ self._hidden:
            node.node.node().overall_hidden = node in hidden
        self._hidden = hidden

    def _choose_now(self) -> None:
        self._choosing = None
        for _ in self._choose():
            pass

    def _choose(self) -> Iterator[None]:
        """Nothing that is drawn changes before the last step."""
        eye, pages = self._eye, self.arc_node.pages
        assert eye is not None
        self._stale, self._frames_since_choice = False, 0
        if self._wrap:
            self.centre = eye.centre
            self._want_pages(self._wrap)
            return
        paged = pages.waters if pages else ()
        choice = choose_levels(self._tops, self.memory.children, paged, eye, self.objects.ready, self.memory.damaged)
        yield
        self._tiles_lane.want(Task(p.tile, partial(self._load_tile, p), self._install_tile) for p in choice.missing)
        for tile, (level, grade) in choice.drawn.items() - self._choice.drawn.items():
            if grade is not None:
                self._nodes[tile].geom(level, grade)
        yield
        before, self._choice, self._boxes, self.centre = self._choice, choice, None, eye.centre
        self._show(before.drawn, eye)
        if not self.full_detail:
            self._want_pages(arc_block(eye.centre))
        cells = [
            self._nodes[tile]
            for tile in self._choice.drawn
            if self._nodes[tile].tile_info.built_on or self._nodes[tile].tile_info.structures
        ]
        wanted = [
            (c, level) for c in cells for level in object_levels(c.tile_info, ring_of(c.tile_info.tile, eye.centre))
        ]
        self.objects.want(sorted(wanted, key=lambda showing: eye.distance_to(showing[0].tile_info)))
        for dropped in self.memory.keep(choice.needed, choice.missing):
            self.objects.forget(dropped)

    def _show(self, before: dict[Tile, Drawn], eye: Eye) -> None:
        drawn, moved = self._choice.drawn, math.dist(eye.centre, self._origin) > _FARTHEST_ORIGIN
        self._origin = eye.centre if moved else self._origin
        for tile in before.keys() - drawn.keys():
            self._fades.leave(self._nodes[tile])
            self._nodes[tile].node.detach_node()
        for tile, how in drawn.items():
            node, old = self._nodes[tile], before.get(tile)
            # A change of grade moves bare ground by less than the height error, and the arc's levels look the same.
            pops = old and old != how and (node.tile_info.facades or (old.grade is None) != (how.grade is None))
            if pops and not eye.has_behind(tile):
                self._fades.leave(node)
                self._fades.come(node)
            node.draw(how)
            if old != how:
                self.tiles.take(node)
            if not old:
                self._fades.come(node)
            if moved or not old:
                node.place(self._origin)
        if moved:
            self._fades.place(eye.centre)
        self._give_arc_its_cells()

    def _give_arc_its_cells(self) -> None:
        cells = {tile[2:] for tile, how in self._choice.drawn.items() if how.grade is None}
        self.arc_node.own(cells.union(self._fades.arc_cells))

    def _want_pages(self, block: Block) -> None:
        task = Task(block, partial(self._load_pages, block), partial(self._install_pages, block))
        self._pages_lane.want([task] if block != self._paged else [])

    def _install_tile(self, loaded: LoadedTile) -> None:
        node = TileNode(loaded, self._spacing, self._quality.anisotropy, self._prepared)
        self.memory.add(node, loaded.children, damaged=bool(loaded.faults))
        self.streamer.report(loaded.faults)

    def _fading_off_the_arc(self) -> Iterator[None]:
        """New pages lack the cells that the arc has left, so those must have faded."""
        start = self._fades.now
        while self._fades.arc_cells and start is not None and (self._fades.now or math.inf) < start + SECONDS:
            yield
        if self._fades.arc_cells:
            self._fades.advance(finish=True)

    def _install_pages(self, block: Block, pages: Pages | None) -> Iterator[None]:
        if pages:
            self.streamer.report(pages.faults)
            yield from self.arc_node.install(pages, self._prepared, self._fading_off_the_arc())
        self._paged = block
        if self.centre and not self._wrap and block != arc_block(self.centre):
            self._choose_now()  # the camera has moved on, and tiles must take over at once what these pages lack
        self.set_view(self._view, self._submerged)


def _top_tiles(world: World, settings: Settings, group: int | None) -> list[TileInfo]:
    if world.properties.wrap:
        return []
    if not settings.full_detail:
        return catalog.top_tiles(world, group, tuple(tolerance * world.properties.spacing for tolerance in TOLERANCES))
    cells = catalog.every_cell(world, group, settings.focus)
    if len(cells) > MOST_CELLS_IN_FULL:
        raise FarshoreError(
            f"{world.folder}: --detail full draws at most {MOST_CELLS_IN_FULL} cells, and this world has "
            f"{len(cells):,}. Use --detail impostors."
        )
    return cells
