"""Generating and baking a world of many regions, through the command line."""

import shutil
import tempfile
from pathlib import Path

import click
import numpy as np

import farshore
from benchmarks.processes import cost_of_farshore
from farshore.world.cells import CELL
from farshore.world.snapshot import Snapshot


def report(label, *words):
    """Run `farshore` with these words, print what it took, and return the seconds."""
    cost = cost_of_farshore(*words)
    click.echo(f"  {label}: {cost.text()} in its largest process")
    return cost.seconds


def flatten_one_region(folder, scratch):
    """Import level ground over a region in the middle of the world, and leave the bake for later."""
    with farshore.open_world(folder) as world:
        cell_rows = Snapshot.of(world).cell_rows
    col, row = sorted(cell_rows)[len(cell_rows) // 2]
    source = scratch / "level.r32"
    np.full((CELL, CELL), cell_rows[col, row].high, "<f4").tofile(source)
    report("import one region", "import", source, "-o", folder, "--cell", f"{col},{row}", "--replace", "--no-bake")


def measure_world(folder, regions, scratch, also_with_one_job):
    click.echo(f"{regions:,} regions")
    report("generate", "generate", "-o", folder, "--regions", regions, "--no-bake")
    if also_with_one_job:
        copy = shutil.copytree(folder, scratch / "copy")
        report("bake with one job", "bake", copy, "--jobs", 1)

    seconds = report("bake", "bake", folder)
    kilobytes = sum(path.stat().st_size for path in folder.glob("assets/derived/*/*")) / 1000
    click.echo(f"  {regions / seconds:.0f} regions a second, {kilobytes / regions:.0f} KB of derived assets each")

    report("bake with nothing changed", "bake", folder)
    flatten_one_region(folder, scratch)
    report("bake with one region changed", "bake", folder)


@click.command()
@click.argument("counts", nargs=-1, type=int, required=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Leave the worlds in this folder.")
@click.option("--one-job-up-to", default=1000, help="Also bake worlds of up to this many regions with --jobs 1.")
def main(counts, keep, one_job_up_to):
    """Measure a world of each of these numbers of regions."""
    for regions in counts:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            folder = (keep or scratch) / f"world{regions}"
            measure_world(folder, regions, scratch, also_with_one_job=regions <= one_job_up_to)


if __name__ == "__main__":
    main()
