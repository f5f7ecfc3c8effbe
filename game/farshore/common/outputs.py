"""Writing the files that a user names, such as pictures."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from farshore.common.errors import FarshoreError
from farshore.common.files import replacing

Writer = Callable[[BinaryIO], object]  # writes the content of one file into the open file that it is given


def write_outputs(writers: Mapping[Path, Writer]) -> None:
    """Write each file with its function. No existing file is replaced until all of them are whole."""
    with ExitStack() as replacements:
        for path, write in writers.items():
            try:
                destination = replacements.enter_context(_destination(path))
                with destination.open("wb") as file:
                    write(file)
            except OSError as error:
                raise FarshoreError(
                    f"{path}: {error.strerror or error}. Check its path, permissions and disk space."
                ) from error


@contextmanager
def _destination(path: Path) -> Iterator[Path]:
    """Yield the path to write. The outcome is that of writing in place: links are followed, and permissions hold."""
    if path.exists() and not path.is_file():  # a pipe or a device
        yield path
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path.resolve()) as partial:
        if path.exists():
            path.open("ab").close()  # fails if it is read-only
            partial.touch()
            shutil.copymode(path, partial)
        yield partial
