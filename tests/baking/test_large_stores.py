"""A store of many assets is too slow to search for damage at every bake."""

from farshore.baking import baker
from farshore.baking.baker import bake
from farshore.world.schema import BakedCellTable
from tests.support import terrains


def test_a_large_store_is_searched_for_damage_only_once_a_file_has_gone_or_on_request(tmp_path, monkeypatch):
    monkeypatch.setattr(baker, "_MAX_WATCHED_ASSETS", 1)
    with terrains.baked_world(tmp_path, terrains.rough(512)[:256]) as world:
        reliefs = world.rows(BakedCellTable.select(BakedCellTable.relief))  # Each is the one asset of a job.
        first, second = (world.derived.path(asset) for (asset,) in reliefs)
        first.write_bytes(b"damaged")
        assert bake(world).built == 0
        assert bake(world, verify=True).built == 1
        first.write_bytes(b"damaged")
        second.unlink()
        assert bake(world).built == 2
