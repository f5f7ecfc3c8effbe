"""Opening whatever a user names as a world."""

import os
from pathlib import Path
from typing import Unpack

from farshore.api.keywords import ImportKeywords, checked_keywords
from farshore.world.world import World, is_world


def open_world(name: str | os.PathLike[str], **options: Unpack[ImportKeywords]) -> World:
    """Open a world's folder, a demo ("archipelago" or "circuit"), or anything that can be imported.

    A demo or a source is made into a world in the user's cache on first use. The keywords are the options of
    `farshore import`, and apply only to a source. Use the result in a `with` block, which closes it.
    """
    keywords = checked_keywords(options)
    if is_world(Path(name)) and not keywords:
        return World(Path(name))

    # These load the readers of every format, which a world's folder does not need.
    from farshore.api.opening import open_or_make
    from farshore.importing.source import ImportOptions

    return open_or_make(os.fspath(name), ImportOptions(**keywords))
