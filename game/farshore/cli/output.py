"""What commands print. Names come from users' files, so nothing in them may steer the terminal."""

import json
import logging
import sys
from collections.abc import Iterable
from typing import Any

import click


def say(text: str, err: bool = False) -> None:
    """Print a line, to standard error if `err`. What cannot be printed or encoded is shown as an escape."""
    encoding = (sys.stderr if err else sys.stdout).encoding
    printable = "".join(letter if letter.isprintable() else _escaped(letter) for letter in text)
    click.echo(printable.encode(encoding, "backslashreplace").decode(encoding), err=err)


def say_json(value: Any) -> None:
    """Print a value as one line of JSON."""
    click.echo(json.dumps(value))


def say_notes(notes: Iterable[str]) -> None:
    """Print each note as an indented sentence."""
    for note in notes:
        say(f"  {note[0].upper()}{note[1:]}.")


class TerminalHandler(logging.Handler):
    """Prints each logged message, bare, on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), err=True)


def _escaped(letter: str) -> str:
    return letter.encode("unicode_escape").decode("ascii")
