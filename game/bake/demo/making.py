from pathlib import Path

from game.bake.additions.landmarks import LIGHTHOUSE, Siting, add_landmark
from game.bake.demo import ARCHIPELAGO_GROUP
from game.bake.demo.archipelago import Settled
from game.bake.importing.importer import import_sources
from game.bake.importing.source import ImportOptions
from game.bake.importing.terrain import cells_source, rounded
from game.terrain import circuit
from game.world.arranging import name_group
from game.world.cells import Block
from game.world.world import World


def make_demo(name: str, folder: Path) -> None:
    (_make_circuit if name == "circuit" else _make_archipelago)(folder)


def _make_circuit(folder: Path) -> None:
    land, block = circuit.Circuit(), Block(0, 0, circuit.CELLS, circuit.CELLS)
    source = cells_source("Circuit", block, lambda col, row: rounded(land.samples(col, row)), circuit.COVER)
    source.water = circuit.WATER
    import_sources(folder, [source], ImportOptions(wrap=True))
    with World(folder) as world:
        world.set_properties(start=circuit.START)


def _make_archipelago(folder: Path) -> None:
    settled = Settled()
    # Under Second Life's rules, the group that touches only at a corner is one of its own.
    import_sources(folder, settled.sources(), ImportOptions(rules="sl"))
    with World(folder) as world:
        world.set_properties(start=settled.start)
        name_group(world, "Gullhaven", ARCHIPELAGO_GROUP)
        for x, y, _ in settled.lights:
            add_landmark(world, LIGHTHOUSE, None, Siting((x, y)))
