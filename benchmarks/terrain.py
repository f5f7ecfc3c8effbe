"""Terrain frame time and error in flight, against Panda3D's ShaderTerrainMesh. A ray cast gives the true picture."""

import json
import statistics
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.contenders import FarshoreContender, StmContender
from benchmarks.tables import print_header, print_row
from benchmarks.terrain_flights import FLIGHT_METRES, random_flights
from farshore.common.errors import FarshoreError
from farshore.formats.heights.heightmap import ReadOptions
from tests.support import terrains
from tests.support.raycast import Terrain

GENERATED_SIDE = 4096  # samples

# The settings that race each of the peer's triangle widths, in pixels; 10 is its default. The first is the entrant: a
# shipped quality, which was as accurate as the peer on every terrain that it was tuned on. Each later one is finer and
# slower, and races only if those before it were less accurate than the peer.
SETTINGS_BY_WIDTH = {
    10: (
        {"quality": "medium"},
        {"quality": "medium", "height_error": 2.7, "triangles": 110_000},
        {"quality": "medium", "height_error": 2.0, "triangles": 150_000},
        {"quality": "ultra"},
    ),
    20: (
        {"quality": "low"},
        {"quality": "low", "height_error": 5.4, "triangles": 54_000},
        {"quality": "medium"},
        {"quality": "high"},
    ),
}


class Score(NamedTuple):
    """One contender's results on one terrain."""

    name: str
    milliseconds: np.ndarray  # (flights,) for a frame
    skyline_error: float  # mean pixels
    depth_error: float  # the 95th percentile, as a share of the true distance

    @classmethod
    def of(cls, name, flights, records):
        """Score a contender's `FlightRecord` of each flight."""
        truths = [leg.truth for flight in flights for leg in flight.legs]
        pictures = [picture for record in records for picture in record.distances]
        views = list(zip(truths, pictures, strict=True))
        depth_errors = np.concatenate([truth.depth_errors(picture) for truth, picture in views])
        return cls(
            name=name,
            milliseconds=np.array([record.frame_seconds * 1000 for record in records]),
            skyline_error=float(np.mean([truth.skyline_errors(picture) for truth, picture in views])),
            depth_error=float(np.percentile(depth_errors, 95)),
        )


class Result(NamedTuple):
    """One race."""

    peer: Score
    ours: Score

    @property
    def ratio(self):
        """How many times faster we are, or None if we are less accurate on either count."""
        if self.ours.skyline_error > self.peer.skyline_error or self.ours.depth_error > self.peer.depth_error:
            return None
        return float(self.peer.milliseconds.mean() / self.ours.milliseconds.mean())


def race(peer, ours, flights):
    """Return the `Result` of two contenders. They take turns, so that a busy minute hits them alike."""
    peer_records = []
    our_records = []
    for flight in flights:
        peer_records.append(peer.fly(flight))
        our_records.append(ours.fly(flight))
    return Result(Score.of(peer.name, flights, peer_records), Score.of(ours.name, flights, our_records))


def race_at_width(world, terrain, flights, width):
    """Return the `Result` of the first settings that are as accurate as the peer, or else of the last."""
    with closing(StmContender(terrain.heights, terrain.spacing, width)) as peer:
        for settings in SETTINGS_BY_WIDTH[width]:
            with closing(FarshoreContender(world, **settings)) as ours:
                click.echo(f"Racing {ours.name} against {peer.name}", err=True)
                result = race(peer, ours, flights)
            if result.ratio:
                break
    return result


def race_on(terrain, seed):
    """Bake a terrain, and return the `Result` at each triangle width."""
    if terrain.extent.min() <= FLIGHT_METRES:
        raise click.ClickException(f"The terrain must be more than {FLIGHT_METRES} m wide.")
    flights = random_flights(terrain, seed)
    with (
        tempfile.TemporaryDirectory() as folder,
        terrains.baked_world(Path(folder), terrain.heights, spacing=terrain.spacing) as world,
    ):
        return {width: race_at_width(world, terrain, flights, width) for width in SETTINGS_BY_WIDTH}


def terrains_to_race(files, seeds, options):
    """Yield the name, the terrain and the seed of each race."""
    for seed in seeds:
        if not files:
            yield f"hills, seed {seed}", Terrain(terrains.rough(GENERATED_SIDE, seed)), seed
        for file in files:
            try:
                heights, spacing = terrains.real(file, options, max_side=GENERATED_SIDE)
            except FarshoreError as error:
                raise click.ClickException(str(error)) from None
            yield f"{file.name}, {len(heights)}² at {spacing:.3g} m, seed {seed}", Terrain(heights, spacing), seed


def worst_of(ratios):
    return None if None in ratios else min(ratios)


def ratio_text(ratio):
    return f"{ratio:.2f}x" if ratio else "less accurate"


def print_result(terrain_name, result):
    by_flight = result.peer.milliseconds / result.ours.milliseconds
    verdicts = ("", ""), (ratio_text(result.ratio), f"{by_flight.min():.2f}x")
    for score, verdict in zip(result, verdicts, strict=True):
        errors = f"{score.skyline_error:.2f} px", f"{score.depth_error:.3%}"
        print_row(terrain_name, score.name, f"{score.milliseconds.mean():.1f}", *errors, *verdict)


def print_summary(ratios_by_width):
    click.echo()
    for width, ratios in ratios_by_width.items():
        median = statistics.median_low(ratio or 0 for ratio in ratios)
        click.echo(f"Width {width}: median {ratio_text(median)}, worst {ratio_text(worst_of(ratios))}")


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--seed", "seeds", default=[1], multiple=True, help="It chooses the flights, and the generated terrain.")
@click.option("--spacing", type=float, help="Metres between the files' samples, if they do not say.")
@click.option("--range", "span", type=(float, float), help="Metres of a picture's lowest and highest possible values.")
@click.option("--json", "as_json", is_flag=True, help="Print only the worst ratio at each width.")
def main(files, seeds, spacing, span, as_json):
    """Race on terrain files, or with none on generated hills."""
    if not as_json:
        print_header("Terrain", "Drawn by", "ms a frame", "Skyline", "Depth", "Ratio", "Worst flight")
    ratios_by_width = {width: [] for width in SETTINGS_BY_WIDTH}
    for name, terrain, seed in terrains_to_race(files, seeds, ReadOptions(range=span, spacing=spacing)):
        for width, result in race_on(terrain, seed).items():
            ratios_by_width[width].append(result.ratio)
            if not as_json:
                print_result(name, result)
    if as_json:
        click.echo(json.dumps({f"width_{width}": worst_of(ratios) for width, ratios in ratios_by_width.items()}))
    else:
        print_summary(ratios_by_width)


if __name__ == "__main__":
    main()
