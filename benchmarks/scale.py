"""A large generated world against 256 of its own regions: the same near view, with and without all the rest."""

import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

import farshore
from benchmarks.processes import WINDOW_SIZE, seconds_to_first_frame
from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer, capture, workload
from farshore.scene.settings import Settings
from farshore.world.cells import CELL, Block
from farshore.world.heights import Land
from farshore.world.snapshot import Snapshot
from farshore.world.summary import extent_of, main_group
from tests.support import terrains
from tests.support.window import x_server

SIDE = 16  # cells along the small world
MAX_OFF_CENTRE = 3  # cells; the rings around such a pose lie wholly within the small world
HEIGHTS = np.geomspace(2, 800, 12).tolist()  # metres above the floor, one for each pose
PITCH = -8.0
TIMED_FRAMES = 9  # at each pose; the median counts
LAUNCHES = 3  # The best counts.


class FrameCost(NamedTuple):
    milliseconds: float
    draw_calls: int


def sites(world):
    """Return two blocks by name: one inland at random, and one at the summit, from which little but sea shows."""
    cells = Snapshot.of(world).cell_rows.keys()
    corners = np.random.default_rng(1).permutation(sorted(cells)).tolist()
    blocks = (Block(col, row, SIDE, SIDE) for col, row in corners)
    summit_col, summit_row = extent_of(world, main_group(world)).summit
    return {
        "inland": next(block for block in blocks if cells >= set(block.cells())),
        "summit": Block(summit_col - SIDE // 2, summit_row - SIDE // 2, SIDE, SIDE),
    }


def excerpt(world, block, folder):
    """Make and bake a world that has only this block's heights, in the same place."""
    land = Land(world)
    corner = block.col, block.row
    cols = range(block.col, block.col + block.cols)
    rows = range(block.row, block.row + block.rows)
    heights = np.block([[land.points((col, row))[:CELL, :CELL] for col in cols] for row in rows])
    return terrains.baked_world(folder, heights, water=land.cell_info(corner).water, cell=corner)


def random_poses(world, block):
    """Yield a pose near the block's middle at each of the heights."""
    rng = np.random.default_rng(3)
    land = Land(world)
    water = land.cell_info((block.col, block.row)).water
    middle = np.array([block.col, block.row]) + SIDE / 2
    for height in HEIGHTS:
        x, y = ((middle + rng.uniform(-MAX_OFF_CENTRE, MAX_OFF_CENTRE, 2)) * CELL).tolist()
        floor = max(land.height_at(x, y), water)
        yield Pose(x, y, floor + height, rng.uniform(0, 360), PITCH)


def frame_cost(renderer, pose):
    renderer.aim(pose)
    seconds = []
    for _ in range(TIMED_FRAMES):
        start = time.perf_counter()
        renderer.scene.look(pose)
        capture(renderer.buffer)
        seconds.append(time.perf_counter() - start)
    return FrameCost(np.median(seconds) * 1000, workload(renderer.scene.regions).draw_calls)


def compare_frames(small, large, block, quality):
    """Return a summary of both worlds' frames. They take turns, so that a busy moment hits them alike."""
    settings = Settings.load(size=WINDOW_SIZE, quality=quality)
    small_costs = []
    large_costs = []
    with OffscreenRenderer(small, settings) as small_renderer, OffscreenRenderer(large, settings) as large_renderer:
        for pose in random_poses(large, block):
            small_costs.append(frame_cost(small_renderer, pose))
            large_costs.append(frame_cost(large_renderer, pose))
    small_ms = np.mean([cost.milliseconds for cost in small_costs])
    large_ms = np.mean([cost.milliseconds for cost in large_costs])
    calls = max(cost.draw_calls for cost in small_costs + large_costs)
    return f"{small_ms:.0f} against {large_ms:.0f} ms, {large_ms / small_ms:.2f}x; {calls} calls"


def compare_launches(small, large, home):
    with x_server(WINDOW_SIZE) as display:
        small_seconds = min(seconds_to_first_frame(display, home, small.folder) for _ in range(LAUNCHES))
        large_seconds = min(seconds_to_first_frame(display, home, large.folder) for _ in range(LAUNCHES))
    return f"{small_seconds:.2f} s against {large_seconds:.2f} s, {large_seconds / small_seconds:.2f}x"


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path, resolve_path=True))
def main(folder):
    """Measure the baked world in this folder, which must have 16 by 16 cells of land somewhere."""
    with tempfile.TemporaryDirectory() as name, farshore.open_world(folder) as large:
        scratch = Path(name)
        for site, block in sites(large).items():
            small = excerpt(large, block, scratch / site)
            for quality in ("low", "high"):
                click.echo(f"{site}, {quality}: {compare_frames(small, large, block, quality)}")
        click.echo(f"To the game's first frame: {compare_launches(small, large, scratch)}")


if __name__ == "__main__":
    main()
