"""The `farshore` command."""

import logging
import multiprocessing
import sqlite3
import sys
from collections.abc import Sequence

import click

from game.cli import additions, arranging, building, info, viewing
from game.cli.output import Notices, say
from game.errors import FarshoreError

_COMMANDS = [
    *(viewing.fly, viewing.shot, info.info, info.map_),
    *(building.import_, building.generate, building.bake, building.check),
    *(arranging.group, arranging.region, additions.landmark, additions.model, additions.photograph),
]


@click.group(commands=_COMMANDS)
@click.version_option(package_name="farshore")
@click.option("--debug", is_flag=True, expose_value=False, help="Show the traceback of a failure.")
def farshore() -> None:
    """Fly a huge world and see to its far shore. With no command, this is `fly`."""


def main(arguments: Sequence[str] | None = None) -> None:
    multiprocessing.freeze_support()
    words = list(sys.argv[1:] if arguments is None else arguments)
    debug = "--debug" in words  # it may stand anywhere
    words = [word for word in words if word != "--debug"]
    if not words or words[0] not in (*farshore.commands, "-h", "--help", "--version"):
        words.insert(0, "fly")
    log = logging.getLogger("game")
    log.handlers, log.level = [Notices()], logging.INFO
    try:
        farshore.main(words, "farshore", help_option_names=["-h", "--help"], max_content_width=110)
    except Exception as error:
        if debug:
            raise
        say(f"Error: {_explain(error)}", err=True)
        sys.exit(1)


def _explain(error: Exception) -> str:
    if isinstance(error, FarshoreError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror or error}. Check its path, permissions and disk space."
    if isinstance(error, MemoryError):
        return "Out of memory. Try a smaller source, or a lower --quality."
    if isinstance(getattr(error, "orig", error), sqlite3.Error):
        return f"The world's index.sqlite failed: {error}. Check its permissions and disk space, or restore it."
    return f"{type(error).__name__}: {error}. This is a fault in Farshore; --debug shows where."
