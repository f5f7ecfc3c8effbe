"""What every terrain reader returns, and the limits that they share."""

from dataclasses import dataclass, field

from game.arrays import Floats

MAX_SAMPLES = 16385 * 16385
MAX_HEIGHT = 30_000.0  # metres either side of zero; Olympus Mons fits
GRID_WATER = 20.0  # Second Life's and OpenSimulator's default


class FormatError(Exception):
    """The cause and the remedy; the caller adds the file's name."""


@dataclass(frozen=True)
class ReadOptions:
    """What the user says where a file cannot."""

    range: tuple[float, float] | None = None  # metres of the lowest and highest possible values
    samples: tuple[int, int] | None = None  # width and height of a file with no header


@dataclass
class HeightMap:
    heights: Floats  # (rows, columns) float32, metres, row 0 south
    spacing: float = 1.0
    water: float = 0.0
    terraced: bool = False  # from 8-bit values
    notes: list[str] = field(default_factory=list)  # what was assumed


def check_size(width: int, height: int) -> None:
    if min(width, height) < 2:
        raise FormatError(f"it has {width} x {height} samples, and terrain needs at least 2 x 2.")
    if width * height > MAX_SAMPLES:
        raise FormatError(
            f"it has {width} x {height} samples, and the limit is {MAX_SAMPLES:,}. Split it into several files."
        )
