"""The `group` commands."""

from pathlib import Path

import click

import farshore
from farshore.cli.options import json_option, regions_argument, world_argument
from farshore.cli.output import say, say_json
from farshore.cli.worlds import changed_then_baked, opened_to_change
from farshore.common.wording import counted, listed


@click.group()
def group() -> None:
    """List, name, join and separate the groups of regions that can see each other."""


@group.command("list")
@world_argument
@json_option
def list_groups(folder: Path, as_json: bool) -> None:
    """List the groups, the largest first."""
    from farshore.world.summary import groups_of

    with farshore.World(folder) as world:
        summaries = groups_of(world)
    if as_json:
        say_json({"groups": [summary._asdict() for summary in summaries]})
        return
    for summary in summaries:
        name = f"{summary.name}, " if summary.name else ""
        say(f"{summary.id}: {name}{counted(summary.regions, 'region')}, such as {summary.example}")


@group.command("name")
@world_argument
@click.argument("region")
@click.argument("name")
def name_group(folder: Path, region: str, name: str) -> None:
    """Name the group that a region is in."""
    from farshore.editing import regions

    with opened_to_change(folder) as world:
        regions.name_group(world, region, name)
    say(f"The group of {region!r} is now {name!r}.")


@group.command()
@world_argument
@regions_argument
def join(folder: Path, regions: tuple[str, ...]) -> None:
    """Make these regions' groups one, even across open sea."""
    from farshore.editing.regions import join_groups

    with changed_then_baked(folder) as world:
        join_groups(world, regions)
    say(f"Joined the groups of {listed(regions)}.")


@group.command()
@world_argument
@regions_argument
def separate(folder: Path, regions: tuple[str, ...]) -> None:
    """Make these regions a group of their own, whatever they touch."""
    from farshore.editing.regions import separate_regions

    with changed_then_baked(folder) as world:
        separate_regions(world, regions)
    say(f"Separated {listed(regions)}.")


@group.command()
@world_argument
@regions_argument
def reset(folder: Path, regions: tuple[str, ...]) -> None:
    """Undo every join and separation in these regions' groups."""
    from farshore.editing.regions import reset_groups

    with changed_then_baked(folder) as world:
        reset_groups(world, regions)
    say(f"Reset the groups of {listed(regions)}.")
