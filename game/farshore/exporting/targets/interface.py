"""What an export target is given, and what it returns. `--help` imports this, so it must import nothing heavy."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from farshore.world.world import World

MAX_PRIM_SIZE = 63.9  # metres; Second Life's limit is 64
MIN_LAND_IMPACT = 0.5  # No object costs less.
TEXTURE_SIZES = (128, 256, 512, 1024, 2048)  # pixels; a grid takes only powers of two, and none larger


class ExportOptions(NamedTuple):
    """The options of `farshore export`. A target ignores those that do not apply to it."""

    region: str | None = None  # the name of the only region to export, as the user typed it
    size: float = 16.0  # metres of a miniature's longer side
    land_impact: float | None = None  # the most that one miniature should cost
    batch: int = 50  # how many miniatures share a folder
    everything: bool = False  # whether to include what has been uploaded already
    grid: str | None = None  # the grid that the files are for
    texture_size: int = 1024  # the most pixels along a side, which is all that older viewers take
    table_region: str | None = None  # the name of the region that will hold an archive's table, as the user typed it
    replace: bool = False  # whether map tiles that Farshore did not write may be overwritten


# A target's `export` writes a world into a folder, and returns the lines to show to the user. It asks `choosing` for
# the miniatures that it needs, and writes through `folder.exporting_into`, which protects the user's own files.
Exporter = Callable[["World", Path, ExportOptions], list[str]]


class ExportTarget(NamedTuple):
    """One kind of export."""

    purpose: str  # It follows the target's name in the help: "oar for OpenSimulator".
    load: Callable[[], Exporter]  # It imports the target's module, and returns its `export`.
