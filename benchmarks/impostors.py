"""Each level's picture against `--detail full`, from the distances at which it is shown.

The overflight takes none of its photographs from these viewpoints.
"""

import itertools
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click
import numpy as np

from benchmarks.forced_levels import picture_at, pose_facing, renderer_of, site_box
from benchmarks.likeness import LUMA, Likeness, likeness, silhouette
from benchmarks.tables import print_header, print_row
from farshore.world.records import Level
from tests.support import towns

HEADINGS = (71, 254)  # degrees
ELEVATIONS = (12, 33)  # degrees above level
DISTANCES = {Level.HIGH: (150, 300, 450), Level.MEDIUM: (400, 575, 750), Level.TILE: (650, 825, 1000)}  # metres
SWITCH_DISTANCES = (128, 384, 640)  # metres at which each level can first give way to the next
SWITCH_ELEVATION = 20
SWITCH_HOURS = (9.0, 23.0)  # by day, and by lamplight
CROP_MARGIN = 4  # pixels around the objects


def views_of(level, is_quick):
    """Return the distance, heading and elevation of each view. A quick run has three in place of twelve."""
    if is_quick:
        return list(zip(DISTANCES[level], itertools.cycle(HEADINGS), itertools.cycle(ELEVATIONS)))
    return list(itertools.product(DISTANCES[level], HEADINGS, ELEVATIONS))


def print_likenesses(site, is_quick):
    """Print each level's mean and worst figures."""
    box = site_box(site.built)
    print_header("Level", "Look lost: mean", "worst", "Overlap: mean", "worst")
    with ExitStack() as stack:
        real = stack.enter_context(renderer_of(site.built, full_detail=True))
        real_bare = stack.enter_context(renderer_of(site.bare, full_detail=True))
        impostor = stack.enter_context(renderer_of(site.built))
        impostor_bare = stack.enter_context(renderer_of(site.bare))
        for level in DISTANCES:
            scores = []
            for view in views_of(level, is_quick):
                pose = pose_facing(box, *view)
                references = picture_at(real, pose), picture_at(real_bare, pose)
                drawn = picture_at(impostor, pose, level), picture_at(impostor_bare, pose, level)
                scores.append(likeness(*references, *drawn))
            columns = Likeness(*np.transpose(scores))
            figures = columns.look_lost.mean(), columns.look_lost.max(), columns.overlap.mean(), columns.overlap.min()
            print_row(level, *(f"{figure:.2f}" for figure in figures))


def print_brightness_changes(site):
    """Print the largest change in the mean brightness around the objects, when one level gives way to the next."""
    box = site_box(site.built)
    print_header("Change of brightness", "full to high", "high to medium", "medium to tile")
    for hour in SWITCH_HOURS:
        with renderer_of(site.built, hour=hour) as renderer, renderer_of(site.bare, hour=hour) as bare:
            changes = []
            for levels, distance in zip(itertools.pairwise(Level), SWITCH_DISTANCES, strict=True):
                poses = [pose_facing(box, distance, heading, SWITCH_ELEVATION) for heading in HEADINGS]
                changes.append(max(brightness_change(renderer, bare, pose, *levels) for pose in poses))
        print_row(f"at {hour:.0f}:00", *(f"{change:.1%}" for change in changes))


def brightness_change(renderer, bare_renderer, pose, finer, coarser):
    before = picture_at(renderer, pose, finer)
    after = picture_at(renderer, pose, coarser)
    crop = crop_around(silhouette(before, picture_at(bare_renderer, pose, finer)))
    return abs((after.colours[crop] @ LUMA).mean() / (before.colours[crop] @ LUMA).mean() - 1)


def crop_around(mask):
    """Return the slices of rows and columns that hold all of a mask."""
    rows = np.flatnonzero(mask.any(axis=1))
    columns = np.flatnonzero(mask.any(axis=0))
    return tuple(slice(max(used[0] - CROP_MARGIN, 0), used[-1] + CROP_MARGIN + 1) for used in (rows, columns))


@click.command()
@click.argument("archives", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--quick", "is_quick", is_flag=True, help="Take three views of each level in place of twelve.")
@click.option("--brightness", is_flag=True, help="Measure the change of brightness at each switch too.")
def main(archives, is_quick, brightness):
    """Measure these region archives, or else a generated town."""
    for archive in archives or [None]:
        with tempfile.TemporaryDirectory() as folder, towns.sited(Path(folder), archive) as site:
            click.echo(f"\n{archive.stem if archive else 'town'}")
            print_likenesses(site, is_quick)
            if brightness:
                print_brightness_changes(site)


if __name__ == "__main__":
    main()
