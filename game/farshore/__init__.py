"""Farshore: fly a huge world and see to its far shore.

Each name below is imported on first use, so that importing this package is quick and changes no setting of Panda3D's.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from farshore.api.imports import ImportSummary, import_world
    from farshore.api.landscape import Landscape
    from farshore.api.rays import RayHit
    from farshore.api.worlds import open_world
    from farshore.common.errors import FarshoreError
    from farshore.world.world import World

__all__ = ["FarshoreError", "ImportSummary", "Landscape", "RayHit", "World", "import_world", "open_world"]

_MODULES = {
    "FarshoreError": "farshore.common.errors",
    "ImportSummary": "farshore.api.imports",
    "Landscape": "farshore.api.landscape",
    "RayHit": "farshore.api.rays",
    "World": "farshore.world.world",
    "import_world": "farshore.api.imports",
    "open_world": "farshore.api.worlds",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'farshore' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
