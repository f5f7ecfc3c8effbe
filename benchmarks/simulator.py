"""Times an import from a simulator's database beside one from the archives of the same regions.

python -m benchmarks.simulator [PRIMS ...]
"""

import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import click
import numpy as np

from benchmarks.processes import cost_of_farshore
from benchmarks.tables import print_header, print_row
from tests.support import mariadb
from tests.support.archives import SHAPES, linked, part, texture_entry, write_oar
from tests.support.simulators import ServerDatabase, write_regions_ini

_PRIMS_IN_A_REGION = 5000
_PRIMS_IN_AN_OBJECT = 5


def random_objects(random):
    """Return the XML of one region's objects."""

    def prim(at):
        entry = texture_entry(tint=(*random.integers(0, 256, 3).tolist(), 255))
        size = random.uniform(0.1, 6, 3).tolist()
        return part(at.tolist(), size, random.normal(size=4).tolist(), random.choice(list(SHAPES)), entry)

    roots = random.uniform((5, 5, 30), (250, 250, 50), (_PRIMS_IN_A_REGION // _PRIMS_IN_AN_OBJECT, 3))
    return [linked(prim(root), *map(prim, random.uniform(-4, 4, (_PRIMS_IN_AN_OBJECT - 1, 3)))) for root in roots]


def write_grid(folder, count, databases):
    """Write so many regions as archives, and into each database."""
    places = {f"Region {number}": (1000 + number, 1000) for number in range(count)}
    write_regions_ini(folder / "backups/Regions.ini", places)
    write_regions_ini(folder / "bin/Regions.ini", places)
    for number, name in enumerate(places):
        random = np.random.default_rng(number)
        heights = random.normal(30, 0.2, (256, 256)).round(3)
        objects = random_objects(random)
        write_oar(folder / f"backups/{name}.oar", name, heights, objects=objects)
        for database in databases:
            database.run("BEGIN")
            database.add_region(name, heights, objects)
            database.run("COMMIT")


def times_of(folder, *source):
    """Return the times of a first import and of a second, as text."""
    words = ["import", *source, "-o", tempfile.mkdtemp(dir=folder), "--no-bake", "--replace"]
    return ", ".join(f"{cost_of_farshore(*words).seconds:.1f} s" for _ in range(2))


@click.command()
@click.argument("sizes", metavar="[PRIMS]...", nargs=-1, type=click.IntRange(_PRIMS_IN_A_REGION))
def main(sizes):
    print_header("Prims", "Archives", "SQLite", "MariaDB")
    for prims in sizes or (10_000, 100_000):
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            server = stack.enter_context(mariadb.running_mariadb(folder))
            remote = ServerDatabase(stack.enter_context(closing(server.connect())))
            remote.run("CREATE DATABASE opensim")
            remote.run("USE opensim")
            local = ServerDatabase.in_file(folder / "bin/OpenSim.db")
            with closing(local.connection):
                write_grid(folder, prims // _PRIMS_IN_A_REGION, [local, remote])
            remote.run("CREATE INDEX prims_regionuuid ON prims (RegionUUID)")  # as in the server's own schema
            address = f"mysql://root@127.0.0.1:{server.port}/opensim"
            sources = [folder / "backups"], [folder / "bin"], [folder / "bin", "--database", address]
            print_row(f"{prims:,}", *(times_of(folder, *source) for source in sources))


if __name__ == "__main__":
    main()
