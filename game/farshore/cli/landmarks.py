"""The `landmark` commands."""

from pathlib import Path
from typing import Any

import click

import farshore
from farshore.cli.options import Numbers, json_option, model_options, world_argument
from farshore.cli.output import say, say_json, say_notes
from farshore.cli.worlds import changed_then_baked
from farshore.common.wording import counted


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
@model_options
def add_landmark(folder: Path, what: str, name: str | None, **placement: Any) -> None:
    """Add the built-in lighthouse, or an OBJ, GLB or DAE model."""
    from farshore.editing import landmarks

    with changed_then_baked(folder) as world:
        name, notes = landmarks.add_landmark(world, what, name, landmarks.LandmarkPlacement(**placement))
    say(f"Added {name!r}.")
    say_notes(notes)


@landmark.command("list")
@world_argument
@json_option
def list_landmarks(folder: Path, as_json: bool) -> None:
    """List a world's landmarks."""
    from farshore.editing.additions import additions
    from farshore.world.records import Landmark

    with farshore.World(folder) as world:
        found = additions(world, Landmark)
    if as_json:
        records = [{"name": added.name, "region": added.region, "at": added.at} for added in found]
        say_json({"landmarks": records})
        return
    say(counted(len(found), "landmark"))
    for added in found:
        x, y, z = added.at
        say(f"  {added.name}: at {x:.10g},{y:.10g},{z:.1f} in {added.region}")


@landmark.command("remove")
@world_argument
@click.argument("name")
def remove_landmark(folder: Path, name: str) -> None:
    """Remove a landmark."""
    from farshore.editing import landmarks

    with changed_then_baked(folder) as world:
        landmarks.remove_landmark(world, name)
    say(f"Removed {name!r}.")
