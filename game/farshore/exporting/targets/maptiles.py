"""The target `maptiles`: the tiles of a grid's map, under the names that its server gives them."""

from pathlib import Path

from farshore.common.errors import FarshoreError
from farshore.common.wording import counted
from farshore.exporting.assumed_places import ask_for_place
from farshore.exporting.choosing import find_region, refuse_empty
from farshore.exporting.folder import exporting_into
from farshore.exporting.manifest import in_the_way
from farshore.exporting.maps.tiles import places_showing, put_map_tiles
from farshore.exporting.targets.interface import ExportOptions
from farshore.world.export_queries import regions_in_group, regions_with_assumed_places
from farshore.world.world import World


def export(world: World, folder: Path, options: ExportOptions) -> list[str]:
    """Write the tiles of every group that have changed, or only those that show the chosen region."""
    refuse_empty(world)
    regions = regions_in_group(world, None)
    chosen = [find_region(world, options.region)] if options.region else regions
    assumed = {region.name for region in regions_with_assumed_places(world)}
    left_out = [region.name for region in chosen if region.name in assumed]
    if len(left_out) == len(chosen):
        raise FarshoreError(f"A map tile is named after its place. {ask_for_place(left_out)}")
    shown = [cell for region in regions if region.name not in assumed for cell in region.block.cells()]
    only = list(chosen[0].block.cells()) if options.region else None
    names = sorted(place.name for place in places_showing(only or shown))
    with exporting_into(folder) as export_folder:
        if options.replace:
            export_folder.overwritable.update(names)
        elif foreign := next(filter(export_folder.is_foreign, names), None):
            raise in_the_way(folder / foreign, "--replace overwrites such tiles, which a server may have drawn.")
        counts = put_map_tiles(world, export_folder, shown, only=only)
    lines = [f"The map in {folder} has {counted(counts.total, 'tile')}. Wrote {counts.written:,} of them."]
    if export_folder.removed_count:
        lines.append(f"Removed {counted(export_folder.removed_count, 'tile')} of regions that have gone.")
    if left_out:
        lines.append(f"The map leaves out {counted(len(left_out), 'region')}. {ask_for_place(left_out)}")
    return lines
