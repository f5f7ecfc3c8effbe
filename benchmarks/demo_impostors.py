"""The demo's town, city and bridge as a player sees them, against `--detail full`.

No level is forced here. So a place of several cells shows a mix of levels, and from afar the tiles of several cells.
"""

from contextlib import contextmanager

import click
import numpy as np

import farshore
from benchmarks.forced_levels import Picture, pose_facing, renderer_of
from benchmarks.impostors import DISTANCES, crop_around
from benchmarks.likeness import LUMA, likeness, silhouette
from benchmarks.tables import print_header, print_row
from farshore.baking.staleness import ensure_baked
from farshore.world.cells import CELL, Block
from farshore.world.summary import built_up_box

PLACES = {"town": Block(16, 9, 3, 3), "city": Block(19, 18, 3, 3), "bridge": Block(18, 13, 2, 4)}
BANDS = {level.value: distances for level, distances in DISTANCES.items()} | {"larger tiles": (1300, 1700, 2200)}
VIEWS = ((71, 12), (254, 33), (340, 8))  # the heading and the elevation, in degrees, for each distance of a band
FULL_SIDE = 20  # cells around a place; `--detail full` draws no more, and takes minutes to load so many


@contextmanager
def objects_hidden(renderer):
    nodes = renderer.scene.root.find_all_matches("**/objects")
    nodes.stash()  # Hiding would leave them in the passes that they show through to.
    try:
        yield
    finally:
        nodes.unstash()


def pictures_at(renderer, pose, place):
    """Return the `Picture` from a pose, and the same without the objects that stand in a block."""
    renderer.aim(pose)
    built = Picture(renderer.picture(), renderer.distances())
    with objects_hidden(renderer):
        bare = Picture(renderer.picture(), renderer.distances())
    is_in_place = shows_block(built.distances, pose, renderer.scene.rays, place)
    return built, bare._replace(distances=np.where(is_in_place, bare.distances, built.distances))


def shows_block(distances, pose, screen_rays, block):
    """Return (height, width) booleans that are true where a pixel's ray ends over a block."""
    height, width = distances.shape
    across = np.linspace(-1, 1, width)[:, None]
    up = np.linspace(1, -1, height)[:, None, None]
    rays = screen_rays.to_middle + across * screen_rays.to_right + up * screen_rays.to_top
    ends = rays[..., :2] * (distances / np.linalg.norm(rays, axis=2))[..., None] + (pose.x, pose.y)
    cells = ends / CELL - (block.col, block.row)
    return ((cells >= 0) & (cells < (block.cols, block.rows))).all(axis=2)


def scores_of(real, real_bare, impostor, impostor_bare):
    """Return the look lost, the overlap, and the share by which the brightness around the objects differs."""
    crop = crop_around(silhouette(real, real_bare))
    brightness = (impostor.colours[crop] @ LUMA).mean() / (real.colours[crop] @ LUMA).mean() - 1
    return *likeness(real, real_bare, impostor, impostor_bare), abs(brightness)


def print_place(world, name, place, hour):
    box = np.reshape(built_up_box(world, place), (2, 3))
    col = place.col + (place.cols - FULL_SIDE) // 2
    row = place.row + (place.rows - FULL_SIDE) // 2
    with (
        renderer_of(world, hour=hour, full_detail=True, focus=Block(col, row, FULL_SIDE, FULL_SIDE)) as real,
        renderer_of(world, hour=hour) as impostor,
    ):
        for band, distances in BANDS.items():
            poses = [pose_facing(box, distance, *view) for distance, view in zip(distances, VIEWS, strict=True)]
            scores = [scores_of(*pictures_at(real, pose, place), *pictures_at(impostor, pose, place)) for pose in poses]
            look_lost, overlap, brightness = np.transpose(scores)
            print_row(
                name,
                band,
                f"{look_lost.mean():.2f} ({look_lost.max():.2f})",
                f"{overlap.mean():.2f} ({overlap.min():.2f})",
                f"{brightness.mean():.1%} ({brightness.max():.1%})",
            )


@click.command()
@click.option("--time", "hour", default=9.0, help="The hour of the day.")
def main(hour):
    """Print the mean of three views, and the worst in brackets, for each place and band of distances."""
    with farshore.open_world("archipelago") as world:
        ensure_baked(world)
        print_header("Place", "From the distances of", "Look lost", "Overlap", "Brightness")
        for name, place in PLACES.items():
            print_place(world, name, place, hour)


if __name__ == "__main__":
    main()
