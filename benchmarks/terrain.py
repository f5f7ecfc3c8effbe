"""Terrain frame time and error, against Panda3D's ShaderTerrainMesh. A ray cast gives the true picture."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from msgspec.structs import replace

from benchmarks.contenders import FOV, SIZE, FarshoreContender, StmContender
from benchmarks.tables import print_header, print_row
from farshore.geometry.directions import heading_vector, signed_heading_of
from farshore.geometry.pose import Pose
from tests.support import terrains
from tests.support.raycast import Camera, Terrain, drawn_skyline, true_skyline

PITCH_BY_HEIGHT = {1.7: 0, 10: 0, 40: -5, 120: -10, 300: -12, 800: -20}  # degrees, by metres above the ground
POSES_PER_HEIGHT = 2
PATH_FRAMES = 16
METRES_PER_FRAME = 0.25  # a run, at 60 frames a second
DEGREES_PER_FRAME = 0.25
ROUNDS = 3  # of each path; the median counts
DEPTH_STRIDE = 6  # pixels between the rays that are cast, since casting is slow
PEER_TRIANGLE_WIDTHS = (10, 20)  # pixels; the first is its default

# The peer's error is matched from this ladder, as a user could with options and config.prc.
OUR_SETTINGS = (
    {"quality": "low", "triangles": 31_000, "height_error": 8.5},
    {"quality": "low", "triangles": 31_000},
    {"quality": "low", "triangles": 36_000, "height_error": 8.5},
    {"quality": "low", "triangles": 36_000},
    {"quality": "low", "height_error": 4.0},
    {"quality": "low", "height_error": 3.5},
    {"quality": "low", "height_error": 2.2},
    {"quality": "medium"},
)


class Truth(NamedTuple):
    """What a ray cast sees from one pose."""

    pose: Pose
    skyline: np.ndarray  # (width,) the row of the skyline in each column
    rows: np.ndarray  # (n,) of the pixels whose rays were cast
    columns: np.ndarray  # (n,)
    distances: np.ndarray  # (n,) metres along those rays, with inf for the sky


class Errors(NamedTuple):
    skyline: float  # mean pixels
    depth: float  # the 95th percentile, as a share of the true distance


class Score(NamedTuple):
    """One contender's results."""

    name: str
    milliseconds: np.ndarray  # (poses,) for a frame
    triangles: float  # the mean in a frame
    errors: Errors


def random_poses(terrain, seed):
    """Return poses anywhere in the middle 80% of the terrain, which face within 60 degrees of its middle."""
    rng = np.random.default_rng(seed)
    middle = terrain.extent / 2
    poses = []
    for height, pitch in list(PITCH_BY_HEIGHT.items()) * POSES_PER_HEIGHT:
        place = rng.uniform(0.1, 0.9, 2) * terrain.extent
        heading = signed_heading_of(*(middle - place)) + rng.uniform(-60, 60)
        x, y = place
        poses.append(Pose(float(x), float(y), float(terrain.height_at(x, y)) + height, heading, pitch))
    return poses


def truth_of(terrain, pose):
    camera = Camera(pose, SIZE, FOV)
    columns, rows = camera.pixels(DEPTH_STRIDE)
    distances = terrain.cast(camera.eye, camera.rays(columns, rows))
    return Truth(pose, true_skyline(terrain, camera), rows, columns, distances)


def path_from(terrain, start):
    """Return poses that run forward and turn, so that nothing that depends on the pose can be kept between frames."""

    def ground_at(x, y):
        return float(terrain.height_at(np.array(x), np.array(y)))

    height = start.z - ground_at(start.x, start.y)
    path = []
    for frame in range(PATH_FRAMES):
        east, north = heading_vector(start.heading, frame * METRES_PER_FRAME)
        x = start.x + east
        y = start.y + north
        heading = start.heading + frame * DEGREES_PER_FRAME
        path.append(replace(start, x=x, y=y, z=ground_at(x, y) + height, heading=heading))
    return path


def errors_of(contender, truths):
    skyline_errors = []
    depth_errors = []
    for truth in truths:
        distances = contender.distances(truth.pose)
        skyline_errors.append(np.abs(drawn_skyline(np.isfinite(distances)) - truth.skyline))
        is_ground = np.isfinite(truth.distances)
        drawn = distances[truth.rows, truth.columns]
        depth_errors.append(np.abs(drawn[is_ground] / truth.distances[is_ground] - 1))
    return Errors(float(np.mean(skyline_errors)), float(np.percentile(np.concatenate(depth_errors), 95)))


def race(contenders, terrain, truths):
    """Return each contender's `Score`. They take turns at each pose, so that a busy moment hits them alike."""
    milliseconds = {contender: np.empty((len(truths), ROUNDS)) for contender in contenders}
    triangles = {contender: np.empty(len(truths)) for contender in contenders}
    for number, truth in enumerate(truths):
        path = path_from(terrain, truth.pose)
        for lap in range(ROUNDS):
            for contender in contenders:
                milliseconds[contender][number, lap] = contender.frame_seconds(path) * 1000
                triangles[contender][number] = contender.triangles()
    return {
        contender: Score(
            name=contender.name,
            milliseconds=np.median(milliseconds[contender], axis=1),
            triangles=triangles[contender].mean(),
            errors=errors_of(contender, truths),
        )
        for contender in contenders
    }


def print_scores(scores):
    print_header("Terrain", "ms a frame", "Triangles", "Skyline, px", "Depth, 95th percentile")
    for score in scores:
        print_row(
            score.name,
            f"{score.milliseconds.mean():.1f}",
            f"{score.triangles:,.0f}",
            f"{score.errors.skyline:.2f}",
            f"{score.errors.depth:.2%}",
        )


def verdict(peer, ours):
    """Return how much faster than the peer is the fastest of our scores that is as accurate on both counts."""
    as_accurate = [
        score
        for score in ours
        if score.errors.skyline <= peer.errors.skyline and score.errors.depth <= peer.errors.depth
    ]
    if not as_accurate:
        return "no setting is as accurate"
    best = min(as_accurate, key=lambda score: score.milliseconds.mean())
    overall = peer.milliseconds.mean() / best.milliseconds.mean()
    by_pose = peer.milliseconds / best.milliseconds
    return f"{overall:.2f}x with {best.name} ({by_pose.min():.2f}x to {by_pose.max():.2f}x by pose)"


@click.command()
@click.argument("source", required=False, type=click.Path(exists=True))
@click.option("--size", default=4096, help="Samples a side.")
@click.option("--seed", default=1, help="It chooses the poses, and the generated terrain.")
@click.option("--chunk", "chunks", default=[32], multiple=True, help="ShaderTerrainMesh's chunk sizes.")
def main(source, size, seed, chunks):
    """Race on a terrain file, or with none on generated hills."""
    heights, spacing = terrains.real(source, size) if source else (terrains.rough(size, seed), 1.0)
    terrain = Terrain(heights, spacing)
    truths = [truth_of(terrain, pose) for pose in random_poses(terrain, seed)]
    with tempfile.TemporaryDirectory() as folder, terrains.baked_world(Path(folder), heights, spacing=spacing) as world:
        ours = [FarshoreContender(world, **settings) for settings in OUR_SETTINGS]
        peers = [StmContender(heights, spacing, width, chunk) for width in PEER_TRIANGLE_WIDTHS for chunk in chunks]
        click.echo(f"{ours[0].screen.get_gsg().driver_renderer}; {size}² at {spacing:.3g} m")
        scores = race(ours + peers, terrain, truths)
        for contender in scores:
            contender.close()

    print_scores(scores[contender] for contender in peers + ours)
    our_scores = [scores[contender] for contender in ours]
    for peer in peers:
        click.echo(f"{peer.name}: {verdict(scores[peer], our_scores)}")


if __name__ == "__main__":
    main()
