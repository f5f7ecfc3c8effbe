"""The `region` commands."""

from pathlib import Path

import click

from farshore.cli.options import regions_argument, world_argument
from farshore.cli.output import say
from farshore.cli.worlds import changed_then_baked
from farshore.common.wording import listed


@click.group()
def region() -> None:
    """Remove and rename regions."""


@region.command()
@world_argument
@regions_argument
def remove(folder: Path, regions: tuple[str, ...]) -> None:
    """Remove regions, with their landmarks and models."""
    from farshore.editing.regions import remove_regions

    with changed_then_baked(folder) as world:
        removed = remove_regions(world, regions)
    say(f"Removed {listed(removed)}.")


@region.command()
@world_argument
@click.argument("old")
@click.argument("new")
def rename(folder: Path, old: str, new: str) -> None:
    """Rename a region."""
    from farshore.editing.regions import rename_region

    with changed_then_baked(folder) as world:
        rename_region(world, old, new)
    say(f"Renamed {old!r} to {new!r}.")
