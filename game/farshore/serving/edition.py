"""What the server gives out, and keeping that in step with a world that other programs write."""

import hashlib
import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from farshore.baking.staleness import has_every_impostor, is_stale
from farshore.common.errors import explain
from farshore.common.resources import cache_folder
from farshore.exporting.site.options import SiteOptions
from farshore.exporting.site.plan import excluded_cells
from farshore.exporting.site.publishing import check_publishable, publish
from farshore.serving.baked_copy import baked_copy
from farshore.serving.impostor_index import ImpostorIndex
from farshore.world.world import INDEX, World

POLL_SECONDS = 2.0
WAIT_FOR_BAKE_SECONDS = 60.0  # A world that stays unbaked for longer is baked as a copy.

log = logging.getLogger(__name__)

OpeningView = Callable[[World, SiteOptions], SiteOptions]  # returns the options with their `start`


class Edition(NamedTuple):
    """A world's site and its index, as they were at one moment."""

    folder: Path
    impostor_index: ImpostorIndex


class Editions:
    """Makes a world's first edition, and can then make another after each bake. They are kept in the user's cache."""

    def __init__(self, world_folder: Path, options: SiteOptions, with_opening_view: OpeningView) -> None:
        self._world_folder = world_folder
        self._options = options
        self._with_opening_view = with_opening_view
        digest = hashlib.sha256(ascii((world_folder.resolve(), options)).encode()).hexdigest()[:16]
        self._cache = cache_folder() / "sites" / digest
        self._state = self._state_of_index()
        self._unbaked_since: float | None = None
        with World(world_folder) as world:
            self.current = self._made_of(world)

    def follow_world(self) -> None:
        """Renew `current` for ever. The last edition stays while the world cannot be read."""
        last_fault = None
        while True:
            time.sleep(POLL_SECONDS)
            try:
                self.renew_if_changed()
            except Exception as error:  # Another program may be in the midst of replacing the world.
                if str(error) != last_fault:
                    log.warning("%s The site stays as it was.", explain(error))
                last_fault = str(error)

    def renew_if_changed(self) -> None:
        """Make another edition if the world has changed, and either has been baked or seems to be left unbaked."""
        state = self._state_of_index()
        now = time.monotonic()
        has_waited = self._unbaked_since is not None and now - self._unbaked_since >= WAIT_FOR_BAKE_SECONDS
        has_changed = state != self._state
        if not (has_changed or has_waited):
            return
        self._state = state
        self._unbaked_since = None
        with World(self._world_folder) as world:
            if has_changed and is_stale(world):
                self._unbaked_since = now
            else:
                self.current = self._made_of(world)
                log.info("The site shows the world as it is now.")

    def _state_of_index(self) -> str:
        facts = (self._world_folder / INDEX).stat()
        return f"{facts.st_ino} {facts.st_size} {facts.st_mtime_ns}"

    def _made_of(self, world: World) -> Edition:
        check_publishable(world, self._options)
        if has_every_impostor(world):
            return self._published(world)
        with baked_copy(world, self._cache / "world", self._state) as copy:
            return self._published(copy)

    def _published(self, world: World) -> Edition:
        site = self._cache / "site"
        publish(world, site, self._with_opening_view(world, self._options))
        index = ImpostorIndex(world, excluded_cells(world, self._options.exclude))
        return Edition(site, index)
