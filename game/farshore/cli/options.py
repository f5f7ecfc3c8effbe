"""The options that several commands share, and how their text is read."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(path_type=Path)


class Numbers(click.ParamType[Any]):
    """Finite numbers within bounds, written as the name shows them: X,Y[,Z] or WxH. One alone gives a number."""

    def __init__(self, name: str, kind: type = float, least: float = -1e10, most: float = 1e10) -> None:
        self.name, self._kind, self._least, self._most = name, kind, least, most
        self._counts = {len(re.split("[,x]", form)) for form in (name, name.partition("[")[0])}

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            numbers = tuple(self._kind(part) for part in re.split("[,xX]", value))
        except ValueError:
            numbers = ()
        if len(numbers) not in self._counts or any(isinstance(n, float) and math.isnan(n) for n in numbers):
            self.fail(f"expected {self.name} in {'whole ' * (self._kind is int)}numbers, got {value!r}.")
        if not all(self._least <= number <= self._most for number in numbers):
            self.fail(f"{value!r} is outside {self._least:,g} to {self._most:,g}.")
        return numbers if len(numbers) > 1 else numbers[0]


def _hour(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)", text)):
        raise click.BadParameter(f"expected HH:MM, such as 17:30, got {text!r}.")
    return int(match[1]) + int(match[2]) / 60


def _rising(_: click.Context, __: click.Parameter, span: tuple[float, float] | None) -> tuple[float, float] | None:
    if span and span[0] >= span[1]:
        raise click.BadParameter("MIN must be below MAX.")
    return span


def _upright(_: click.Context, __: click.Parameter, look: tuple[float, float] | None) -> tuple[float, float] | None:
    if look and abs(look[1]) > 90:
        raise click.BadParameter("PITCH must be within -90 to 90.")
    return look


def check_output(picture: Path, source: str, *others: Path | None) -> None:
    if picture.suffix.lower() != ".png":
        raise click.BadParameter(f"{picture} should end in .png.", param_hint="-o")
    for output in filter(None, (picture, *others)):
        if output.resolve() == Path(source).resolve():
            raise click.UsageError(f"{output} is the terrain itself. Choose another name for the result.")
    if any(other and other.resolve() == picture.resolve() for other in others):
        raise click.UsageError(f"{picture} is named twice. Give each result its own file.")


def _group(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


_METRES = Numbers("M", least=0.001, most=100_000)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")

world_argument = click.argument("folder", metavar="WORLD", type=FOLDER)
region_option = click.option("--region", metavar="NAME", help="Which region, if the world has several.")

import_options = _group(
    click.option("--cell", type=Numbers("COL,ROW", int, 0), help="Where the first source's south-west cell goes."),
    click.option("--spacing", type=_METRES, help="Metres between the file's samples."),
    click.option("--resample", type=_METRES, help="Interpolate to this spacing."),
    click.option("--range", type=Numbers("MIN,MAX"), callback=_rising, help="Metres of a picture's black and white."),
    click.option("--samples", type=Numbers("WxH", int, 1), help="The size of a headerless file that is not square."),
    click.option("--flip", is_flag=True, help="Turn a terrain file over, north to south."),
    click.option("--area", type=Numbers("COL,ROW,COL,ROW", int, 0), help="Two corners of the map tiles to take."),
    click.option("--water", type=Numbers("M", least=-30_000, most=30_000), help="The water level."),
    click.option("--rules", type=click.Choice(["opensim", "sl"]), help="Whether a shared corner joins regions."),
    click.option("--wrap", is_flag=True, help="Repeat the land without end."),
)

camera_options = _group(
    click.option("--at", type=Numbers("X,Y,Z"), help="The eye, in metres east, north and up."),
    click.option("--look", type=Numbers("HEADING,PITCH"), callback=_upright, help="Compass degrees, and degrees up."),
    click.option("--fov", type=Numbers("DEGREES", least=1, most=150), help="The horizontal field of view."),
    click.option("--size", type=Numbers("WxH", int, 1, 16384), help="The picture's size in pixels."),
    click.option("--time", "hour", metavar="HH:MM", callback=_hour, help="The time of day."),
    click.option("--quality", type=click.Choice(["low", "medium", "high", "ultra"]), help="How much detail to draw."),
    click.option("--detail", type=click.Choice(["impostors", "full"]), help="full draws every cell exactly."),
    click.option("--all-groups", is_flag=True, help="Show every group, and not just your own."),
    click.option("--triangles", type=click.IntRange(2_000, 1_000_000), metavar="N", help="The arc's budget."),
    click.option(
        "--view",
        type=click.Choice(["normal", "shadow", "cliff", "height", "levels", "wireframe"]),
        help="A debug view.",
    ),
)
