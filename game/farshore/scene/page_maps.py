"""The textures of the arc's pages, which the meshes of ring 1 share, so that their ground looks as the arc's does."""

from collections.abc import Collection
from dataclasses import dataclass

from panda3d.core import Texture

from farshore.world.cells import Block


@dataclass(frozen=True, eq=False)
class PageMaps:
    """The textures of one set of pages."""

    block: Block  # the cells that they cover
    textures: dict[str, Texture]  # by the names of their uniforms
    features: Collection[str]  # those of surface.glsl that they have maps for
