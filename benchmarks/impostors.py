"""Each level's picture against `--detail full`, from viewpoints that the overflight did not use."""

import multiprocessing
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import click
import numpy as np
from skimage.metrics import structural_similarity

import farshore
from benchmarks.forced_levels import picture_at, pose_facing, renderer_of, site_box
from benchmarks.tables import print_header, print_row
from farshore.baking import ground_jobs
from farshore.scene.offscreen import OffscreenRenderer
from farshore.world.ground_mesh import unpack_grades
from farshore.world.impostor_meshes import impostor_mesh
from farshore.world.models import unpack_model
from farshore.world.records import Level
from tests.support import towns

HEADINGS = (37, 203)  # degrees; the overflight uses neither
ELEVATIONS = (10, 35)  # degrees above level
DISTANCES = {Level.HIGH: (100, 250, 400), Level.MEDIUM: (400, 650, 900)}  # metres, across each level's ring
SWITCH_DISTANCES = (128, 384, 640)  # metres at which each level can first give way to the next
SWITCH_ELEVATION = 20
SWITCH_HOURS = (9.0, 23.0)  # by day, and by lamplight

LUMA = np.array([0.299, 0.587, 0.114])  # the weights of red, green and blue in ITU-R BT.601
CROP_MARGIN = 4  # pixels around the structures

# A pixel shows a structure if it is nearer than the bare ground by more than the error of drawing.
DEPTH_TOLERANCE_SHARE = 0.002
DEPTH_TOLERANCE_METRES = 0.3


class Renderers(NamedTuple):
    """The five ways in which one site is drawn."""

    real: OffscreenRenderer  # with every object at full detail
    real_bare: OffscreenRenderer  # the same with no objects
    impostor: OffscreenRenderer  # as the game draws it
    impostor_bare: OffscreenRenderer  # the same with no objects
    height_map: OffscreenRenderer  # the picture from above, draped on a height map with as many triangles as `high`


class Score(NamedTuple):
    """How like the real objects an impostor looks."""

    ssim: float  # the structural similarity of the grey pictures
    overlap: float  # the silhouettes' intersection over their union
    error_ratio: float  # the mean error of colour, over that of the height map


@contextmanager
def opened_renderers(world, bare_world, height_map_world):
    with (
        renderer_of(world, full_detail=True) as real,
        renderer_of(bare_world, full_detail=True) as real_bare,
        renderer_of(world) as impostor,
        renderer_of(bare_world) as impostor_bare,
        renderer_of(height_map_world, height_error=1e-3) as height_map,  # This always chooses the finest grade.
    ):
        yield Renderers(real, real_bare, impostor, impostor_bare, height_map)


def grey(colours):
    return colours @ LUMA


def silhouette(picture, bare_picture):
    """Return (height, width) booleans that are true where a structure shows."""
    return picture.distances < bare_picture.distances * (1 - DEPTH_TOLERANCE_SHARE) - DEPTH_TOLERANCE_METRES


def crop_around(mask):
    """Return the slices of rows and columns that hold all of a mask."""
    rows = np.flatnonzero(mask.any(axis=1))
    columns = np.flatnonzero(mask.any(axis=0))
    return tuple(slice(max(used[0] - CROP_MARGIN, 0), used[-1] + CROP_MARGIN + 1) for used in (rows, columns))


def score_of(renderers, pose, level):
    real = picture_at(renderers.real, pose)
    impostor = picture_at(renderers.impostor, pose, level)
    # Each is set against its own ground, or a hill that is drawn a little differently would count as a structure.
    real_shape = silhouette(real, picture_at(renderers.real_bare, pose))
    impostor_shape = silhouette(impostor, picture_at(renderers.impostor_bare, pose, level))
    height_map = picture_at(renderers.height_map, pose, Level.TILE)
    crop = crop_around(real_shape)

    def colour_error(picture):
        return np.abs(picture.colours[crop] - real.colours[crop].astype(int)).mean()

    return Score(
        ssim=structural_similarity(grey(real.colours[crop]), grey(impostor.colours[crop]), data_range=255),
        overlap=(real_shape & impostor_shape).sum() / (real_shape | impostor_shape).sum(),
        error_ratio=colour_error(impostor) / colour_error(height_map),
    )


def print_scores(renderers, box, level, distance):
    """Print one row, in which each figure is given for each elevation as a mean over the headings."""
    means = []
    for elevation in ELEVATIONS:
        poses = [pose_facing(box, distance, heading, elevation) for heading in HEADINGS]
        scores = [score_of(renderers, pose, level) for pose in poses]
        means.append(Score(*np.mean(scores, axis=0)))
    print_row(
        f"{level}, {distance}",
        ", ".join(f"{mean.ssim:.2f}" for mean in means),
        ", ".join(f"{mean.overlap:.2f}" for mean in means),
        ", ".join(f"{mean.error_ratio:.2f}" for mean in means) if level is Level.HIGH else "",
    )


def structure_crops(renderers, box, distance):
    """Return the crop around the structures, for each pose from which a switch at this distance is watched."""
    poses = [pose_facing(box, distance, heading, SWITCH_ELEVATION) for heading in HEADINGS]
    return {
        pose: crop_around(silhouette(picture_at(renderers.real, pose), picture_at(renderers.real_bare, pose)))
        for pose in poses
    }


def brightness_change(renderer, crops, finer, coarser):
    """Return the largest relative change in a crop's mean brightness when one level gives way to another."""
    changes = []
    for pose, crop in crops.items():
        before = grey(picture_at(renderer, pose, finer).colours[crop]).mean()
        after = grey(picture_at(renderer, pose, coarser).colours[crop]).mean()
        changes.append(abs(after / before - 1))
    return max(changes)


def print_brightness_changes(world, renderers, box):
    crops_by_switch = [structure_crops(renderers, box, distance) for distance in SWITCH_DISTANCES]
    for hour in SWITCH_HOURS:
        with renderer_of(world, hour=hour) as renderer:
            changes = [
                brightness_change(renderer, crops, finer, coarser)
                for (finer, coarser), crops in zip(pairwise(Level), crops_by_switch, strict=True)
            ]
        print_row(f"brightness at each switch, {hour:.0f}:00", *(f"{change:.1%}" for change in changes))


def triangle_count(world, level):
    """Return the number of triangles in the site's impostor at this level, at its finest grade."""
    content = world.derived.get(impostor_mesh(world, towns.SITE, level))
    mesh = unpack_model(content) if level is Level.HIGH else unpack_grades(content)[0]
    return len(mesh.triangles)


def set_tile_budget(triangles):
    """Make this worker process spend so many triangles on a tile. A tile's finest grade has half of the limit."""
    ground_jobs.TOLERANCES = (1e-5, 1e-5)
    ground_jobs.MAX_GROUND_TRIANGLES = 2 * triangles


def copy_with_fine_height_map(world):
    """Return a copy of the world in which the site's `tile` has as many triangles as its `high`."""
    copy = farshore.open_world(shutil.copytree(world.folder, world.folder.with_name("height map")))
    budget = triangle_count(world, Level.HIGH)
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), set_tile_budget, (budget,))
    with mock.patch("farshore.baking.runner.worker_pool", return_value=pool):
        towns.fly_again(copy)
    click.echo(f"Triangles: high {budget:,}, height map {triangle_count(copy, Level.TILE):,}")
    return copy


def measure_site(world, bare_world):
    box = site_box(world)
    with (
        copy_with_fine_height_map(world) as height_map_world,
        opened_renderers(world, bare_world, height_map_world) as renderers,
    ):
        print_header("Level, metres", "SSIM at 10°, 35°", "IoU", "Error over a height map's")
        for level, distances in DISTANCES.items():
            for distance in distances:
                print_scores(renderers, box, level, distance)
        print_brightness_changes(world, renderers, box)


@click.command()
@click.argument("archives", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(archives):
    """Measure a generated town, and these region archives."""
    for archive in (None, *archives):
        with tempfile.TemporaryDirectory() as folder, towns.sited(Path(folder), archive) as (world, bare, seconds):
            click.echo(f"\n{archive.stem if archive else 'town'}: the overflight took {seconds:.1f} s")
            measure_site(world, bare)


if __name__ == "__main__":
    main()
