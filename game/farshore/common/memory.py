"""How much memory this process and its workers may take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_MEMBERSHIPS = Path("/proc/self/cgroup")
_CONTROL_GROUPS = Path("/sys/fs/cgroup")


def usable_memory() -> int:
    """Return the bytes that the machine has free, or the limit of the container or the service if that is lower."""
    return min([psutil.virtual_memory().available, *_control_group_limits()])


def _control_group_limits() -> Iterator[int]:
    """Yield the limits of this process's control group on Linux, and those of the groups that hold it."""
    with suppress(OSError):
        for line in _MEMBERSHIPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers:  # Version 2 has one tree for all controllers.
                yield from _limits_along(_CONTROL_GROUPS, group, "memory.max")
            elif "memory" in controllers.split(","):
                yield from _limits_along(_CONTROL_GROUPS / "memory", group, "memory.limit_in_bytes")


def _limits_along(tree: Path, group: str, file_name: str) -> Iterator[int]:
    path = PurePosixPath(group.lstrip("/"))
    for folder in (path, *path.parents):
        with suppress(OSError, ValueError):  # A container sees only a part of the tree, and "max" means no limit.
            yield int((tree / folder / file_name).read_text())
