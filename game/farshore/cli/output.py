"""What commands print. Names come from users' files, so nothing in them may steer the terminal."""

import json
import logging
import sys
from typing import Any

import click


def say(text: str, err: bool = False) -> None:
    encoding = (sys.stderr if err else sys.stdout).encoding
    plain = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    click.echo(plain.encode(encoding, "backslashreplace").decode(encoding), err=err)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value))


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), err=True)
