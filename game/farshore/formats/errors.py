from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from farshore.common.errors import FarshoreError


class FormatError(Exception):
    """The cause and the remedy; `reading` adds the file's name."""


@contextmanager
def reading(name: object) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):  # damaged files hold wild numbers, which the readers check for
            yield
    except FormatError as error:
        raise FarshoreError(f"{name}: {error}") from error
