"""Progress bars on standard error, for work that takes a while."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")


# If set, it is told each label and the share that is done, and there are no bars.
listener: Callable[[str, float], None] | None = None


def track(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    return (item for _, item in track_share(enumerate(items, 1), label, lambda pair: pair[0] / max(total, 1)))


def track_share(items: Iterable[T], label: str, share_done: Callable[[T], float]) -> Iterator[T]:
    """For items whose number is not known."""
    with tqdm(total=1000, disable=bool(listener), **_style(label)) as bar:
        done = 0
        for item in items:
            if (now := int(share_done(item) * 1000)) > done:
                bar.update(now - done)
                done = now
                if listener:
                    listener(label, done / 1000)
            yield item
        bar.update(1000 - done)


def _style(label: str) -> dict[str, Any]:
    return {
        "desc": label,
        "delay": 1.0,
        "mininterval": 0.2 if sys.stderr.isatty() else 5.0,
        "bar_format": "{desc}: {percentage:3.0f}% |{bar:30}| {elapsed}, {remaining} left",
    }
