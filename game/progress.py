"""Progress bars on standard error, for work that takes a while."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")


def track(items: Iterable[T], label: str, total: int) -> Iterable[T]:
    return tqdm(items, total=total, **_style(label))


def track_share(items: Iterable[T], label: str, share_done: Callable[[T], float]) -> Iterator[T]:
    """For items whose number is not known."""
    with tqdm(total=1000, **_style(label)) as bar:
        for item in items:
            bar.update(int(share_done(item) * 1000) - bar.n)
            yield item
        bar.update(1000 - bar.n)


def _style(label: str) -> dict[str, Any]:
    return {
        "desc": label,
        "delay": 1.0,
        "mininterval": 0.2 if sys.stderr.isatty() else 5.0,
        "bar_format": "{desc}: {percentage:3.0f}% |{bar:30}| {elapsed}, {remaining} left",
    }
