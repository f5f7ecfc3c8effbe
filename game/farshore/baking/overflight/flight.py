"""The method of the overflight, as a table of contents. Each level is made in a module of its own name."""

from concurrent.futures import ThreadPoolExecutor

from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.exterior import find_exterior
from farshore.baking.overflight.height_field import heights_with_buildings
from farshore.baking.overflight.high import make_high_structures, store_high
from farshore.baking.overflight.medium import make_medium_structures, photograph_ground, store_medium
from farshore.baking.overflight.results import CellImpostors
from farshore.baking.overflight.tile import make_tile_structures, photograph_tile, store_tile


def bake_impostors(cell: BuiltCell) -> CellImpostors:
    """Photograph a built-up cell from outside, and make and store its three impostors from what showed."""
    exterior = find_exterior(cell)
    # Only this thread may take photographs, so a second one makes the structures that none is taken of.
    with ThreadPoolExecutor(1) as second_thread:
        medium_structures = second_thread.submit(make_medium_structures, cell, exterior)
        tile_structures = second_thread.submit(make_tile_structures, cell, exterior)
        ground_picture = photograph_ground(cell, exterior)
        heights = heights_with_buildings(cell, exterior)
        high_structures = make_high_structures(cell, exterior)
        overhead = photograph_tile(cell, high_structures)
        return CellImpostors(
            high=store_high(cell, high_structures),
            medium=store_medium(cell, medium_structures.result(), ground_picture),
            tile=store_tile(cell, tile_structures.result(), overhead, heights),
        )
