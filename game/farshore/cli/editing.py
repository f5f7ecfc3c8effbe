"""`group` and `region`."""

from pathlib import Path

import click

from farshore.cli.options import json_option, world_argument
from farshore.cli.output import say, say_json
from farshore.cli.worlds import opened_to_change, then_baked
from farshore.common.wording import counted, listed

_regions = click.argument("regions", metavar="REGION...", nargs=-1, required=True)


@click.group()
def group() -> None:
    """List, name, join and separate the groups of regions that can see each other."""


@group.command("list")
@world_argument
@json_option
def list_groups(folder: Path, as_json: bool) -> None:
    """List the groups, the largest first."""
    from farshore.world.summary import groups_of
    from farshore.world.world import World

    with World(folder) as world:
        groups = groups_of(world)
    if as_json:
        say_json({"groups": [one._asdict() for one in groups]})
        return
    for one in groups:
        say(f"{one.id}: {one.name + ', ' if one.name else ''}{counted(one.regions, 'region')}, such as {one.example}")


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
@_regions
def join(folder: Path, regions: tuple[str, ...]) -> None:
    """Make these regions' groups one, even across open sea."""
    from farshore.editing.regions import join_groups

    with then_baked(folder) as world:
        join_groups(world, regions)
    say(f"Joined the groups of {listed(regions)}.")


@group.command()
@world_argument
@_regions
def separate(folder: Path, regions: tuple[str, ...]) -> None:
    """Make these regions a group of their own, whatever they touch."""
    from farshore.editing.regions import separate_regions

    with then_baked(folder) as world:
        separate_regions(world, regions)
    say(f"Separated {listed(regions)}.")


@group.command()
@world_argument
@_regions
def reset(folder: Path, regions: tuple[str, ...]) -> None:
    """Undo every join and separation in these regions' groups."""
    from farshore.editing.regions import release_regions

    with then_baked(folder) as world:
        release_regions(world, regions)
    say(f"Reset the groups of {listed(regions)}.")


@click.group()
def region() -> None:
    """Remove and rename regions."""


@region.command()
@world_argument
@_regions
def remove(folder: Path, regions: tuple[str, ...]) -> None:
    """Remove regions, with their landmarks and models."""
    from farshore.editing.regions import remove_regions

    with then_baked(folder) as world:
        removed = remove_regions(world, regions)
    say(f"Removed {listed(removed)}.")


@region.command()
@world_argument
@click.argument("old")
@click.argument("new")
def rename(folder: Path, old: str, new: str) -> None:
    """Rename a region."""
    from farshore.editing.regions import rename_region

    with then_baked(folder) as world:
        rename_region(world, old, new)
    say(f"Renamed {old!r} to {new!r}.")
