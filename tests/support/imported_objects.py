"""The import of a few objects, and what became of them."""

from pathlib import Path

from farshore.lod.grades import triangle_table
from farshore.world import catalog
from farshore.world.models import unpack_model
from farshore.world.world import World
from tests.support.archives import write_oar


def named(name, xml):
    """Return an object's XML with this name for each of its prims."""
    return xml.replace("Thing", name)


def imported(farshore, *things, **region):
    """Import an archive of these objects into the world `w`, and return the outcome of the command."""
    outcome = farshore("import", write_oar("a.oar", objects=things, **region), "-o", "w")
    assert outcome.code == 0, outcome.err
    return outcome


def triangles_of_each_prim(cell=(0, 0)):
    """Return how many triangles each prim of a cell in the world `w` has at its finest grade."""
    with World(Path("w")) as world:
        model = unpack_model(world.derived.get(catalog.meshed_objects_at(world, cell).model))
    return triangle_table(model)[:, 0].tolist()
