"""The stage of a bake that builds each group's pyramid, one size of tile after another."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from farshore.baking.baked_tile import BakedTile
from farshore.baking.pyramid_jobs import TileColour, TileFacades, TileMeshes, TileRelief, TileStructures
from farshore.baking.runner import Runner
from farshore.baking.steps import Steps
from farshore.world.cells import Tile
from farshore.world.steps import Border


class Pyramids(NamedTuple):
    """The tiles of every size, for all the groups of a world."""

    tiles: dict[Tile, BakedTile]
    tops: set[Tile]  # the one tile that covers each group


class _ParentJobs(NamedTuple):
    colour: TileColour
    relief: TileRelief
    meshes: TileMeshes
    facades: TileFacades | None
    structures: TileStructures | None


def bake_pyramids(
    runner: Runner, cells: Mapping[Tile, BakedTile], groups: set[int], spacing: float, steps: Steps
) -> Pyramids:
    """Merge the tiles of single cells into ever larger ones, until one tile covers each of `groups`."""
    tiles = dict(cells)
    tops: set[Tile] = set()
    layer = [tile for tile in tiles if tile.group in groups]
    while True:
        tiles_in_group = Counter(tile.group for tile in layer)
        tops.update(tile for tile in layer if tiles_in_group[tile.group] == 1)
        layer = sorted({tile.parent() for tile in layer if tiles_in_group[tile.group] > 1})
        if not layer:
            return Pyramids(tiles, tops)
        tiles.update(_bake_layer(runner, layer, tiles, spacing, steps))


def _bake_layer(
    runner: Runner, parents: Sequence[Tile], tiles: Mapping[Tile, BakedTile], spacing: float, steps: Steps
) -> dict[Tile, BakedTile]:
    """Bake `parents`, which all have one size, from their children in `tiles`."""
    span = parents[0].span
    steps_inside = steps.inside_tiles(parents[0].lod)
    quarters = {parent: [tiles.get(child) for child in parent.children()] for parent in parents}
    job_sets = (_parent_jobs(quarters[parent], span, spacing, steps_inside.get(parent, ())) for parent in parents)
    results = runner.run_sets(job_sets, f"Baking tiles of {span * span} cells")
    baked = {}
    for parent, (colour, relief, meshes, facades, structures) in zip(parents, results, strict=True):
        children = [child for child in quarters[parent] if child]
        baked[parent] = BakedTile(
            colour=colour.asset,
            relief=relief.asset,
            meshes=meshes,
            grid=meshes.grid,
            water_levels=sum((child.water_levels for child in children), Counter[float]()),
            lacks_heights=any(child.lacks_heights for child in children),
            facades=facades,
            structures=structures,
            has_steps_inside=parent in steps_inside,
        )
    return baked


def _parent_jobs(
    quarters: Sequence[BakedTile | None], span: int, spacing: float, steps_inside: tuple[Border, ...]
) -> _ParentJobs:
    facade_maps = tuple(child.facades.maps if child and child.facades else None for child in quarters)
    structures = tuple(child.structures.structures() if child and child.structures else None for child in quarters)
    return _ParentJobs(
        colour=TileColour(tuple(child.colour if child else None for child in quarters)),
        relief=TileRelief(tuple(child.relief if child else None for child in quarters)),
        meshes=TileMeshes(
            quarters=tuple(child.grid if child else None for child in quarters),
            inherited_error=max(child.meshes.grid_error for child in quarters if child),
            texel=span * spacing,
            span=span,
            steps=steps_inside,
        ),
        facades=TileFacades(facade_maps) if any(facade_maps) else None,
        structures=TileStructures(structures, span) if any(structures) else None,
    )
