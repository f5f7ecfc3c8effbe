"""Time and memory of `farshore import` for each format, and reading against gdal_translate (Debian: gdal-bin)."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import click
import numpy as np

from farshore.formats.heights.heightmap import ReadOptions
from farshore.formats.heights.readers import read_heights
from tests.support import archives, files, terrains, towns

WRITERS = {
    "r32": files.write_r32,
    "raw": files.write_llraw,
    "r16": files.write_r16,
    "ter": files.write_ter,
    "8.png": files.write_grey,
    "16.png": partial(files.write_png, top=100, bits=16),
    "rgb.png": files.write_terrain_rgb,
    "tif": files.write_geotiff,
    "hfz": partial(files.write_hf2, side=256),
}
RANGE = (0, 100)


def run(*words):
    """Seconds, and the peak megabytes of its largest process."""
    # A child starts with its parent's peak, so a small parent stands between.
    between = "import os, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True)"
    report = "import resource; print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    timed = f"import time; start = time.perf_counter(); {between}; print(time.perf_counter() - start); {report}"
    seconds, kilobytes = subprocess.check_output([sys.executable, "-c", timed, *map(os.fspath, words)]).split()
    return float(seconds), int(kilobytes) / 1024


def imported(path, *words):
    world = path.with_name("world")
    seconds, megabytes = run(sys.executable, "-m", "farshore", "import", path, "-o", world, *words)
    shutil.rmtree(world)
    return f"{seconds:.1f} s, {megabytes:.0f} MB"


def against_gdal(path):
    """Both end with float32 heights in a file, best of three. GDAL's start-up is subtracted."""
    target = path.with_name("out.bil")
    convert = "gdal_translate", "-q", "-of", "EHdr", "-ot", "Float32", path, target
    if subprocess.run(convert, capture_output=True).returncode:
        return "cannot read it"
    theirs, idle = (min(run(*words)[0] for _ in range(3)) for words in (convert, ("gdal_translate", "--version")))
    ours = []
    for _ in range(3):
        start = time.perf_counter()
        np.ascontiguousarray(read_heights(path, ReadOptions(RANGE)).heights).tofile(target)
        ours.append(time.perf_counter() - start)
    return f"{min(ours):.3f} s against {theirs - idle:.3f} s"


def height_rows(folder):
    lands = [terrains.rough(size) for size in (1024, 3328)]
    lands = [land * np.float32(99 / land.max()) + 0.5 for land in lands]
    for kind, write in WRITERS.items():
        paths = [write(folder / f"{len(land)}.{kind}", land) for land in lands]
        costs = [imported(path, "--no-bake", "--range", "0,100") for path in paths]
        yield f"{kind}, 1024²", *costs, against_gdal(paths[1])
    costs = []
    for side in (1201, 3601):
        (terrains.rough(side) * 9).astype(">i2").tofile(folder / "N44W072.hgt")
        costs.append(imported(folder / "N44W072.hgt", "--no-bake"))
    yield "hgt, 1201²", *costs, against_gdal(folder / "N44W072.hgt")


def grid_rows(folder):
    def surveys(count):
        records = [files.survey(terrains.rough(65, n), f"R{n}", (n % 40, n // 40)) for n in range(count)]
        (folder / "s.json").write_text(json.dumps(records))
        return imported(folder / "s.json", "--no-bake")

    def tiles(count):
        (folder / "maps").mkdir(exist_ok=True)
        for n in range(count):
            (folder / f"maps/map-1-{n % 40}-{n // 40}-objects.jpg").write_bytes(files.map_tile((n % 256, n // 256, 0)))
        return imported(folder / "maps", "--no-bake")

    def archive(region, *words):
        return imported(archives.write_tar(folder / "a.oar", region), *words)

    yield "surveys, 100", surveys(100), surveys(1000), ""
    yield "map tiles, 100", tiles(100), tiles(1000), ""
    yield "archive of 15,000 prims, baked", *(archive(towns.prim_region(count)) for count in (15_000, 150_000)), ""
    meshes = (archive(towns.mesh_region(150_000 * times, 75 * times)) for times in (1, 10))
    yield "archive of 150,000 mesh triangles and 75 textures, baked", *meshes, ""


@click.command()
def main():
    click.echo("| Source | At that size | Ten times as much | Reading the larger, against GDAL |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        for rows in (height_rows, grid_rows):
            for row in rows(Path(name)):
                click.echo(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
