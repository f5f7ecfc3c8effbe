"""The two generated worlds. They go through the same import and bake as a user's."""

from pathlib import Path

from game.bake.importer import import_sheets
from game.bake.sheets import ImportOptions, Sheet, rounded
from game.terrain import archipelago, circuit
from game.world.world import World

DEMO_VERSION = 1  # raise it whenever a demo's land changes, so that cached copies are made again


def make_demo(name: str, folder: Path) -> None:
    wrap = name == "circuit"
    plan, land = (circuit, circuit.Circuit()) if wrap else (archipelago, archipelago.Archipelago())
    sheet = Sheet(
        origin=name,
        name=name.title(),
        cols=plan.CELLS,
        rows=plan.CELLS,
        spacing=1.0,
        water=plan.WATER,
        samples=lambda col, row: rounded(land.samples(col, row)),
        cover=plan.COVER,
    )
    import_sheets(folder, [sheet], ImportOptions(wrap=wrap, replace=True))
    with World(folder) as world:
        world.set_properties(start=plan.START)
