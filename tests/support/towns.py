"""Generated regions to measure on."""

import time
from contextlib import contextmanager

import numpy as np
import trimesh

from farshore.baking.baker import bake
from farshore.importing.gathering import gathered
from farshore.importing.importer import import_sources
from farshore.importing.source import Contents, ImportOptions, Source, SourceRegion
from farshore.importing.terrain import cutter
from farshore.procedural.towns.streets import Town, lay_out
from farshore.world.cells import Block
from farshore.world.schema import CellTable, JobTable
from farshore.world.world import World
from tests.support import archives, terrains
from tests.support.archives import linked, new_uuid, part, texture_entry

SITE = (2, 2)  # the built-up cell, in the middle of 5 x 5
# A real object's XML holds some 60 more fields, which a reader must still get through.
_FILLER = "".join(f"<Field{number}><UUID>{new_uuid(number)}</UUID></Field{number}>" for number in range(50))


def textures(count, side, rng):
    smooth = (np.kron(rng.integers(60, 255, (16, 16, 3)), np.ones((side // 16, side // 16, 1))) for _ in range(count))
    return {new_uuid(number): archives.jpeg2000(pixels) for number, pixels in enumerate(smooth)}


def prim_region(prims, seed=1):
    """The files of an archive. Half its prims are plain, and the rest are each cut or hollowed in their own way."""
    rng = np.random.default_rng(seed)
    assets, side = textures(40, 64, rng), 256 * max(round((prims / 15_000) ** 0.5), 1)

    def prim(at):
        shape = rng.choice(list(archives.SHAPES), p=[0.6, 0.2, 0.03, 0.08, 0.05, 0.02, 0.02])
        own = (
            {"ProfileHollow": rng.integers(20) * 2500, "ProfileBegin": rng.integers(40) * 625}
            if rng.random() < 0.5
            else {}
        )
        entry = texture_entry(new_uuid(int(rng.integers(40))), (*rng.integers(150, 256, 3), 255), rng.integers(1, 5, 2))
        xml = part(at, rng.lognormal(0, 0.8, 3).round(3), rng.normal(size=4).round(4), shape, entry, **own)
        return xml.replace("<Shape>", _FILLER + "<Shape>")

    places = np.column_stack([rng.uniform(0, side, (prims // 10, 2)), np.full(prims // 10, 34)])
    objects = [linked(prim(place), *map(prim, rng.uniform(-4, 4, (9, 3)))) for place in places]
    return archives.oar_files("Prims", np.full((side, side), 30), assets, objects=objects)


def mesh_region(triangles, pictures, seed=1):
    """Lumpy balls of 1,280 triangles with three coarser levels, each its own asset."""
    rng = np.random.default_rng(seed)
    assets, objects = textures(pictures, 512, rng), []
    balls = [trimesh.creation.icosphere(divisions, 0.4) for divisions in (3, 2, 1, 0)]
    for number in range(triangles // 1280):
        levels = [[(ball.vertices * rng.uniform(0.9, 1.2, (len(ball.vertices), 1)), ball.faces)] for ball in balls]
        assets[new_uuid(10**6 + number)] = archives.llmesh(*levels)
        entry, place = texture_entry(new_uuid(number % pictures)), (*rng.uniform(0, 256, 2), 32)
        objects.append(linked(part(place, rng.uniform(1, 9, 3), entry=entry, sculpt=(new_uuid(10**6 + number), 5))))
    return archives.oar_files("Meshes", None, assets, objects=objects)


def town_source():
    """Houses on a gentle slope, beside a few towers."""
    y, x = np.mgrid[:256, :256]
    heights = (24 + 0.03 * x + 1.5 * np.sin(y / 40)).astype(np.float32)

    def ground(x, y):
        return 24 + 0.03 * x + 1.5 * np.sin(y / 40)

    prims = lay_out(Town(90, 92, 100, 8), ground, 20, 1) + lay_out(Town(170, 178, 80, 8, storeys=120), ground, 20, 2)
    prims = [prim for prim in prims if min(prim.position[:2]) > 4 and max(prim.position[:2]) < 252]

    def contents(asset_writer):
        return [Contents(cutter(heights, 1, 1, wrap=False), objects={(0, 0): asset_writer.put_objects(prims)})]

    return Source("town", [SourceRegion("Town", Block(0, 0, 1, 1))], contents)


@contextmanager
def sited(folder, archive=None):
    """An archive or the town amid sea floor, the same with no objects, and the seconds that its overflight took."""
    worlds, options = [], ImportOptions(cell=SITE, replace=True)
    for name in ("built", "bare"):
        terrains.imported_world(folder / name, np.zeros((1280, 1280), np.float32), water=20).index.close()
        if archive:
            with gathered([str(archive)], options) as (sources, _):
                import_sources(folder / name, sources, options)
        else:
            import_sources(folder / name, [town_source()], options)
        worlds.append(World(folder / name))
    with worlds[0] as built, worlds[1] as bare:
        bare.run(CellTable.update(objects=None))
        bake(bare), bake(built)
        yield built, bare, fly_again(built)


def fly_again(world):
    """Returns the seconds that it took."""
    flights = [key for key, result in world.rows(JobTable.select(JobTable.key, JobTable.result)) if b"roofs" in result]
    world.run(JobTable.delete().where(JobTable.key.in_(flights)))
    start = time.perf_counter()
    bake(world)
    return time.perf_counter() - start
