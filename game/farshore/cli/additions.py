"""`landmark`, `model` and `photograph`."""

from pathlib import Path
from typing import Any

import click

from farshore.api.cache import refuse_cached
from farshore.cli.options import FOLDER, Numbers, json_option, region_option, world_argument
from farshore.cli.output import say, say_json
from farshore.cli.worlds import then_baked
from farshore.common.wording import counted

_MODEL = click.Path(exists=True, dir_okay=False, path_type=Path)
_up = click.option("--up", type=click.Choice(["y", "z"]), help="The model's axis that points up.")
_scale = click.option("--scale", type=Numbers("FACTOR", least=1e-6, most=1e3), default="1", help="Multiplies its size.")
_heading = click.option("--heading", type=Numbers("DEGREES"), default="0", help="Turns it clockwise.")


def _say_notes(notes: list[str]) -> None:
    for note in notes:
        say(f"  {note[0].upper()}{note[1:]}.")


@click.group()
def landmark() -> None:
    """Add, list and remove landmarks, which show at every level."""


@landmark.command("add")
@world_argument
@click.argument("what", metavar="lighthouse|MODEL", default="lighthouse")
@click.option(
    "--at", type=Numbers("X,Y[,Z]"), required=True, help="Metres on the grid. With no Z it stands on the ground."
)
@click.option("--name", help="What to call it.")
@_heading
@_scale
@_up
def add_landmark(folder: Path, what: str, name: str | None, **placement: Any) -> None:
    """Add the built-in lighthouse, or an OBJ, GLB or DAE model."""
    from farshore.editing import landmarks

    with then_baked(folder) as world:
        name, notes = landmarks.add_landmark(world, what, name, landmarks.LandmarkPlacement(**placement))
    say(f"Added {name!r}.")
    _say_notes(notes)


@landmark.command("list")
@world_argument
@json_option
def list_landmarks(folder: Path, as_json: bool) -> None:
    """List a world's landmarks."""
    from farshore.editing.additions import additions
    from farshore.world.records import Landmark
    from farshore.world.world import World

    with World(folder) as world:
        found = additions(world, Landmark)
    if as_json:
        say_json({"landmarks": [{"name": one.name, "region": one.region, "at": one.at} for one in found]})
        return
    say(counted(len(found), "landmark"))
    for _, name, region, _, (x, y, z) in found:
        say(f"  {name}: at {x:.10g},{y:.10g},{z:.1f} in {region}")


@landmark.command("remove")
@world_argument
@click.argument("name")
def remove_landmark(folder: Path, name: str) -> None:
    """Remove a landmark."""
    from farshore.editing import landmarks

    with then_baked(folder) as world:
        landmarks.remove_landmark(world, name)
    say(f"Removed {name!r}.")


@click.group()
def model() -> None:
    """Give a region a model of your own as its `high` impostor, or take it away."""


@model.command("install")
@world_argument
@click.argument("path", metavar="MODEL", type=_MODEL)
@region_option
@click.option("--offset", type=Numbers("X,Y,Z"), help="Where its origin goes, from the region's south-west corner.")
@_heading
@_scale
@_up
def install_model(folder: Path, path: Path, region: str | None, **alignment: Any) -> None:
    """Align, crop and reduce OpenDroneMap's OBJ, or any OBJ, GLB or DAE model."""
    from farshore.editing import supplied_models

    with then_baked(folder) as world:
        name, notes = supplied_models.install_model(world, path, region, supplied_models.Alignment(**alignment))
    say(f"Installed {path} for {name!r}. It shows one to two cells away, in a group of five cells or more.")
    _say_notes(notes)


@model.command("remove")
@world_argument
@region_option
def remove_model(folder: Path, region: str | None) -> None:
    """Go back to the built-in overflight."""
    from farshore.editing import supplied_models

    with then_baked(folder) as world:
        name = supplied_models.remove_model(world, region)
    say(f"Removed the model of {name!r}.")


@click.command()
@click.argument("name", metavar="WORLD")
@click.option("-o", "--output", "folder", metavar="FOLDER", required=True, type=FOLDER, help="A new project's folder.")
@region_option
@click.option("--size", type=Numbers("WxH", int, 64, 8192), default="1600x1200", help="Each photograph's pixels.")
def photograph(name: str, folder: Path, region: str | None, size: tuple[int, int]) -> None:
    """Photograph a region from all round, as a project for OpenDroneMap."""
    from farshore.api.opening import open_world
    from farshore.baking.baker import bake_if_stale
    from farshore.editing.additions import region_named
    from farshore.exporting.photographs import save_photographs

    if size[0] < size[1]:
        raise click.BadParameter("it must be at least as wide as it is tall.", param_hint="--size")
    refuse_cached(folder)
    with open_world(name) as world:
        bake_if_stale(world)
        count = save_photographs(world, region_named(world, region)[1], folder, size)
    say(f"Saved {count} photographs and geo.txt in {folder}.")
