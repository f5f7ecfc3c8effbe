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

from farshore.baking.cells import CellJobs
from farshore.baking.jobs import CellRelief
from farshore.baking.runner import Runner, WorkerOptions
from farshore.terrain.relief import HORIZON_REACH
from tests.support import terrains


def timed(*commands):
    start = time.perf_counter()
    for command in commands:
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - start


def farshore(folder, heights):
    """Normals, both horizons and the shore, as the bake makes them, with the start of its workers."""
    with terrains.imported_world(folder / "world", heights) as world:
        start = time.perf_counter()
        with Runner(world, WorkerOptions()) as runner:
            cells = CellJobs(world)
            jobs = (job for cell in cells.order for job in cells.of(cell, set()) if isinstance(job, CellRelief))
            runner.run(jobs, "Relief")
        return time.perf_counter() - start


def saga(folder):
    """Shading from the normals, with cast shadows for one position of the sun. Ours serve every hour."""
    timed(["gdal_translate", "-of", "SAGA", folder / "heights.bil", folder / "heights.sdat"])
    shade = ["saga_cmd", "ta_lighting", 0, "-ELEVATION", folder / "heights.sgrd", "-SHADE", folder / "shade.sgrd"]
    runs = [timed([*shade, "-METHOD", 2, "-SHADOW", kind, "-AZIMUTH", 90, "-DECLINATION", 15]) for kind in (0, 1)]
    return min(runs) - timed(["saga_cmd", "-h", "ta_lighting", 0])


def grass(folder):
    """Slopes and the two horizons, to the same reach as ours, the horizons in parallel."""
    session = ["grass", folder / "grass" / "PERMANENT", "--exec"]
    timed(
        ["grass", "-c", "EPSG:32631", "-e", folder / "grass"],
        [*session, "r.in.gdal", "-o", f"input={folder / 'heights.bil'}", "output=heights"],
        [*session, "g.region", "raster=heights"],
    )
    horizon = f"r.horizon elevation=heights maxdistance={HORIZON_REACH * 256} step=0"
    script = (
        f"{horizon} direction=0 output=east & {horizon} direction=180 output=west & "
        "r.slope.aspect elevation=heights dx=dx dy=dy; wait; r.info east_000 && r.info west_180"
    )
    return timed([*session, "sh", "-c", script]) - timed([*session, "true"])


@click.command()
@click.option("--size", "sizes", default=[1024, 2048, 8192], multiple=True, help="Samples a side.")
@click.option("--grass-up-to", default=2048, help="GRASS takes minutes on larger grids.")
def main(sizes, grass_up_to):
    if not all(map(shutil.which, ("saga_cmd", "grass", "gdal_translate"))):
        raise click.ClickException("Install the peers: sudo apt-get install saga grass-core gdal-bin")
    click.echo("| Samples | Farshore | SAGA | GRASS | Ratio to the faster |\n|---|---|---|---|---|")
    for size in sizes:
        heights = terrains.rough(size)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            heights[::-1].tofile(folder / "heights.bil")
            header = f"NROWS {size}\nNCOLS {size}\nNBITS 32\nPIXELTYPE FLOAT\nBYTEORDER I\nXDIM 1\nYDIM 1\n"
            (folder / "heights.hdr").write_text(header + "ULXMAP 500000\nULYMAP 1000000\n")
            ours, peers = farshore(folder, heights), [saga(folder)] + ([grass(folder)] if size <= grass_up_to else [])
        cells = [f"{seconds:.2f} s" for seconds in (ours, *peers)] + ["not run"] * (2 - len(peers))
        click.echo(f"| {size}² | {' | '.join(cells)} | {min(peers) / ours:.1f}x |")


if __name__ == "__main__":
    main()
