"""Trees of leaf cards, clusters of them in one mesh, sculpted shrubs and flower beds."""

from typing import NamedTuple

import numpy as np

from tests.support.archives import jpeg2000
from tests.support.dense_archive import Face, Look, Upload, entry_of
from tests.support.dense_shapes import UP, Shape, joined, moved, rectangles, tube, two_sided, unit
from tests.support.dense_textures import encoded, flower_clump, leaf_spray, mottled


class Species(NamedTuple):
    """A kind of tree. Lengths are metres, but for a leaf's, which are shares of a card's side."""

    height: float
    crown_radius: float
    bare_share: float  # of the height, below the crown
    bark: tuple
    leaves: tuple
    leaf_length: float = 0.075
    leaf_width: float = 0.045
    blossom: tuple | None = None
    is_conifer: bool = False


SPECIES = {
    "oak": Species(15, 6.5, 0.3, (92, 74, 56), (70, 98, 44)),
    "birch": Species(16, 3.6, 0.35, (176, 172, 162), (110, 134, 58), 0.06, 0.035),
    "spruce": Species(20, 5, 0.12, (70, 58, 48), (46, 74, 50), 0.08, 0.014, is_conifer=True),
    "cherry": Species(9, 4.8, 0.3, (78, 54, 48), (110, 140, 64), blossom=(226, 160, 184)),
    "maple": Species(12, 5, 0.3, (96, 82, 68), (160, 92, 42), 0.07, 0.06),
}
PETALS = [(214, 48, 52), (244, 204, 60), (140, 96, 200), (240, 238, 232)]
TREES_IN_CLUSTER = 20
CLUSTER_RADIUS = 20  # metres
_CYLINDER = 4  # as a sculpt type
_GOLDEN_ANGLE = 2.39996  # radians; successive turns by it never line up
_ROOT_DEPTH = 2.5  # metres of trunk below the foot, so that a tree can stand on a slope


class Tree(NamedTuple):
    """The two faces of a tree."""

    wood: Shape
    leaves: Shape


class Nursery:
    """Makes plants for an archive. Its textures are `side` pixels across, and `detail` scales the count of cards."""

    def __init__(self, archive, rng, side, detail):
        self._archive = archive
        self._rng = rng
        self._detail = detail
        self._bark = {}
        self._leaves = {}
        for number, (name, species) in enumerate(SPECIES.items()):
            spray = leaf_spray(rng, side, species.leaves, species.leaf_length, species.leaf_width, species.blossom)
            self._bark[name] = self._look(mottled(rng, side, species.bark, stretch=8))
            # Makers mask some leaves, and leave others to be blended, as a texture with alpha is by default.
            self._leaves[name] = self._look(spray, is_masked=number % 2 == 0)
        self._flowers = [self._look(flower_clump(rng, side, petals), is_masked=True) for petals in PETALS]

    def tree(self, name):
        """Add the mesh of one new tree."""
        return self._add_tree(name, _grow(self._rng, SPECIES[name], self._detail))

    def cluster(self, name):
        """Add one mesh of twenty trees."""
        trees = []
        for number in range(TREES_IN_CLUSTER):
            radius = CLUSTER_RADIUS * np.sqrt((number + 0.5) / TREES_IN_CLUSTER)
            foot = radius * _level_direction(number * _GOLDEN_ANGLE) + self._rng.normal(0, 1, 3) * (1, 1, 0)
            tree = _grow(self._rng, SPECIES[name], self._detail * 0.4)
            trees.append(Tree(moved(tree.wood, foot), moved(tree.leaves, foot)))
        wood = joined([tree.wood for tree in trees])
        leaves = joined([tree.leaves for tree in trees])
        return self._add_tree(name, Tree(wood, leaves))

    def flower_bed(self):
        """Add an oval of two kinds of flowers, about 9 by 5 m."""
        faces = []
        for kind in self._rng.choice(len(self._flowers), 2, replace=False):
            count = max(round(140 * self._detail), 8)
            spots = _level_direction(self._rng.uniform(0, 2 * np.pi, count)) * np.sqrt(self._rng.random((count, 1)))
            across = _level_direction(self._rng.uniform(0, 2 * np.pi, count)) * 0.55
            along = (UP + self._rng.normal(0, 0.3, (count, 3))) * 0.5
            cards = rectangles(spots * (4.5, 2.5, 0) + along, across, along)
            cards = cards._replace(normals=unit(cards.normals * 0.3 + UP))
            faces.append(Face(two_sided(cards), self._flowers[kind]))
        return self._archive.add_mesh(faces)

    def sculpted_shrub(self, name):
        """Add a sculpt that is folded to and fro through its axis, with one spray of leaves on each fold."""
        folds = 32  # A viewer reads every other pixel of a map of 64.
        edges = _level_direction(np.arange(folds) * (np.pi + np.pi / folds * 2)) / 2
        points = edges.repeat(2, axis=0) + np.linspace(0.5, -0.5, 2 * folds)[:, None, None] * UP
        asset = self._archive.add_texture(jpeg2000(np.rint((points + 0.5) * 255)))
        entry = entry_of([self._leaves[name]], repeats=(folds, 1))
        return Upload(asset, _CYLINDER, UP * 1.0, np.array([3.6, 3.6, 3.0]), entry, triangles=2 * folds**2)

    def _add_tree(self, name, tree):
        return self._archive.add_mesh([Face(tree.wood, self._bark[name]), Face(tree.leaves, self._leaves[name])])

    def _look(self, pixels, is_masked=False):
        look = Look(self._archive.add_texture(encoded(pixels)))
        return look._replace(material=self._archive.mask_material) if is_masked else look


def _grow(rng, species, detail):
    """Return a tree that stands on the origin: a trunk, branches that reach its crown's outline, and cards on them."""
    height = species.height * rng.uniform(0.8, 1.15)
    trunk = np.linspace(-_ROOT_DEPTH * UP, height * 0.92 * UP, 7) + rng.normal(0, 0.12, (7, 3)) * (1, 1, 0)
    girth = height * 0.026
    wood = [tube(trunk, np.linspace(girth, 0.03, len(trunk)), sides=7)]
    leaves = []
    branches = max(round(36 * np.sqrt(detail)), 6)
    for number in range(branches):
        path = _branch(rng, species, height, (number + 0.5) / branches, number * _GOLDEN_ANGLE)
        wood.append(tube(path, girth * np.array([0.32, 0.2, 0.05]), sides=4))
        leaves.append(_cards(rng, species, path, detail))
    cards = joined(leaves)
    # Normals that point out of the crown light it as one round mass.
    outward = unit(cards.positions - UP * height * 0.45)
    return Tree(joined(wood), two_sided(cards._replace(normals=unit(outward + 0.5 * UP))))


def _branch(rng, species, height, share, angle):
    """Return the three points of a branch whose tip is `share` of the way up the crown."""
    tip_height = height * (species.bare_share + (1 - species.bare_share) * share)
    outline = 1.02 - share if species.is_conifer else np.sqrt(1 - (1.7 * share - 0.7) ** 2)
    reach = species.crown_radius * outline * rng.uniform(0.75, 1.05)
    rise = -0.2 * reach if species.is_conifer else 0.55 * reach
    start = UP * np.clip(tip_height - rise, height * species.bare_share * 0.8, height * 0.9)
    tip = _level_direction(angle) * reach + UP * tip_height
    return np.array([start, (start + tip) / 2 - UP * 0.08 * reach, tip])


def _cards(rng, species, path, detail):
    """Return the leaf cards of a branch. Fewer cards are larger, so that the crown stays as full."""
    start, _, tip = path
    count = max(round(13 * np.sqrt(detail)), 3)
    half_side = species.crown_radius * 0.17 / detail**0.35
    scatter = 0.05 if species.is_conifer else 0.11
    centres = start + (tip - start) * rng.uniform(0.35, 1, (count, 1))
    centres += rng.normal(0, species.crown_radius * scatter, (count, 3))
    along = unit(unit(tip - start) + rng.normal(0, 0.6, (count, 3)))
    across = unit(np.cross(along, rng.normal(size=(count, 3))))
    return rectangles(centres, across * half_side, along * half_side)


def _level_direction(angles):
    return np.stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)], axis=-1)
