"""The `farshore` command."""

import logging
import multiprocessing
import sys
from collections.abc import Sequence

import click

from farshore.cli import additions, building, doctor, editing, exporting, info, viewing
from farshore.cli.crashes import log_crash
from farshore.cli.output import Notices, say
from farshore.common.errors import explain, is_expected

_COMMANDS = [
    *(viewing.fly, viewing.shot, info.info, info.map_, doctor.doctor),
    *(building.import_, building.generate, building.bake, building.check),
    *(editing.group, editing.region, additions.landmark, additions.model, additions.photograph),
    *(exporting.export, exporting.uploads),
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
    log = logging.getLogger("farshore")
    log.handlers, log.level = [Notices()], logging.INFO
    try:
        farshore.main(words, "farshore", help_option_names=["-h", "--help"], max_content_width=110)
    except Exception as error:
        if debug:
            raise
        say(f"Error: {explain(error)}", err=True)
        if not is_expected(error) and (path := log_crash(error)):
            say(f"The details are in {path}", err=True)
        if getattr(sys, "frozen", False) and sys.platform == "win32" and len(words) <= 2 and words[0] == "fly":
            click.pause()  # or the console of a double click would vanish unread
        sys.exit(1)
