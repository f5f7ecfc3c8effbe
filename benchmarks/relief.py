"""Normal and shadow maps, against SAGA and GRASS (Debian: saga, grass-core, gdal-bin).

Each program reads heights from its own format on disk, and writes its maps there. The peers' start-up and
the conversion to their formats are not timed.
"""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import click

from benchmarks.tables import print_header, print_row
from farshore.baking.cells import CellJobs
from farshore.baking.runner import Runner, WorkerOptions
from farshore.terrain.horizons import HORIZON_REACH
from farshore.world.cells import CELL
from tests.support import terrains

UTM_ZONE = "EPSG:32631"  # GRASS needs a projection, and any in metres will do.
UTM_CORNER = "ULXMAP 500000\nULYMAP 1000000\n"  # a place in that zone
SAGA_CAST_SHADOWS = ["-METHOD", 2]
SAGA_SHADOW_KINDS = (0, 1)  # slim and fat; the faster counts
SAGA_MORNING_SUN = ["-AZIMUTH", 90, "-DECLINATION", 15]


def run(*words):
    """Run a command, and return the seconds that it took."""
    start = time.perf_counter()
    subprocess.run([str(word) for word in words], check=True, capture_output=True)
    return time.perf_counter() - start


def write_for_gdal(folder, heights):
    """Write square heights as an ESRI raster, and return its path."""
    side = len(heights)
    header = f"NROWS {side}\nNCOLS {side}\nNBITS 32\nPIXELTYPE FLOAT\nBYTEORDER I\nXDIM 1\nYDIM 1\n"
    (folder / "heights.hdr").write_text(header + UTM_CORNER)
    raster = folder / "heights.bil"
    heights[::-1].tofile(raster)  # Its first row is the northern one.
    return raster


def farshore_seconds(folder, heights):
    """Time the normals, both horizons and the shore, as the bake makes them, with the start of its workers."""
    with terrains.imported_world(folder / "world", heights) as world:
        start = time.perf_counter()
        with Runner(world, WorkerOptions()) as runner:
            cells = CellJobs(world)
            runner.run((cells.of(cell, set()).relief for cell in cells.order), "Relief")
        return time.perf_counter() - start


def saga_seconds(raster):
    """Time shading from the normals, with cast shadows for one position of the sun. Ours serve every hour."""
    run("gdal_translate", "-of", "SAGA", raster, raster.with_suffix(".sdat"))
    hillshade = ["ta_lighting", 0]
    files = ["-ELEVATION", raster.with_suffix(".sgrd"), "-SHADE", raster.with_name("shade.sgrd")]
    command = ["saga_cmd", *hillshade, *files, *SAGA_CAST_SHADOWS, *SAGA_MORNING_SUN]
    seconds = min(run(*command, "-SHADOW", kind) for kind in SAGA_SHADOW_KINDS)
    start_up = run("saga_cmd", "-h", *hillshade)
    return seconds - start_up


def grass_seconds(raster):
    """Time the slopes and the two horizons, to the same reach as ours, with the horizons in parallel."""
    project = raster.with_name("grass")
    in_grass = ["grass", project / "PERMANENT", "--exec"]
    run("grass", "-c", UTM_ZONE, "-e", project)
    run(*in_grass, "r.in.gdal", "-o", f"input={raster}", "output=heights")
    run(*in_grass, "g.region", "raster=heights")
    horizon = f"r.horizon elevation=heights maxdistance={HORIZON_REACH * CELL} step=0"
    script = (
        f"{horizon} direction=0 output=east & {horizon} direction=180 output=west & "
        "r.slope.aspect elevation=heights dx=dx dy=dy; wait; r.info east_000 && r.info west_180"
    )
    seconds = run(*in_grass, "sh", "-c", script)
    start_up = run(*in_grass, "true")
    return seconds - start_up


def print_race(size, with_grass):
    heights = terrains.rough(size)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        raster = write_for_gdal(folder, heights)
        ours = farshore_seconds(folder, heights)
        saga = saga_seconds(raster)
        grass = grass_seconds(raster) if with_grass else None
    faster_peer = min(saga, grass) if with_grass else saga
    grass_text = f"{grass:.2f} s" if with_grass else "not run"
    print_row(f"{size}²", f"{ours:.2f} s", f"{saga:.2f} s", grass_text, f"{faster_peer / ours:.1f}x")


@click.command()
@click.option("--size", "sizes", default=[1024, 2048, 8192], multiple=True, help="Samples a side.")
@click.option("--grass-up-to", default=2048, help="GRASS takes minutes on larger grids.")
def main(sizes, grass_up_to):
    """Race on generated hills."""
    if not all(shutil.which(program) for program in ("saga_cmd", "grass", "gdal_translate")):
        raise click.ClickException("Install the peers: sudo apt-get install saga grass-core gdal-bin")
    print_header("Samples", "Farshore", "SAGA", "GRASS", "Ratio to the faster")
    for size in sizes:
        print_race(size, with_grass=size <= grass_up_to)


if __name__ == "__main__":
    main()
