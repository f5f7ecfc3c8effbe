"""Farshore's own trees and grasses. An archive holds only a plant's species, and leaves its look to the viewer."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from farshore.geometry.materials import MAX_FACES, Material
from farshore.geometry.meshes import PrimMesh
from farshore.geometry.model import GRADES
from farshore.geometry.plant_parts import Builder, broadleaf, conifer, palm, tuft
from farshore.geometry.prims import GRASS, Vector

LEAVES = "leaves"  # stands in place of a UUID, for a texture that comes with Farshore
MAX_GRASS_WIDTH = 8.0  # metres; grass has few blades, which would be far apart over a wider area
USUAL_TREE_DIAGONAL = 20  # metres; a tree whose prim has this diagonal grows to its species' height

_BARK = Material(LEAVES, tint=(128, 102, 80, 255), repeats=(2, 1))


class Species(NamedTuple):
    """How one kind of plant looks."""

    build: Builder
    height: float  # metres
    leaf_colour: tuple[int, int, int]  # sRGB


_BUSH = broadleaf(width=1.3, bottom=0.0)
_FERN = tuft(spread=0.05, width=0.25, droop=0.6, count=16)
_WEED = tuft(spread=0.25, width=0.06, droop=0.1, count=24)

# These are in the order of a grid's species numbers.
_TREES = (
    Species(conifer, 43, (62, 100, 60)),  # pine
    Species(broadleaf(width=0.9, bottom=0.25), 10, (92, 130, 58)),  # oak
    Species(_BUSH, 6, (86, 126, 60)),  # tropical bush
    Species(palm, 13, (98, 140, 58)),
    Species(broadleaf(width=0.85, bottom=0.3), 10, (214, 196, 190)),  # dogwood
    Species(_BUSH, 4, (104, 136, 62)),  # second tropical bush
    Species(palm, 14, (86, 132, 62)),
    Species(broadleaf(width=0.6, bottom=0.35), 23, (70, 106, 62)),  # cypress
    Species(broadleaf(width=0.3, bottom=0.08), 20, (60, 96, 58)),  # slender cypress
    Species(conifer, 45, (72, 108, 58)),  # second pine
    Species(broadleaf(width=0.9, bottom=0.35), 14, (116, 148, 76)),  # plumeria
    Species(conifer, 8, (176, 196, 190)),  # winter pine
    Species(broadleaf(width=0.5, bottom=0.3), 8, (196, 192, 178)),  # winter aspen
    Species(conifer, 4, (160, 186, 176)),  # second winter pine
    Species(broadleaf(width=0.5, bottom=0.45), 31, (104, 132, 96)),  # eucalyptus
    Species(_FERN, 3, (82, 134, 62)),
    Species(_WEED, 3, (76, 120, 64)),  # eelgrass
    Species(_FERN, 2, (70, 116, 72)),  # sea sword
    Species(_WEED, 5, (104, 104, 50)),  # kelp
    Species(_WEED, 3, (164, 164, 98)),  # beach grass
    Species(_WEED, 5, (92, 100, 52)),  # second kelp
)
_GRASS = Species(tuft(spread=0.5, width=0.035, droop=0.1, count=64), 0.7, (112, 146, 68))


@cache
def plant_meshes(number: int) -> list[PrimMesh]:
    """Return the mesh of a species at each grade. It is 1 m tall, and stands on the origin."""
    build = _species(number).build
    return [build(np.random.default_rng(number), grade) for grade in range(GRADES)]


@cache
def plant_materials(number: int) -> tuple[Material, ...]:
    """Return the material of each face of a species: bark for the first, and leaves for all others."""
    leaves = Material(LEAVES, tint=(*_species(number).leaf_colour, 255), repeats=(3, 1.5))
    return (_BARK,) + (leaves,) * (MAX_FACES - 1)


def plant_size(number: int, scale: Vector) -> Vector:
    """Return the metres along each axis by which a species' mesh is scaled, for a prim of this scale."""
    if number >= GRASS:
        width, depth, _ = scale
        return min(width, MAX_GRASS_WIDTH), min(depth, MAX_GRASS_WIDTH), _GRASS.height
    height = 1 / USUAL_TREE_DIAGONAL * math.hypot(*scale) * _species(number).height
    return height, height, height


def _species(number: int) -> Species:
    return _GRASS if number >= GRASS else _TREES[number % len(_TREES)]
