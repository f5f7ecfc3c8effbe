"""The rows of the impostor table, made from the results for each tile."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from farshore.baking.baked_tile import BakedTile, BuiltMedium, Pyramids
from farshore.baking.overflight.results import BakedImpostor
from farshore.world.bake_rows import BakedImpostorRow
from farshore.world.cells import SIDES, Tile
from farshore.world.records import ImpostorFace, Level, ViewerData


def impostor_rows(pyramids: Pyramids) -> list[BakedImpostorRow]:
    """Return a row for each level of each tile that was planned afresh."""

    @cache
    def is_filled(tile: Tile) -> bool:
        """Return whether every cell under a tile is there and has heights."""
        baked = pyramids.tiles.get(tile)
        return baked is not None and sum(baked.water_levels.values()) == tile.span**2 and not baked.lacks_heights

    rows: list[BakedImpostorRow] = []
    for tile, baked in pyramids.planned.items():
        coast = tuple(not (is_filled(tile) and is_filled(tile.beside(side))) for side in SIDES)
        rows += _rows_of_levels(_common_row(tile, baked, coast, is_top=tile in pyramids.tops), baked)
    return rows


def _common_row(tile: Tile, baked: BakedTile, coast: tuple[bool, ...], is_top: bool) -> BakedImpostorRow:
    """Return a row with what a tile's levels have in common. Each level then changes what is its own."""
    commonest_water = max(sorted(baked.water_levels), key=lambda level: baked.water_levels[level])
    return BakedImpostorRow(
        group=tile.group,
        level=Level.TILE,
        lod=tile.lod,
        col=tile.col,
        row=tile.row,
        cols=tile.span,
        rows=tile.span,
        low=baked.meshes.low,
        high=baked.meshes.high,
        water=commonest_water,
        top=is_top,
        mesh=baked.meshes.tile,
        faces=(ImpostorFace(baked.colour, baked.facades.emissive if baked.facades else None),),
        viewer_data=ViewerData(
            errors=(),
            coast=coast,
            relief=baked.relief,
            built_on=baked.is_built_on,
            facades=baked.facades.maps if baked.facades else None,
            steps=baked.steps,
            feet=baked.feet,
        ),
    )


def _rows_of_levels(common: BakedImpostorRow, baked: BakedTile) -> Iterator[BakedImpostorRow]:
    yield _tile_row(common, baked)
    if baked.meshes.medium is not None:
        viewer_data = replace(common.viewer_data, errors=baked.meshes.medium_errors)
        yield common._replace(level=Level.MEDIUM, mesh=baked.meshes.medium, viewer_data=viewer_data)
    if baked.medium:
        yield _built_medium_row(common, baked.medium)
    if baked.high:
        yield _high_row(common, baked.high)


def _tile_row(common: BakedImpostorRow, baked: BakedTile) -> BakedImpostorRow:
    # A tile is drawn with one water level. Counting the others as errors makes it split before they could show.
    water_error = max(abs(level - common.water) for level in baked.water_levels)
    viewer_data = replace(
        common.viewer_data,
        errors=tuple(max(error, water_error) for error in baked.meshes.errors),
        structures=baked.structures.structures() if baked.structures else None,
        on_medium_ground=baked.medium is not None,
        sloped=baked.meshes.sloped,
    )
    _, *structure_faces = _faces(common, baked.structures) if baked.structures else common.faces
    return common._replace(faces=(*common.faces, *structure_faces), viewer_data=viewer_data)


def _built_medium_row(common: BakedImpostorRow, medium: BuiltMedium) -> BakedImpostorRow:
    assert medium.ground.medium is not None
    viewer_data = replace(
        common.viewer_data,
        errors=medium.ground.medium_errors,
        facades=None,
        structures=medium.impostor.structures(),
    )
    return common._replace(
        level=Level.MEDIUM,
        low=medium.ground.low,
        high=medium.ground.high,
        mesh=medium.ground.medium,
        faces=_faces(common, medium.impostor),
        viewer_data=viewer_data,
    )


def _high_row(common: BakedImpostorRow, high: BakedImpostor) -> BakedImpostorRow:
    return common._replace(
        level=Level.HIGH,
        low=high.low,
        high=high.high,
        mesh=high.mesh,
        faces=_faces(common, high),
        viewer_data=replace(common.viewer_data, structures=high.structures()),
    )


def _faces(common: BakedImpostorRow, impostor: BakedImpostor) -> tuple[ImpostorFace, ...]:
    """Return a face for each of an impostor's textures. The first is its ground, which shines as the tile's does."""
    (tile_face,) = common.faces
    ground, *structures = impostor.textures
    structure_faces = [ImpostorFace(texture.asset, impostor.emissive) for texture in structures]
    return ImpostorFace(ground.asset, tile_face.emissive), *structure_faces
