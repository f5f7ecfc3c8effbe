"""When `ensure_baked` bakes, for each need."""

from contextlib import contextmanager

import numpy as np
import pytest

from farshore.baking.staleness import BakeNeed, ensure_baked, is_stale
from farshore.world.schema import ImpostorTable
from farshore.world.world import UnwritableError, World
from tests.support import terrains
from tests.support.archives import block, write_oar
from tests.support.built_up import impostor_rows


@pytest.fixture
def world(tmp_path):
    """A world of one cell that was never baked."""
    with terrains.imported_world(tmp_path, np.full((256, 256), 30, np.float32)) as world:
        yield world


def bake_and_make_stale(world):
    ensure_baked(world)
    world.set_properties(baked=0)


@contextmanager
def another_writer(folder):
    with World(folder) as other, other.writing():
        yield


@pytest.mark.parametrize("need", BakeNeed)
def test_a_new_world_is_baked_unless_an_edit_asks(world, need):
    ensure_baked(world, need)
    assert is_stale(world) == (need is BakeNeed.CURRENT_IF_BAKED_BEFORE)


@pytest.mark.parametrize("need", BakeNeed)
def test_a_stale_world_is_baked_unless_any_bake_will_do(world, need):
    bake_and_make_stale(world)
    ensure_baked(world, need)
    assert is_stale(world) == (need is BakeNeed.OPENING_VIEW)


def test_a_current_world_needs_no_writing(world):
    ensure_baked(world, BakeNeed.CURRENT_WITH_SMALL_GROUPS)
    with another_writer(world.folder):
        for need in BakeNeed:
            ensure_baked(world, need)
    assert world.properties.bakes == 1


def test_small_groups_are_baked_only_when_one_is_asked_for(world):
    ensure_baked(world)
    ensure_baked(world, BakeNeed.CURRENT_WITH_SMALL_GROUPS, group=999)
    assert not world.properties.bakes_small
    ensure_baked(world, BakeNeed.CURRENT_WITH_SMALL_GROUPS)
    assert world.properties.bakes_small


def test_only_a_viewer_settles_for_the_last_bake_and_only_if_there_is_one(world, caplog):
    with another_writer(world.folder), pytest.raises(UnwritableError):
        ensure_baked(world, BakeNeed.CURRENT_IF_WRITABLE)
    bake_and_make_stale(world)
    with another_writer(world.folder):
        ensure_baked(world, BakeNeed.CURRENT_IF_WRITABLE)
        assert "as it was last baked" in caplog.text
        with pytest.raises(UnwritableError):
            ensure_baked(world, BakeNeed.CURRENT)


def test_the_opening_view_flies_over_what_looks_largest_and_leaves_the_rest(farshore, tmp_path, monkeypatch):
    monkeypatch.setattr("farshore.baking.overflight.planning._MAX_OPENING_OVERFLIGHTS", 1)
    hut = block((400, 100, 32), (4, 4, 4))
    tower = block((650, 100, 80), (10, 10, 100))
    write_oar("a.oar", heights=np.full((256, 5 * 256), 30), objects=[hut, tower])
    assert farshore("import", "a.oar", "-o", "w", "--no-bake").code == 0
    with World(tmp_path / "w") as world:
        ensure_baked(world, BakeNeed.OPENING_VIEW)
        assert is_stale(world)
    assert impostor_rows("w", ImpostorTable.col, level="high") == [(2,)]
