"""How a reader reports a bad file."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from farshore.common.errors import FarshoreError


class FormatError(Exception):
    """A file cannot be read. The message gives the cause and the remedy, and is written to follow the file's name."""


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn a FormatError in the block into an error for the user that starts with this name."""
    try:
        with np.errstate(all="ignore"):  # Damaged files hold wild numbers, which the readers check for themselves.
            yield
    except FormatError as error:
        raise FarshoreError(f"{name}: {error}") from error
