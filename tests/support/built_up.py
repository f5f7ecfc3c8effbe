"""Things to build on a cell, and ways to read back their impostors."""

from pathlib import Path

import numpy as np

from farshore.world.models import in_metres, unpack_model
from farshore.world.schema import ImpostorTable
from farshore.world.world import World
from tests.support.archives import block
from tests.support.files import write_r32

RED = (255, 0, 0, 255)


GREEN = (0, 255, 0, 255)


BLUE = (0, 0, 255, 255)


FULLBRIGHT = 0x20  # as a face's flags


ROOM = [
    *(block((x, 60, 35), (1, 21, 10)) for x in (50, 70)),
    *(block((60, y, 35), (21, 1, 10)) for y in (50, 70)),
    block((60, 60, 40), (21, 21, 1)),
]


def impostor_rows(folder, *fields, **place):
    """Return these fields of each impostor whose columns have the values in `place`."""
    with World(Path(folder)) as world:
        conditions = [getattr(ImpostorTable, column) == value for column, value in place.items()]
        return world.rows(ImpostorTable.select(*fields).where(*conditions))


def high_of(folder, col=0):
    """Return the model of the `high` in a column, in metres from its cell's corner."""
    ((mesh, low, high),) = impostor_rows(
        folder, ImpostorTable.mesh, ImpostorTable.low, ImpostorTable.high, level="high", col=col
    )
    with World(Path(folder)) as world:
        return in_metres(unpack_model(world.derived.get(mesh)), low, high)


def import_plain(farshore, cells=6):
    """Make the world `w`, which is a row of level cells at 30 m."""
    farshore(
        "import", write_r32("p.r32", np.full((256, cells * 256), 30)), "--samples", f"{cells * 256}x256", "-o", "w"
    )
