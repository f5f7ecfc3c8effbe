"""The method of the overflight, as a table of contents. Each level is made in a module of its own name."""

from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.exterior import find_exterior
from farshore.baking.overflight.high import make_high_structures, store_high
from farshore.baking.overflight.medium import make_medium
from farshore.baking.overflight.results import CellImpostors
from farshore.baking.overflight.tile import make_tile


def bake_impostors(cell: BuiltCell) -> CellImpostors:
    """Photograph a built-up cell from outside, and make and store its three impostors from what showed."""
    exterior = find_exterior(cell)
    high_structures = make_high_structures(cell, exterior)
    return CellImpostors(
        high=store_high(cell, high_structures),
        medium=make_medium(cell, exterior),
        tile=make_tile(cell, exterior, high_structures),
    )
