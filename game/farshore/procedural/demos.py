from pathlib import Path

from farshore.editing.landmarks import LIGHTHOUSE, LandmarkPlacement, add_landmark
from farshore.editing.regions import name_group
from farshore.importing.importer import import_sources
from farshore.importing.source import ImportOptions
from farshore.importing.terrain import cells_source, rounded
from farshore.procedural import ARCHIPELAGO_GROUP, circuit
from farshore.procedural.archipelago_demo import Settled
from farshore.world.cells import Block
from farshore.world.world import World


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
            add_landmark(world, LIGHTHOUSE, None, LandmarkPlacement((x, y)))
