"""The time from a server's databases to its map tiles, beside that of OpenSimulator's own renderer, Warp3D.

WORK holds a built server in `opensim/bin`, with its regions in its databases and Warp3D chosen. SCRIPT drives it, as
tests/support/opensim_server.py describes. Warp3D is timed on `generate map`, with the regions in memory and its code
warm. Farshore is timed from nothing: two new processes, and no world. The server runs idle meanwhile.
"""

import statistics
import tempfile
import time
from pathlib import Path

import click
from PIL import Image

from benchmarks.processes import cost_of_farshore
from benchmarks.tables import print_header, print_row
from farshore.formats.maptiles import SIDE, WATER, tile_place
from farshore.world.cells import Block
from tests.support.opensim_server import OpenSimServer


@click.command()
@click.argument("work", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("script", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--port", default=9000, help="The server's, on loopback.")
@click.option("--runs", default=3, help="The median of so many counts.")
@click.option("--picture", type=click.Path(path_type=Path), help="Save both maps side by side, with Farshore's first.")
def main(work, script, port, runs, picture):
    server = OpenSimServer(work, script, port)
    server.start()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            folders = [Path(scratch, str(run)) for run in range(runs)]
            timings = [
                (warp3d_seconds(server), *farshore_seconds(server, folder), sum(farshore_seconds(server, folder)))
                for folder in folders
            ]
            if picture:
                save_side_by_side([folders[0] / "tiles", server.tiles], picture)
    finally:
        server.stop()
    warp3d, importing, exporting, again = map(statistics.median, zip(*timings, strict=True))
    print_header("Warp3D", "`import --no-bake`", "`export --format maptiles`", "Ratio", "Both again, unchanged")
    ratio = warp3d / (importing + exporting)
    print_row(f"{warp3d:.1f} s", f"{importing:.1f} s", f"{exporting:.1f} s", f"**{ratio:.1f}x**", f"{again:.1f} s")


def warp3d_seconds(server):
    """Return how long the server takes to draw its finest tiles, less the time that any command takes to type."""
    start = time.perf_counter()
    server.console("change region root")
    typed = time.perf_counter()
    server.console("generate map")
    return time.perf_counter() - typed - (typed - start)


def farshore_seconds(server, folder):
    """Return how long it takes to import the server into a world in this folder, and to export all its zooms."""
    importing = cost_of_farshore("import", server.bin, "-o", folder / "world", "--no-bake", "--replace")
    exporting = cost_of_farshore("export", folder / "world", "-o", folder / "tiles", "--format", "maptiles")
    return importing.seconds, exporting.seconds


def save_side_by_side(folders, path):
    """Save the finest tiles of several folders as one picture."""
    places = [tile_place(file.name) for file in folders[0].glob("map-1-*")]
    block = Block.around([(place.col, place.row) for place in places])
    picture = Image.new("RGB", (len(folders) * block.cols * SIDE, block.rows * SIDE), WATER)
    for number, folder in enumerate(folders):
        for place in places:
            left = (number * block.cols + place.col - block.col) * SIDE
            top = (block.row + block.rows - 1 - place.row) * SIDE
            with Image.open(folder / place.name) as tile:
                picture.paste(tile, (left, top))
    picture.save(path)


if __name__ == "__main__":
    main()
