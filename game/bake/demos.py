"""The two generated worlds. They go through the same import and bake as a user's."""

from pathlib import Path

from game.bake.importing.importer import import_sources
from game.bake.importing.source import ImportOptions
from game.bake.importing.terrain import cells_source, rounded
from game.terrain import archipelago, circuit
from game.world.cells import Block
from game.world.world import World

DEMO_VERSION = 1  # raise it whenever a demo's land changes, so that cached copies are made again


def make_demo(name: str, folder: Path) -> None:
    wrap = name == "circuit"
    plan, land = (circuit, circuit.Circuit()) if wrap else (archipelago, archipelago.Archipelago())
    block = Block(0, 0, plan.CELLS, plan.CELLS)
    source = cells_source(name.title(), block, lambda col, row: rounded(land.samples(col, row)), plan.COVER)
    source.water = plan.WATER
    import_sources(folder, [source], ImportOptions(wrap=wrap))
    with World(folder) as world:
        world.set_properties(start=plan.START)
