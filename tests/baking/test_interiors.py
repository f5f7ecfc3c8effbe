"""A sealed room's contents stay out of the impostors, even where its walls have the region's smallest triangles."""

import numpy as np
import pytest

from farshore.world.records import Level
from tests.baking.test_cards import boarded_box, mesh_prim, scattered_quads, structures_of
from tests.support import archives, towns

HUT = np.array([60, 60, 34])
HUT_SIZE = np.array([6, 6, 6])
PAINTING = (62.7, 60, 34)  # It hangs on the east wall.
CROWN = (160, 160, 45)
LEAF_TEXTURE = archives.new_uuid(98)
WHITE = (255, 255, 255)


def bake_hut(folder, crown_texture, contents):
    """Return the middles of the triangles of a hut's `high`, from the hut's middle. A crown of larger ones is near."""
    leaf = np.tile(np.array([(40, 160, 40, 255), (40, 160, 40, 0)]).repeat(8, axis=0), (16, 1, 1))
    assets = {
        archives.new_uuid(99): archives.jpeg2000(np.full((16, 16, 3), 255)),
        LEAF_TEXTURE: archives.jpeg2000(leaf),
        archives.new_uuid(10): archives.llmesh([boarded_box()]),
        archives.new_uuid(11): archives.llmesh([scattered_quads(2_000, 0.45, 0.02, 11)]),
    }
    objects = [mesh_prim(10, HUT, HUT_SIZE, WHITE), *contents]
    for number in range(4):
        assets[archives.new_uuid(number)] = archives.llmesh([scattered_quads(8_000, 0.45, 0.025, number)])
        entry = archives.texture_entry(crown_texture)
        objects.append(
            archives.linked(archives.part(CROWN, (20, 20, 20), entry=entry, sculpt=(archives.new_uuid(number), 5)))
        )
    archive = archives.write_oar(folder / "a.oar", np.full((256, 256), 30), assets=assets, objects=objects)
    with towns.sited(folder, archive) as site:
        model, _ = structures_of(site.built, Level.HIGH)
    return model.positions[model.triangles].mean(axis=1) - HUT


@pytest.mark.parametrize(
    ("crown_texture", "contents", "reach"),
    [
        pytest.param(LEAF_TEXTURE, [archives.block(PAINTING, (0.05, 2, 2))], 2.8, id="a painting, and leaves"),
        pytest.param(
            archives.new_uuid(99),
            [archives.block(HUT, (1, 1, 1)), mesh_prim(11, HUT, (3, 3, 3), WHITE)],
            2.0,
            id="furniture, and solid boards",
        ),
    ],
)
def test_nothing_indoors_is_kept(tmp_path, crown_texture, contents, reach):
    distances = np.abs(bake_hut(tmp_path, crown_texture, contents)).max(axis=1)
    assert (distances < 3.2).any()
    assert not (distances < reach).any()
