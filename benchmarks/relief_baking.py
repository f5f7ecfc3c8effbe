"""Bake only a world's relief, in a process of its own, so that benchmarks.relief can time its start too."""

import sys
from pathlib import Path

from farshore.baking.cells import CellJobs
from farshore.baking.runner import Runner, WorkerOptions
from farshore.world.world import World


def main(folder, listing):
    """Write a line for each cell to the file `listing`: its column, its row and its relief's asset."""
    with World(folder) as world, Runner(world, WorkerOptions()) as runner:
        cells = CellJobs(world)
        reliefs = runner.run((cells.of(cell, set()).relief for cell in cells.order), "Relief")
    lines = [f"{col} {row} {relief.asset}\n" for (col, row), relief in zip(cells.order, reliefs, strict=True)]
    listing.write_text("".join(lines))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
