"""What dense mesh regions cost to import, bake, keep and view, through the command line."""

import json
import shutil
import sys
import tempfile
from itertools import product
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.processes import WINDOW_SIZE, cost_of
from benchmarks.tables import print_header, print_row
from farshore.world.cells import CELL
from tests.support.dense_regions import write_dense_region

PARTS = ("region", "archives", "viewer")
NEXT_WEEK = 1_600_604_800  # Unix seconds; the date of a second backup
GRID_CORNER = 1000  # the column and the row of a grid's south-west cell
EYE_HEIGHT = 45  # metres; this is above the roofs, so that nothing near hides the rest
HEADINGS = (45, 135, 225, 315)
PITCH = -8


class Program(NamedTuple):
    """A version of Farshore, and the folder for its worlds."""

    title: str
    command: tuple
    folder: Path

    def run(self, *words):
        """Run it with these words, and return the `Cost`."""
        return cost_of(*self.command, *words)


def seconds_text(*costs):
    """Return the time that some commands took together."""
    cpu_seconds = sum(cost.cpu_seconds for cost in costs)
    return f"{cpu_seconds:.1f} CPU s, {sum(cost.seconds for cost in costs):.1f} s"


def print_results(programs, measure):
    """Print a row for each of the results that `measure` returns for a program, with a column for each program."""
    columns = [measure(program) for program in programs]
    for label in columns[0]:
        print_row(label, *(column[label] for column in columns))


def measure_region(programs, scratch, seed, size):
    """Import and bake one village, and then a later backup of it in which nothing has changed."""
    first = write_dense_region("village", scratch / "first" / "village.oar", seed, size)
    second = write_dense_region("village", scratch / "second" / "village.oar", seed, size, saved=NEXT_WEEK)

    def measure(program):
        world = program.folder / "region"
        shutil.rmtree(world, ignore_errors=True)
        imported = program.run("import", first, "-o", world, "--no-bake")
        baked = program.run("bake", world, "--all")  # A lone region gets no impostors otherwise.
        disk = sum(path.stat().st_size for path in world.rglob("*") if path.is_file())
        imported_again = program.run("import", second, "-o", world, "--replace", "--no-bake")
        baked_again = program.run("bake", world, "--all")
        return {
            "import of a village": seconds_text(imported),
            "its bake": seconds_text(baked),
            "both": seconds_text(imported, baked),
            "its world on disk": f"{disk / 1e6:.0f} MB",
            "the largest process of either": f"{max(imported.megabytes, baked.megabytes):.0f} MB",
            "import and bake of its next backup": seconds_text(imported_again, baked_again),
        }

    print_results(programs, measure)


def write_grid(folder, kinds, seed, size):
    """Write a layout, and a distinct archive for each cell. `kinds` has each one's kind, by its column and row."""
    lines = []
    for number, ((col, row), kind) in enumerate(kinds.items(), seed):
        name = f"{kind.title()} {number}"
        write_dense_region(kind, folder / f"{name}.oar", number, size)
        lines.append(f"{name},{GRID_CORNER + col},{GRID_CORNER + row}")
    (folder / "regions.csv").write_text("\n".join(lines))
    return folder


def measure_archives(programs, scratch, seed, size, count):
    """Import a folder of villages. CPU seconds over seconds is the number of cores that were used."""
    backups = write_grid(scratch / "archives", {(col, 0): "village" for col in range(count)}, seed, size)

    def measure(program):
        world = program.folder / "archives"
        cost = program.run("import", backups, "-o", world, "--no-bake")
        shutil.rmtree(world)
        return {f"import of {count} villages": f"{seconds_text(cost)}, {cost.megabytes:.0f} MB"}

    print_results(programs, measure)
    shutil.rmtree(backups)


def import_square(programs, scratch, seed, size, side, villages):
    """Give each program that lacks it the world `square`: villages in the middle, and woods round them."""
    lacking = [program for program in programs if not (program.folder / "square").exists()]
    if not lacking:
        return
    middle = (side - 1) / 2
    cells = sorted(product(range(side), repeat=2), key=lambda cell: (cell[0] - middle) ** 2 + (cell[1] - middle) ** 2)
    kinds = {cell: "village" if rank < villages else "woods" for rank, cell in enumerate(cells)}
    backups = write_grid(scratch / "square", kinds, seed, size)
    for program in lacking:
        program.run("import", backups, "-o", program.folder / "square", "--no-bake")
    shutil.rmtree(backups)


def measure_viewer(programs, scratch, side):
    """Take pictures all round from the middle of the world `square`, and report the most that any of them took."""
    middle = (GRID_CORNER + side / 2) * CELL
    width, height = WINDOW_SIZE
    options = ["-o", scratch / "shot.png", "--json", "--size", f"{width}x{height}"]
    options += ["--at", f"{middle},{middle},{EYE_HEIGHT}"]

    def measure(program):
        world = program.folder / "square"
        program.run("bake", world, "--all")
        results = {}
        for quality in ("low", "high"):
            looks = [("--quality", quality, "--look", f"{heading},{PITCH}") for heading in HEADINGS]
            costs = [program.run("shot", world, *options, *look) for look in looks]
            frames = [json.loads(cost.output) for cost in costs]
            results[f"the viewer amid {side**2} regions, at `{quality}`"] = (
                f"{max(cost.megabytes for cost in costs):,.0f} MB, "
                f"{max(frame['triangles'] for frame in frames):,} triangles, "
                f"{max(frame['draw_calls'] for frame in frames)} draw calls"
            )
        return results

    print_results(programs, measure)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--against", type=click.Path(exists=True), help="Another `farshore` program to measure beside this one.")
@click.option("--seed", default=0)
@click.option("--size", default=1.0, help="The share of a whole dense region that each one holds.")
@click.option("--archives", default=8, help="How many are imported together.")
@click.option("--side", default=8, help="Regions along the square in which the viewer stands.")
@click.option("--villages", default=64, help="How many of those are villages. The rest are woods, which bake sooner.")
@click.option("--keep", type=click.Path(path_type=Path), help="Leave the worlds here, and reuse a square that is here.")
def main(parts, against, seed, size, archives, side, villages, keep):
    """Measure the given parts, or all of them. A whole village takes 230 MB as an archive, and as much in a world."""
    parts = parts or PARTS
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        worlds = keep or scratch
        programs = [Program("this checkout", (sys.executable, "-m", "farshore"), worlds / "this")]
        if against:
            # With our PYTHONPATH, the other program would run this checkout's code.
            programs.append(Program(against, ("env", "-u", "PYTHONPATH", against), worlds / "other"))
        print_header("Measure", *(program.title for program in programs))
        if "region" in parts:
            measure_region(programs, scratch, seed, size)
        if "archives" in parts:
            measure_archives(programs, scratch, seed, size, archives)
        if "viewer" in parts:
            import_square(programs, scratch, seed, size, side, villages)
            measure_viewer(programs, scratch, side)


if __name__ == "__main__":
    main()
