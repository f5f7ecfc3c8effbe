"""Times `publish` and `serve`, and counts what a browser downloads.

python -m benchmarks.sites publish [REGIONS ...] [--keep FOLDER]
python -m benchmarks.sites visit SITE [FRAGMENT ...]
python -m benchmarks.sites serve WORLD
"""

import contextlib
import http.client
import random
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import numpy as np

from benchmarks.processes import WINDOW_SIZE, cost_of_farshore
from benchmarks.tables import print_header, print_row
from farshore import open_world
from farshore.world.snapshot import Snapshot
from tests.support.browser import Visit, hosting, running_chromium
from tests.support.files import write_r32
from tests.support.serving import FROM_SOURCE, serving

CONNECTIONS = 8
# It notes the bytes that have been asked for at the moment when the page first has land all over.
NOTING_THE_FIRST_VIEW = """
performance.setResourceTimingBufferSize(100000);
new MutationObserver(() => {
  const tiles = performance.getEntriesByType("resource").filter((entry) => entry.name.includes("/tiles/"));
  if (document.body.dataset.state === "loading") return;
  window.firstBytes ??= tiles.reduce((sum, entry) => sum + entry.decodedBodySize, 0);
}).observe(document, { subtree: true, attributeFilter: ["data-state"] });
"""


@click.group()
def main():
    pass


def raise_one_region(folder):
    """Import and bake a hill in place of the middle one of a world's regions."""
    with open_world(folder / "world") as world:
        cells = sorted(Snapshot.of(world).cell_rows)
        col, row = cells[len(cells) // 2]
        y, x = np.mgrid[:256, :256]
        hill = 30 * (np.sin(x * np.pi / 255) * np.sin(y * np.pi / 255)) ** 2
        heights = world.ground_at(col * 256 + x, row * 256 + y) + hill
    source = write_r32(folder / "hill.r32", heights)
    cost_of_farshore("import", source, "-o", folder / "world", "--cell", f"{col},{row}", "--replace")


@main.command()
@click.argument("sizes", metavar="[REGIONS]...", nargs=-1, type=int)
@click.option("--keep", type=click.Path(path_type=Path), help="Keep each world and its site in this folder.")
def publish(sizes, keep):
    """Publish generated worlds, and again after one region has changed."""
    print_header("Regions", "`publish`", "A second", "On disk, a region", "With one changed", "Share")
    for regions in sizes or (1000, 4000):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(keep or scratch, str(regions))
            shutil.rmtree(folder / "site", ignore_errors=True)
            if not (folder / "world").exists():
                cost_of_farshore("generate", "-o", folder / "world", "--regions", regions, "--seed", regions)
            words = "publish", folder / "world", "-o", folder / "site"
            first = cost_of_farshore(*words)
            size = sum(path.stat().st_size for path in (folder / "site").rglob("*"))
            raise_one_region(folder)
            again = cost_of_farshore(*words)
            figures = first.text(), f"{regions / first.seconds:.0f}", f"{size / regions / 1e3:.0f} KB", again.text()
            print_row(f"{regions:,}", *figures, f"{again.seconds / first.seconds:.1%}")


@main.command()
@click.argument("site", type=click.Path(exists=True, path_type=Path))
@click.argument("fragments", metavar="[FRAGMENT]...", nargs=-1)
def visit(site, fragments):
    """Count the bytes of tiles, with no compression, for the opening view or for views such as '#at=X,Y,Z'."""
    print_header("View", "To the first whole view", "To the settled one")
    with hosting(site) as address, running_chromium() as browser:
        for fragment in fragments or [""]:
            tab = Visit(browser, WINDOW_SIZE)
            tab.page.add_init_script(NOTING_THE_FIRST_VIEW)
            tab.open(address + fragment)
            sizes = tab.page.evaluate("firstBytes"), tab.tile_bytes()
            print_row(fragment or "opening", *(f"{size / 1e6:.1f} MB" for size in sizes))
            tab.context.close()


def ask_until(deadline, address, paths):
    """Ask for random paths over one connection, and return the status and the seconds of each answer."""
    answers = []
    with contextlib.closing(http.client.HTTPConnection(address.host, address.port)) as connection:
        while (start := time.perf_counter()) < deadline:
            connection.request("GET", random.choice(paths))
            response = connection.getresponse()
            response.read()
            answers.append((response.status, time.perf_counter() - start))
    return answers


@main.command()
@click.argument("world", type=click.Path(exists=True, resolve_path=True))
@click.option("--grid", default="opensim", help="One for which the world has exported an archive.")
@click.option("--seconds", default=10)
def serve(world, grid, seconds):
    """Ask a server for its files and its index, as fast as it answers. The client shares the cores with it."""
    print_header("Requests", "A second", "99th percentile", "Errors")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch), serving(FROM_SOURCE, world) as client:
        (site,) = Path().glob("own-cache/farshore/sites/*/site")
        index = f"/downloadimpostor.fcgi?grid={grid}"
        corners = [entry["region_loc"] for entry in client.get(index).json()["impostors"]]
        kinds = {
            "tiles and map tiles": [f"/{path.relative_to(site)}" for path in site.glob("[tm]*/**/*.*")],
            "the index at one corner": [f"{index}&x={x}&y={y}" for x, y in corners],
            f"the whole index, of {len(corners):,} entries": [index],
        }
        for kind, paths in kinds.items():
            with ThreadPoolExecutor(CONNECTIONS) as pool:
                deadline = time.perf_counter() + seconds
                asked = [pool.submit(ask_until, deadline, client.base_url, paths) for _ in range(CONNECTIONS)]
            statuses, times = np.transpose([answer for own in asked for answer in own.result()])
            figures = f"{len(times) / seconds:.0f}", f"{np.percentile(times, 99) * 1000:.0f} ms"
            print_row(kind, *figures, str(np.count_nonzero(statuses != 200)))


if __name__ == "__main__":
    main()
