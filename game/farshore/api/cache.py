"""The user's cache of worlds. Anything in it may be deleted at any time, so nothing of the user's may be put there."""

from pathlib import Path

from farshore.common.errors import FarshoreError
from farshore.common.resources import cache_folder


def refuse_cached(folder: Path) -> None:
    """Refuse a world or an output that lies in the cache, before the user's work is put there."""
    try:
        cache = cache_folder()
    except OSError:  # Where no cache can be made, nothing lies in one.
        return
    if any(place.exists() and place.samefile(cache) for place in (folder.resolve(), *folder.resolve().parents)):
        raise FarshoreError(
            f"{folder}: lies in the cache, where your work would be lost. Use a folder outside {cache}; "
            "a cached world may be copied there."
        )
