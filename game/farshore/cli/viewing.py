"""`fly` and `shot`."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from farshore.cli.crashes import watching_the_driver
from farshore.cli.options import FILE, camera_options, check_output, import_options, json_option
from farshore.cli.output import say, say_json

if TYPE_CHECKING:
    from farshore.geometry.pose import Pose
    from farshore.scene.settings import Settings
    from farshore.world.world import World


@click.command()
@click.argument("name", metavar="[WORLD]", default="archipelago")
@click.option("--tour", is_flag=True, help="Start with a guided fly-through.")
@camera_options
@import_options
def fly(name: str, tour: bool, **given: Any) -> None:
    """Fly a world, anything that can be imported, or a demo: archipelago or circuit."""
    from farshore.scene.display import has_screen

    if not has_screen():
        with _staged(name, given) as (world, settings, pose):
            _render_instead(world, settings, pose)
        return
    from farshore.importing.source import ImportOptions
    from farshore.play.app import Destination, Game

    at, look, picture = _camera(given)
    with watching_the_driver():
        Game(Destination(name, ImportOptions(**given), at, look, tour), picture).run()


@click.command()
@click.argument("name", metavar="WORLD")
@click.option("-o", "--output", "picture", metavar="FILE.png", required=True, type=FILE, help="The picture.")
@click.option("--depth", metavar="FILE.npy", type=FILE, help="Also save each pixel's distance in metres.")
@json_option
@camera_options
@import_options
def shot(name: str, picture: Path, depth: Path | None, as_json: bool, **given: Any) -> None:
    """Save a picture of a world. Needs no display."""
    from farshore.scene.shots import save_shot

    check_output(picture, name, depth)
    with _staged(name, given) as (world, settings, pose):
        report = save_shot(world, settings, pose, picture, depth)
    if as_json:
        say_json(report)
    else:
        say(f"Saved {picture}" + (f" and {depth}" if depth else ""))


@contextmanager
def _staged(name: str, given: dict[str, Any]) -> Iterator[tuple["World", "Settings", "Pose"]]:
    from farshore.api.opening import open_world
    from farshore.baking.baker import bake_for_viewing
    from farshore.importing.source import ImportOptions
    from farshore.play.viewpoints import Viewpoints
    from farshore.scene.settings import Settings

    at, look, picture = _camera(given)
    settings = Settings.load(**picture)
    with open_world(name, ImportOptions(**given)) as world:
        bake_for_viewing(world)
        viewpoints = Viewpoints(world)
        yield world, replace(settings, group=None if at else viewpoints.group), viewpoints.choose(at, look)


def _camera(given: dict[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
    """Takes out --at, --look, and the overrides of the settings."""
    from farshore.scene.settings import View

    at, look, detail, view = (given.pop(key) for key in ("at", "look", "detail", "view"))
    picture = {key: given.pop(key) for key in ("fov", "size", "hour", "quality", "triangles", "all_groups")}
    return at, look, picture | {"full_detail": detail == "full", "view": View[(view or "plain").upper()]}


def _render_instead(world: "World", settings: "Settings", pose: "Pose") -> None:
    from farshore.play.viewpoints import Viewpoints
    from farshore.scene.shots import save_gallery

    folder = Path(tempfile.mkdtemp(prefix="farshore-views-"))
    poses = {folder / f"{name}.png": view for name, view in (Viewpoints(world).gallery() | {"opening": pose}).items()}
    save_gallery(world, settings, poses)
    say("There is no display to open a window on, so here are some views instead:")
    for path in poses:
        say(f"  {path}")
