"""What the menu's file browser lists."""

import os
from pathlib import Path

import psutil

from farshore.importing.finding import file_kind, natural_order
from farshore.world.world import INDEX


def contents_of(folder: Path) -> list[Path]:
    """Return the folders in a folder, and then its files that can be imported. Hidden ones are left out."""
    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    useful = (path for path in visible if path.is_dir() or file_kind(path.name) is not None)
    return sorted(useful, key=lambda path: (not path.is_dir(), natural_order(path.name)))


def is_plain_folder(path: Path) -> bool:
    """Return whether this is a folder that holds no world."""
    return path.is_dir() and not os.path.isfile(path / INDEX)  # noqa: PTH113 - Path's raises for a private folder.


def drives() -> list[Path]:
    """Return the root of each mounted disk."""
    return [Path(disk.mountpoint) for disk in psutil.disk_partitions()]
