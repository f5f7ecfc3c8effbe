"""A group's pyramid as a tree of 3D Tiles, in which each level replaces the one above it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from farshore.exporting.site.contents import Content
from farshore.exporting.site.ground import FLOOR_DEPTH, GroundSource
from farshore.world.cells import CELL, Block, Cell, Tile
from farshore.world.export_queries import ImpostorsByPlace, StoredImpostor, with_bare_ground
from farshore.world.heights import quad_of
from farshore.world.records import DEFERRED, Level
from farshore.world.store import AssetId

# A viewer looks at nothing but the geometric error, so that must also bring finer textures. At the 16 pixels that
# most allow, a texel then spans at most four.
_TEXELS_OF_ERROR = 4
_MESH_TOLERANCE = 1.4  # texels; finer meshes would add more to the download than to the picture
_FINEST_MESH_TOLERANCE = 0.7
# Metres by which each level's structures may be out of place. They give the viewer's own distances at 8 pixels.
_STRUCTURE_ERRORS = {Level.TILE: 5.4, Level.MEDIUM: 2.4, Level.HIGH: 0.0}
_MIN_ERROR_STEP = 1.05  # Viewers pass over a tile whose error is no larger than that of its children.
_UNDERLAY_DEPTH = 1.5  # metres by which the ground is sunk under a supplied model's own

_Levels = Mapping[Level, StoredImpostor]


class Node(NamedTuple):
    """A tile of a tileset."""

    block: Block  # the cells of its box
    low: float  # metres
    high: float
    error: float  # metres by which it may differ from the world
    content: Content | None
    children: Sequence["Node"]
    lod: int = 0


class _Subtree(NamedTuple):
    """What stands for one tile of a pyramid: its own node, or those under it if it is passed over."""

    nodes: list[Node]
    land: Block | None  # around the cells that it shows
    is_whole: bool  # whether none of its cells is left out


class GroupTree:
    """Makes the tree of one group."""

    def __init__(
        self,
        impostors: Mapping[Tile, _Levels],
        heights: Mapping[Cell, AssetId | None],
        left_out: Collection[Cell],
        lowest_water: float,
        spacing: float,
    ) -> None:
        """`impostors` are those of all groups, and `heights` the source assets of all cells."""
        self._impostors = impostors
        self._heights = heights
        self._left_out = left_out
        self._floor = lowest_water - FLOOR_DEPTH
        self._spacing = spacing

    def root(self, top: Tile) -> Node:
        """Return a node with no content above the pyramid that has this top. Some of its cells must be shown."""
        nodes, land, _ = self._subtree(top)
        assert land
        width = max(land.cols, land.rows) * CELL * self._spacing
        return node_above(nodes, error=width)

    def _subtree(self, tile: Tile) -> _Subtree:
        levels = self._impostors[tile]
        if tile.lod == 0:
            if tile.corner in self._left_out:
                return _Subtree([], land=None, is_whole=False)
            return _Subtree([self._cell_node(tile, levels)], Block(tile.col, tile.row, 1, 1), is_whole=True)

        quarters = [self._subtree(child) for child in tile.children() if child in self._impostors]
        nodes = [node for quarter in quarters for node in quarter.nodes]
        lands = [quarter.land for quarter in quarters if quarter.land]
        land = Block.union(lands) if lands else None
        is_whole = all(quarter.is_whole for quarter in quarters)
        # A tile that holds a cell which is left out has a picture of it. One that is mostly empty is only a blur.
        if land and is_whole and max(land.cols, land.rows) > tile.span // 2:
            own = levels[Level.TILE]
            nodes = [self._node(tile, self._ground(tile, own, _MESH_TOLERANCE), own, nodes, self._texel_error(tile))]
        return _Subtree(nodes, land, is_whole)

    def _cell_node(self, tile: Tile, levels: _Levels) -> Node:
        """Return a bare cell's one node, or the first of a built-up cell's three."""
        bare = with_bare_ground(levels)
        finest_ground = self._ground(tile, bare, _FINEST_MESH_TOLERANCE)
        if not any(impostor.viewer_data.structures for impostor in levels.values()):
            return self._node(tile, finest_ground, bare, children=[], least_error=0.0)
        nodes: list[Node] = []
        for level in (Level.HIGH, Level.MEDIUM, Level.TILE):
            if level in levels:
                ground = self._ground(tile, bare, _MESH_TOLERANCE) if level is Level.TILE else finest_ground
                nodes = [self._node(tile, ground, levels[level], nodes, _STRUCTURE_ERRORS[level])]
        return nodes[0]

    def _node(
        self, tile: Tile, ground: GroundSource, built: StoredImpostor, children: list[Node], least_error: float
    ) -> Node:
        structures = built.viewer_data.structures
        if structures and structures.owns_ground:
            ground = replace(ground, sunk_by=_UNDERLAY_DEPTH)
        # No triangle lies wholly under the water, but one may reach far down from the shore.
        lows = [self._floor, ground.low - ground.sunk_by, *(child.low for child in children)]
        highs = [ground.water, ground.high, *(child.high for child in children)]
        if structures:
            lows.append(structures.low)
            highs.append(structures.high)
        error = max(ground.error, least_error, *(child.error * _MIN_ERROR_STEP for child in children))
        block = Block(tile.col, tile.row, tile.span, tile.span)
        content = Content(ground, built if structures else None)
        return Node(block, min(lows), max(highs), error, content, children, tile.lod)

    def _texel_error(self, tile: Tile) -> float:
        return _TEXELS_OF_ERROR * tile.span * self._spacing

    def _ground(self, tile: Tile, impostor: StoredImpostor, tolerance: float) -> GroundSource:
        """Return the coarsest grade of an impostor's ground that is within so many texels, or as true as its finest."""
        data = impostor.viewer_data
        allowed = max(tolerance * tile.span * self._spacing, data.errors[0])
        grade = max(number for number, error in enumerate(data.errors) if error <= allowed)
        is_deferred = impostor.mesh == DEFERRED
        return GroundSource(
            col=tile.col,
            row=tile.row,
            span=tile.span,
            spacing=self._spacing,
            mesh=impostor.mesh,
            grade=grade,
            error=data.errors[grade],
            low=impostor.low,
            high=impostor.high,
            water=impostor.water,
            floor=self._floor,
            pictures=impostor.faces[0],
            relief=data.relief,
            walls=tuple(map(max, data.coast, data.steps)),
            heights=tuple(map(self._heights.get, quad_of(tile.corner))) if is_deferred else (),
        )


def node_above(nodes: Sequence[Node], error: float) -> Node:
    """Return a node with no content that holds these. Viewers show them from wherever they would see this error."""
    return Node(
        block=Block.union(node.block for node in nodes),
        low=min(node.low for node in nodes),
        high=max(node.high for node in nodes),
        error=max(error, *(node.error * _MIN_ERROR_STEP for node in nodes)),
        content=None,
        children=nodes,
    )


def pyramids_of(impostors: ImpostorsByPlace) -> tuple[dict[Tile, _Levels], dict[int, Tile]]:
    """Return the impostors of each tile, and each group's top tile. A varregion is shown cell by cell."""
    by_tile: dict[Tile, _Levels] = {}
    by_group = defaultdict(list)
    for (lod, group, block), levels in impostors.items():
        if lod or block.cols * block.rows == 1:
            tile = Tile(group, lod, block.col, block.row)
            by_tile[tile] = levels
            by_group[group].append(tile)
    return by_tile, {group: max(tiles) for group, tiles in by_group.items()}
