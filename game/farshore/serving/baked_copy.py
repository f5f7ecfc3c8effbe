"""A private copy of a world that lacks some impostors, since the server may not bake the world itself."""

import logging
import os
import shutil
from pathlib import Path

from farshore.baking.baker import bake
from farshore.baking.staleness import has_every_impostor
from farshore.common.errors import FarshoreError
from farshore.world.migrations import write_migrated_copy
from farshore.world.store import Store
from farshore.world.world import INDEX, World, derived_store, source_store

_STATE_FILE = "copied-from"

log = logging.getLogger(__name__)


def baked_copy(world: World, folder: Path, state: str) -> World:
    """Open a copy that has every impostor. The one in this folder will do if it is of the same state of the world."""
    stamp = folder / _STATE_FILE
    if not (stamp.exists() and stamp.read_text() == state):
        log.info("%s lacks some impostors, so a copy is baked. `farshore bake --all` on it spares that.", world.folder)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        write_migrated_copy(world.folder / INDEX, folder / INDEX)
        _share_assets(world.sources, source_store(folder))
        _share_assets(world.derived, derived_store(folder))
        stamp.write_text(state)
    with World(folder) as copy:
        if not has_every_impostor(copy):
            bake(copy, small_groups=True)
    return World(folder)


def _share_assets(store: Store, copy: Store) -> None:
    """Link each asset into the copy, which takes no room. An asset is never changed in place."""
    for name in store.names():
        try:
            source = store.path(name)
            target = copy.path(name)
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(source, target)
            except OSError:  # The cache is on another disk.
                copy.put(store.get(name))
        except FarshoreError:
            continue  # It is no asset, or a bake has just removed it. Our own bake makes it again or says so.
