import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def track(items: Iterable[T], label: str, total: int) -> Iterable[T]:
    """Yield the items, with a progress bar on standard error once they take a while."""
    return tqdm(
        items,
        desc=label,
        total=total,
        delay=1.0,
        mininterval=0.2 if sys.stderr.isatty() else 5.0,
        bar_format="{desc}: {percentage:3.0f}% |{bar:30}| {elapsed}, {remaining} left",
    )
