"""Normal and shadow maps, against SAGA and GRASS (Debian: saga, grass-core, gdal-bin). A ray cast gives the truth.

Each program is started afresh, reads heights from its own format on disk, and writes its maps there. All of that is
timed, and the conversion to each one's format is not.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.tables import print_header, print_row
from farshore.terrain.horizons import HORIZON_REACH
from farshore.world.cells import CELL
from farshore.world.packing import unpack_maps
from tests.support import terrains
from tests.support.raycast import Terrain

SUN_DEGREES = 15  # above the eastern horizon, when the shadows are scored
SCORED_POINTS = 20_000
RAY_LIFT = 0.05  # metres above the ground from which a ray starts, so that it does not meet its own square

UTM_ZONE = "EPSG:32631"  # GRASS needs a projection, and any in metres will do.
UTM_CORNER = "ULXMAP 500000\nULYMAP 1000000\n"  # a place in that zone
SAGA_CAST_SHADOWS = ["-METHOD", 2, "-AZIMUTH", 90, "-DECLINATION", SUN_DEGREES]
SAGA_SHADOW_KINDS = (0, 1)  # slim and fat; the faster counts


class Maps(NamedTuple):
    """What one program made."""

    seconds: float
    shadows: np.ndarray  # (side, side) whether the sun is hidden, with row 0 south
    offset: float = 0.0  # samples east and north of a height at which its texel lies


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


def read_by_gdal(raster, side):
    """Return the (side, side) values of a raster, with row 0 south."""
    plain = raster.with_name("plain.img")
    run("gdal_translate", "-of", "ENVI", "-ot", "Float32", raster, plain)
    return np.fromfile(plain, np.float32).reshape(side, side)[::-1]


def farshore_maps(folder, heights):
    """Make the normals, both horizons and the shore, as the bake does. They serve every hour."""
    listing = folder / "reliefs.txt"
    with terrains.imported_world(folder / "world", heights) as world:
        seconds = run(sys.executable, "-m", "benchmarks.relief_baking", world.folder, listing)
        eastern_sines = np.empty(heights.shape, np.float32)
        for line in listing.read_text().splitlines():
            col, row, asset = line.split()
            relief = unpack_maps(world.derived.get(asset))
            eastern_sines[int(row) * CELL :, int(col) * CELL :][:CELL, :CELL] = relief[..., 2] / 255
    return Maps(seconds, eastern_sines > np.sin(np.radians(SUN_DEGREES)), offset=0.5)


def saga_maps(raster, side):
    """Shade from the normals, with cast shadows for one position of the sun."""
    run("gdal_translate", "-of", "SAGA", raster, raster.with_suffix(".sdat"))
    shade = raster.with_name("shade.sgrd")
    command = ["saga_cmd", "ta_lighting", 0, "-ELEVATION", raster.with_suffix(".sgrd"), "-SHADE", shade]
    results = []
    for kind in SAGA_SHADOW_KINDS:
        seconds = run(*command, *SAGA_CAST_SHADOWS, "-SHADOW", kind)
        radians_from_sun = read_by_gdal(shade.with_suffix(".sdat"), side)  # A shadow has a right angle.
        results.append(Maps(seconds, radians_from_sun >= np.float32(np.pi / 2)))
    return min(results, key=lambda maps: maps.seconds)


def grass_maps(raster, side):
    """Make the slopes and the two horizons, to the same reach as ours, with the horizons in parallel."""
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
    eastern_radians = raster.with_name("east.tif")
    run(*in_grass, "r.out.gdal", "-c", "input=east_000", f"output={eastern_radians}")
    return Maps(seconds, read_by_gdal(eastern_radians, side) > np.radians(SUN_DEGREES))


def wrong_share(terrain, maps):
    """Return the share of random texels that a ray cast finds on the other side of a shadow's edge."""
    col, row = np.random.default_rng(0).integers(1, len(terrain.heights) - 2, (2, SCORED_POINTS))
    x = col + maps.offset
    y = row + maps.offset
    origins = np.column_stack([x, y, terrain.height_at(x, y) + RAY_LIFT])
    to_sun = np.tile([np.cos(np.radians(SUN_DEGREES)), 0, np.sin(np.radians(SUN_DEGREES))], (SCORED_POINTS, 1))
    return np.mean(np.isfinite(terrain.cast(origins, to_sun)) != maps.shadows[row, col])


def print_race(size, seed, with_grass):
    terrain = Terrain(terrains.rough(size, seed))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        raster = write_for_gdal(folder, terrain.heights)
        ours = farshore_maps(folder, terrain.heights)
        peers = [saga_maps(raster, size)]
        if with_grass:
            peers.append(grass_maps(raster, size))
    cells = [f"{maps.seconds:.2f} s, {wrong_share(terrain, maps):.1%}" for maps in (ours, *peers)]
    if not with_grass:
        cells.append("not run")
    print_row(f"{size}²", *cells, f"{min(peer.seconds for peer in peers) / ours.seconds:.1f}x")


@click.command()
@click.option("--size", "sizes", default=[1024, 2048, 8192], multiple=True, help="Samples a side.")
@click.option("--seed", default=1, help="It chooses the terrain.")
@click.option("--grass-up-to", default=2048, help="GRASS takes minutes on larger grids.")
def main(sizes, seed, grass_up_to):
    """Race on generated hills. Each cell of the table has a time, and the share of ground that is wrongly shaded."""
    if not all(shutil.which(program) for program in ("saga_cmd", "grass", "gdal_translate")):
        raise click.ClickException("Install the peers: sudo apt-get install saga grass-core gdal-bin")
    print_header("Samples", "Farshore", "SAGA", "GRASS", "Ratio to the faster")
    for size in sizes:
        print_race(size, seed, with_grass=size <= grass_up_to)


if __name__ == "__main__":
    main()
