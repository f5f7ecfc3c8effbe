"""`info` and `map`."""

from pathlib import Path
from typing import Any

import click

from farshore.cli.options import FILE, Numbers, check_output, json_option
from farshore.cli.output import say, say_json
from farshore.cli.worlds import opened
from farshore.common.wording import counted, listed

_LISTED_REGIONS = 12


@click.command()
@click.argument("name", metavar="WORLD")
@click.option("--at", "places", type=Numbers("X,Y"), multiple=True, help="Report the ground here. May be repeated.")
@json_option
def info(name: str, places: tuple[tuple[float, float], ...], as_json: bool) -> None:
    """Describe a world."""
    from farshore.world.summary import describe

    with opened(name) as world:
        facts = describe(world, places)
    (say_json if as_json else _say_facts)(facts)


@click.command("map")
@click.argument("name", metavar="WORLD")
@click.option("-o", "--output", "picture", metavar="FILE.png", required=True, type=FILE, help="The picture.")
@click.option(
    "--size",
    type=click.IntRange(16, 16384),
    default=2048,
    metavar="PIXELS",
    help="Of its longer side, up to 256 a cell.",
)
@click.option("--groups", is_flag=True, help="Tint each group.")
@click.option("--names", is_flag=True, help="Write the names of groups, and of regions where there is room.")
@click.option("--around", metavar="REGION", help="Show only this region's group.")
def map_(name: str, picture: Path, size: int, groups: bool, names: bool, around: str | None) -> None:
    """Save a north-up picture of a world."""
    from farshore.baking.baker import bake_for_viewing
    from farshore.exporting.map_picture import save_map

    check_output(picture, name)
    with opened(name) as world:
        bake_for_viewing(world)
        col, row, cols, rows = save_map(world, picture, size, groups, names, around)
    say(f"Saved {picture}: {cols} x {rows} cells from {col},{row}.")


def _say_facts(facts: dict[str, Any]) -> None:
    regions = facts["regions"]
    groups = counted(len({region["group"] for region in regions}), "group")
    say(f"{counted(len(regions), 'region')} in {groups}, {facts['spacing']:g} m a sample{', wrapping' * facts['wrap']}")
    say("Impostors: " + ", ".join(f"{count:,} {level}" for level, count in facts["impostors"].items()))
    for region in regions[:_LISTED_REGIONS]:
        say(
            "  {name}: {width:.0f} x {height:.0f} m at {x:.0f},{y:.0f}, water {water:g} m, group {group}".format(
                **region
            )
        )
    if len(regions) > _LISTED_REGIONS:
        say(f"  and {len(regions) - _LISTED_REGIONS:,} more; --json lists them all")
    if facts["retired"]:
        say(f"Retired: {listed(facts['retired'])}")
    for point in facts["points"]:
        ground = "no heights" if point["ground"] is None else "ground {ground:.2f} m"
        found = ground + ", water {water:g} m, in {region}" if point["region"] else "off the map"
        say(("At {x:.10g},{y:.10g}: " + found).format(**point))
