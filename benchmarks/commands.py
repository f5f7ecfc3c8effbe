"""Every other command, on generated worlds of these many regions."""

import sys
import tempfile
from pathlib import Path

import click

from benchmarks.importing import run
from farshore.world.summary import groups_of
from farshore.world.world import World


def commands(world, region, out):
    yield "--help", ["--help"]
    yield "info", ["info", world]
    yield "shot", ["shot", world, "-o", out / "shot.png"]
    yield "map", ["map", world, "-o", out / "map.png", "--names"]
    yield "check", ["check", world]
    yield "region rename", ["region", "rename", world, region, "Renamed"]
    for kind in ("dae", "glb", "oar", "scene"):
        yield f"export --format {kind}", ["export", world, "-o", out / kind, "--format", kind]


@click.command()
@click.argument("counts", nargs=-1, type=int, required=True)
def main(counts):
    rows = {}
    for count in counts:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "world")
            run(sys.executable, "-m", "farshore", "generate", "-o", str(folder), "--regions", str(count), "--seed", "5")
            with World(folder) as world:
                region = groups_of(world)[0].example
            for label, words in commands(folder, region, Path(scratch)):
                seconds, megabytes = run(sys.executable, "-m", "farshore", *map(str, words))
                rows.setdefault(label, []).append(f"{seconds:.2f} s, {megabytes:.0f} MB")
    for label, figures in rows.items():
        click.echo(f"| `{label}` | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
