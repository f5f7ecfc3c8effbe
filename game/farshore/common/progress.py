"""Progress bars on standard error, for work that takes a while."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

_TICKS = 1000  # to a whole bar
_DELAY = 1.0  # seconds; work that ends sooner shows no bar
_TERMINAL_INTERVAL = 0.2  # seconds between two drawings of a bar
_LOG_INTERVAL = 5.0  # the same for a file or a pipe, which keeps every drawing
_BAR_FORMAT = "{desc}: {percentage:3.0f}% |{bar:30}| {elapsed}, {remaining} left"

# If this is set, there are no bars. It is called instead, with the label and the share that is done, from 0 to 1.
listener: Callable[[str, float], None] | None = None


def track(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    """Yield the items, and show how many of `total` have come."""

    def share_done(numbered: tuple[int, T]) -> float:
        number, _ = numbered
        return number / max(total, 1)

    return (item for _, item in track_share(enumerate(items, start=1), label, share_done))


def track_share(items: Iterable[T], label: str, share_done: Callable[[T], float]) -> Iterator[T]:
    """Yield items whose number is not known, and show the share of the work that `share_done` gives for each."""
    interval = _TERMINAL_INTERVAL if sys.stderr.isatty() else _LOG_INTERVAL
    with tqdm(
        desc=label, total=_TICKS, disable=bool(listener), delay=_DELAY, mininterval=interval, bar_format=_BAR_FORMAT
    ) as bar:
        shown = 0
        for item in items:
            ticks = int(share_done(item) * _TICKS)
            if ticks > shown:
                bar.update(ticks - shown)
                shown = ticks
                if listener:
                    listener(label, shown / _TICKS)
            yield item
        bar.update(_TICKS - shown)
