"""Terrain frame time and error, against Panda3D's ShaderTerrainMesh."""

import math
import tempfile
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from msgspec.structs import replace

from benchmarks.contenders import FOV, SIZE, Farshore, Stm
from farshore.geometry.pose import Pose
from tests.support import terrains
from tests.support.raycast import Camera, Terrain, drawn_skyline, true_skyline

HEIGHTS_AND_PITCHES = ((1.7, 0), (10, 0), (40, -5), (120, -10), (300, -12), (800, -20))
FRAMES, ROUNDS, DEPTH_STRIDE = 16, 3, 6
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


class Score(NamedTuple):
    name: str
    milliseconds: np.ndarray  # for each pose
    triangles: float
    skyline: float  # mean pixels
    depth: float  # 95th percentile, relative


class Truth(NamedTuple):
    pose: Pose
    skyline: np.ndarray
    pixels: tuple
    distances: np.ndarray


def random_poses(terrain, seed):
    """Two at each height, anywhere in the middle 80%, facing within 60 degrees of the middle."""
    rng, poses = np.random.default_rng(seed), []
    for height, pitch in HEIGHTS_AND_PITCHES * 2:
        x, y = rng.uniform(0.1, 0.9, 2) * terrain.extent
        heading = math.degrees(math.atan2(*(terrain.extent / 2 - (x, y)))) + rng.uniform(-60, 60)
        poses.append(Pose(float(x), float(y), float(terrain.height_at(x, y)) + height, heading, pitch))
    return poses


def truth_of(terrain, pose):
    camera = Camera(pose, SIZE, FOV)
    columns, rows = camera.pixels(DEPTH_STRIDE)
    distances = terrain.cast(camera.eye, camera.rays(columns, rows))
    return Truth(pose, true_skyline(terrain, camera), (rows, columns), distances)


def path_from(terrain, pose):
    """Forward at a run and turning, so that nothing that depends on the pose can be kept from the last frame."""
    height = pose.z - terrain.height_at(np.array(pose.x), np.array(pose.y))
    steps = np.arange(FRAMES) * 0.25
    xs, ys = (
        pose.x + steps * math.sin(math.radians(pose.heading)),
        pose.y + steps * math.cos(math.radians(pose.heading)),
    )
    places = zip(xs.tolist(), ys.tolist(), (terrain.height_at(xs, ys) + height).tolist(), steps.tolist(), strict=True)
    return [replace(pose, x=x, y=y, z=z, heading=pose.heading + turn) for x, y, z, turn in places]


def errors_of(contender, truths):
    skyline, depth = [], []
    for truth in truths:
        distances = contender.distances(truth.pose)
        skyline.append(np.abs(drawn_skyline(np.isfinite(distances)) - truth.skyline))
        ground = np.isfinite(truth.distances)
        depth.append(np.abs(distances[truth.pixels][ground] / truth.distances[ground] - 1))
    return float(np.mean(skyline)), float(np.percentile(np.concatenate(depth), 95))


def race(contenders, terrain, truths):
    """Contenders take turns at each pose, so that a busy moment on the machine hits them alike."""
    times, triangles = (np.empty((len(contenders), len(truths), ROUNDS)), np.empty((len(contenders), len(truths))))
    for number, truth in enumerate(truths):
        path = path_from(terrain, truth.pose)
        for lap in range(ROUNDS):
            for index, contender in enumerate(contenders):
                times[index, number, lap] = contender.frame_time(path) * 1000
                triangles[index, number] = contender.triangles()
    return [
        Score(contender.name, np.median(spent, axis=1), count.mean(), *errors_of(contender, truths))
        for contender, spent, count in zip(contenders, times, triangles, strict=True)
    ]


def report(ours, theirs):
    click.echo("| Terrain | ms a frame | Triangles | Skyline, px | Depth, 95th percentile |\n|---|---|---|---|---|")
    for s in theirs + ours:
        click.echo(f"| {s.name} | {s.milliseconds.mean():.1f} | {s.triangles:,.0f} | {s.skyline:.2f} | {s.depth:.2%} |")
    for peer in theirs:
        as_good = [s for s in ours if s.skyline <= peer.skyline and s.depth <= peer.depth]
        if not as_good:
            click.echo(f"{peer.name}: no setting is as accurate")
            continue
        best = min(as_good, key=lambda score: score.milliseconds.mean())
        each = peer.milliseconds / best.milliseconds
        click.echo(
            f"{peer.name}: {peer.milliseconds.mean() / best.milliseconds.mean():.2f}x with {best.name} "
            f"({each.min():.2f}x to {each.max():.2f}x by pose)"
        )


@click.command()
@click.argument("source", required=False, type=click.Path(exists=True))
@click.option("--size", default=4096, help="Samples a side.")
@click.option("--seed", default=1, help="Of the poses, and of the generated terrain.")
@click.option("--chunk", "chunks", default=[32], multiple=True, help="ShaderTerrainMesh's chunk sizes.")
def main(source, size, seed, chunks):
    """Race on a terrain file, or with none on generated hills."""
    heights, spacing = terrains.real(source, size) if source else (terrains.rough(size, seed), 1.0)
    terrain = Terrain(heights, spacing)
    truths = [truth_of(terrain, pose) for pose in random_poses(terrain, seed)]
    with tempfile.TemporaryDirectory() as folder, terrains.baked_world(Path(folder), heights, spacing=spacing) as world:
        ours = [Farshore(world, **settings) for settings in OUR_SETTINGS]
        theirs = [Stm(heights, spacing, width, chunk) for width in (10, 20) for chunk in chunks]
        click.echo(f"{ours[0].screen.get_gsg().driver_renderer}; {size}² at {spacing:.3g} m")
        scores = race(ours + theirs, terrain, truths)
        for contender in ours + theirs:
            contender.close()
    report(scores[: len(ours)], scores[len(ours) :])


if __name__ == "__main__":
    main()
