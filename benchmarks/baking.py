"""Generating and baking a world of many regions, through the command line."""

import shutil
import sys
import tempfile
from pathlib import Path

import click
import numpy as np

from benchmarks.importing import run
from farshore.world.snapshot import Snapshot
from farshore.world.world import World


def farshore(label, *words):
    seconds, megabytes = run(sys.executable, "-m", "farshore", *map(str, words))
    click.echo(f"  {label}: {seconds:.1f} s, {megabytes:.0f} MB in its largest process")
    return seconds


@click.command()
@click.argument("counts", nargs=-1, type=int, required=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Leave the worlds in this folder.")
@click.option("--one-job-up-to", default=1000, help="Also bake worlds of up to this many regions with --jobs 1.")
def main(counts, keep, one_job_up_to):
    for count in counts:
        with tempfile.TemporaryDirectory() as scratch:
            folder = (keep or Path(scratch)) / f"world{count}"
            click.echo(f"{count:,} regions")
            farshore("generate", "generate", "-o", folder, "--regions", count, "--no-bake")
            if count <= one_job_up_to:
                farshore("bake with one job", "bake", shutil.copytree(folder, Path(scratch, "copy")), "--jobs", 1)
            seconds = farshore("bake", "bake", folder)
            size = sum(path.stat().st_size for path in folder.glob("assets/derived/*/*"))
            click.echo(f"  {count / seconds:.0f} regions a second, {size / count / 1000:.0f} KB of derived assets each")
            farshore("bake with nothing changed", "bake", folder)
            with World(folder) as world:
                (col, row), cell_row = sorted(Snapshot.of(world).cell_rows.items())[count // 2]
            np.full((256, 256), cell_row.high, "<f4").tofile(change := Path(scratch, "level.r32"))
            farshore(
                "import one region", "import", change, "-o", folder, "--cell", f"{col},{row}", "--replace", "--no-bake"
            )
            farshore("bake with one region changed", "bake", folder)


if __name__ == "__main__":
    main()
