"""The table of export targets.

A target's module is imported only when it is used, so that `--help` stays quick. Each has a small function for that,
because mypy and the builder of the standalone program follow an import statement, but not a name in a string.
"""

from collections import defaultdict

from farshore.exporting.targets.interface import Exporter, ExportTarget


def _load_dae() -> Exporter:
    from farshore.exporting.targets.dae import export

    return export


def _load_glb() -> Exporter:
    from farshore.exporting.targets.glb import export

    return export


def _load_sculpt() -> Exporter:
    from farshore.exporting.targets.sculpt import export

    return export


def _load_oar() -> Exporter:
    from farshore.exporting.targets.oar import export

    return export


def _load_scene() -> Exporter:
    from farshore.exporting.targets.scene import export

    return export


def _load_maptiles() -> Exporter:
    from farshore.exporting.targets.maptiles import export

    return export


TARGETS = {
    "dae": ExportTarget("for the uploader", _load_dae),
    "glb": ExportTarget("for the uploader", _load_glb),
    "sculpt": ExportTarget("for an index in Second Life", _load_sculpt),
    "oar": ExportTarget("for OpenSimulator", _load_oar),
    "scene": ExportTarget("for one GLB of a whole group", _load_scene),
    "maptiles": ExportTarget("for a grid's map", _load_maptiles),
}
DEFAULT_TARGET = "dae"


def describe_targets() -> str:
    """Return the help of `--format`: one sentence, in which targets of the same purpose stand together."""
    names_by_purpose = defaultdict(list)
    for name, target in TARGETS.items():
        names_by_purpose[target.purpose].append(name)
    *others, last = [f"{' or '.join(names)} {purpose}" for purpose, names in names_by_purpose.items()]
    return f"{', '.join(others)}, or {last}."
