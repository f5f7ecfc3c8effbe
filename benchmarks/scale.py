"""A large generated world against 256 of its own regions: the same near view, with and without all the rest."""

import tempfile
import time
from pathlib import Path

import click
import numpy as np

from benchmarks.game import SIZE, launch
from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer, capture, workload
from farshore.scene.settings import Settings
from farshore.world.cells import CELL, Block
from farshore.world.heights import Land
from farshore.world.snapshot import Snapshot
from farshore.world.summary import extent_of, main_group
from farshore.world.world import World
from tests.support import terrains
from tests.support.window import x_server

SIDE = 16


def sites(world):
    """One inland at random, and the summit, from which the small world shows little but sea."""
    extent, cells = extent_of(world, main_group(world)), Snapshot.of(world).cell_rows.keys()
    blocks = (Block(*cell, SIDE, SIDE) for cell in np.random.default_rng(1).permutation(sorted(cells)).tolist())
    yield "inland", next(block for block in blocks if cells >= set(block.cells()))
    yield "summit", Block(extent.summit[0] - SIDE // 2, extent.summit[1] - SIDE // 2, SIDE, SIDE)


def excerpt(world, block, folder):
    land = Land(world)
    rows = [[land.points((block.col + i, block.row + j))[:-1, :-1] for i in range(SIDE)] for j in range(SIDE)]
    return terrains.baked_world(folder, np.block(rows), water=land.cell_info(block[:2]).water, cell=block[:2])


def poses(world, block):
    rng, land = np.random.default_rng(3), Land(world)
    for height in np.geomspace(2, 800, 12).tolist():
        x, y = ((np.array(block[:2]) + SIDE / 2 + rng.uniform(-3, 3, 2)) * CELL).tolist()
        yield Pose(x, y, max(land.height_at(x, y), land.cell_info(block[:2]).water) + height, rng.uniform(0, 360), -8.0)


def frame(renderer, pose):
    """Its median seconds, and its draw calls."""
    renderer.aim(pose)
    seconds = []
    for _ in range(9):
        start = time.perf_counter()
        renderer.scene.look(pose)
        capture(renderer.buffer)
        seconds.append(time.perf_counter() - start)
    return np.median(seconds), workload(renderer.scene.regions).draw_calls


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path, resolve_path=True))
def main(folder):
    with tempfile.TemporaryDirectory() as scratch, World(folder) as large:
        for site, block in sites(large):
            small = excerpt(large, block, Path(scratch, site))
            for quality in ("low", "high"):
                settings = Settings.load(size=SIZE, quality=quality)
                with OffscreenRenderer(small, settings) as few, OffscreenRenderer(large, settings) as many:
                    table = np.array([[frame(few, pose), frame(many, pose)] for pose in poses(large, block)])
                (less, more), calls = table[..., 0].mean(axis=0) * 1000, table[..., 1].max()
                click.echo(
                    f"{site}, {quality}: {less:.0f} against {more:.0f} ms, {more / less:.2f}x; {calls:.0f} calls"
                )
        with x_server(SIZE) as display:
            less, more = (min(launch(display, Path(scratch), w.folder) for _ in range(3)) for w in (small, large))
        click.echo(f"To the game's first frame: {less:.2f} s against {more:.2f} s, {more / less:.2f}x")


if __name__ == "__main__":
    main()
