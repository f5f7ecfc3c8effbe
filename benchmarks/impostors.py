"""Each level's picture against `--detail full`, from viewpoints that the overflight did not use."""

import math
import multiprocessing
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from unittest import mock

import click
import numpy as np
from skimage.metrics import structural_similarity

from farshore.baking import jobs
from farshore.geometry.pose import Pose
from farshore.lod import levels
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.world.cells import Block
from farshore.world.ground_mesh import unpack_grades
from farshore.world.models import unpack_model
from farshore.world.records import Level
from farshore.world.schema import ImpostorTable
from farshore.world.summary import built_up_box
from farshore.world.world import World
from tests.support import towns

SIZE, FOV = (1280, 720), 75.0
HEADINGS, ELEVATIONS = (37, 203), (10, 35)
DISTANCES = {Level.HIGH: (100, 250, 400), Level.MEDIUM: (400, 650, 900)}
CELL = towns.SITE


def renderer_of(world, **settings):
    return OffscreenRenderer(
        world, Settings.load(size=SIZE, fov=FOV, quality="high", haze_distance=math.inf, **settings)
    )


def forced(level):
    """The built-up cell at this level from any distance. In the game, only its ring decides."""
    ring = {Level.FULL: 0, Level.HIGH: 1, Level.MEDIUM: 2, Level.TILE: 3}[level]
    true_ring = levels.ring_of

    def ring_of(tile, centre):
        return ring if tile[1:] == (0, *CELL) else 0 if tile.lod else true_ring(tile, centre)

    patches = mock.patch.multiple("farshore.lod.levels", ring_of=ring_of)
    block = Block(CELL[0] - 1, CELL[1] - 1, 4, 4)
    return patches, mock.patch.multiple("farshore.scene.ground", ring_of=ring_of, arc_block=lambda _: block)


def pose_at(box, distance, heading, elevation):
    """This far from the nearest edge of what is built, facing its middle."""
    low, high = np.reshape(box, (2, 3))
    bearing, rise = math.radians(heading), math.radians(elevation)
    back = np.array([-math.sin(bearing) * math.cos(rise), -math.cos(bearing) * math.cos(rise), math.sin(rise)])
    middle = np.array([*(low + high)[:2] / 2, low[2] + min((high - low)[2] / 2, 15)])
    ranges = np.arange(distance, distance + 500.0)
    eyes = middle + ranges[:, None] * back
    clear = np.linalg.norm(eyes - eyes.clip(low, high), axis=1) >= distance
    return Pose(*eyes[clear.argmax()].tolist(), heading, -elevation)


def look(renderer, pose, level=None):
    """Its picture and distances."""
    first, second = forced(level or Level.FULL)
    with first, second:
        renderer.aim(pose)
    return renderer.picture(), renderer.distances()


def grey(picture):
    return picture @ np.array([0.299, 0.587, 0.114])


def window_of(mask):
    rows, cols = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    return np.s_[max(rows[0] - 4, 0) : rows[-1] + 5, max(cols[0] - 4, 0) : cols[-1] + 5]


def standing(distances, bare):
    return distances < bare * 0.998 - 0.3


def scores(real, shown, draped, bare, shown_bare, pose, level):
    """SSIM, IoU of the silhouettes, and the mean error of colour over that of the draped height map."""
    (true, true_depth), (picture, depth) = look(real, pose), look(shown, pose, level)
    # Each against its own ground, or a hill that is drawn a little differently would count as a structure.
    structures, drawn = standing(true_depth, look(bare, pose)[1]), standing(depth, look(shown_bare, pose, level)[1])
    crop = window_of(structures)
    ssim = structural_similarity(grey(true[crop]), grey(picture[crop]), data_range=255)
    errors = [np.abs(one[crop] - true[crop].astype(int)).mean() for one in (picture, look(draped, pose, Level.TILE)[0])]
    return ssim, (structures & drawn).sum() / (structures | drawn).sum(), errors[0] / errors[1]


def brightness_steps(world, real, bare, box):
    """The largest change of the built-up part's mean brightness at each switch, where it happens."""
    poses = [[pose_at(box, distance, heading, 20) for heading in HEADINGS] for distance in (128, 384, 640)]
    views = [[(pose, window_of(standing(look(real, pose)[1], look(bare, pose)[1]))) for pose in own] for own in poses]
    for hour in (9.0, 23.0):
        steps = []
        with renderer_of(world, hour=hour) as renderer:
            for pair, own in zip(pairwise(Level), views, strict=True):
                means = [[grey(look(renderer, pose, level)[0][crop]).mean() for level in pair] for pose, crop in own]
                steps.append(f"{max(abs(after / before - 1) for before, after in means):.1%}")
        yield f"brightness at each switch, {hour:.0f}:00", *steps


def triangles_of(world, level):
    place = (
        ImpostorTable.level == level,
        ImpostorTable.lod == 0,
        ImpostorTable.col == CELL[0],
        ImpostorTable.row == CELL[1],
    )
    content = world.derived.get(world.rows(ImpostorTable.select(ImpostorTable.mesh).where(*place))[0][0])
    return len((unpack_model(content) if level is Level.HIGH else unpack_grades(content)[0]).triangles)


def allow_tiles(triangles):
    jobs.TOLERANCES, jobs.MOST_TRIANGLES = (1e-5, 1e-5), 2 * triangles  # a tile starts at the second grade


def with_height_map(world):
    """A copy whose `tile` has as many triangles as its `high`."""
    copy, most = World(shutil.copytree(world.folder, world.folder.with_name("draped"))), triangles_of(world, Level.HIGH)
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), allow_tiles, (most,))
    with mock.patch("farshore.baking.runner.worker_pool", return_value=pool):
        towns.fly_again(copy)
    click.echo(f"Triangles: high {most:,}, height map {triangles_of(copy, Level.TILE):,}")
    return copy


def rows_of(world, empty, mapped, box):
    with (
        renderer_of(world, full_detail=True) as real,
        renderer_of(empty, full_detail=True) as bare,
        renderer_of(world) as shown,
        renderer_of(empty) as shown_bare,
        renderer_of(mapped, height_error=1e-3) as draped,
    ):
        for level, distance in ((level, metres) for level, own in DISTANCES.items() for metres in own):
            poses = [[pose_at(box, distance, heading, rise) for heading in HEADINGS] for rise in ELEVATIONS]
            table = np.array(
                [[scores(real, shown, draped, bare, shown_bare, pose, level) for pose in row] for row in poses]
            )
            ssim, overlap, ratio = (", ".join(f"{value:.2f}" for value in own) for own in table.mean(axis=1).T)
            yield f"{level}, {distance}", ssim, overlap, ratio if level is Level.HIGH else ""
        yield from brightness_steps(world, real, bare, box)


@click.command()
@click.argument("archives", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(archives):
    """On a generated town, and on these region archives."""
    for path in (None, *archives):
        with tempfile.TemporaryDirectory() as folder, towns.sited(Path(folder), path) as (world, empty, seconds):
            click.echo(f"\n{path.stem if path else 'town'}: the overflight took {seconds:.1f} s")
            with with_height_map(world) as mapped:
                click.echo("| Level, metres | SSIM at 10°, 35° | IoU | Error over a height map's |\n|---|---|---|---|")
                for row in rows_of(world, empty, mapped, built_up_box(world, Block(*CELL, 1, 1))):
                    click.echo(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
