"""Writes seeded archives that stand for modern mesh regions: `python -m tests.support.dense_regions KIND FILE`.

A `size` of 1 is a whole region's worth. A smaller one has fewer things, with fewer triangles and smaller textures:
0.02 is written and baked in seconds.
"""

import argparse
from pathlib import Path

import numpy as np

from tests.support import dense_buildings
from tests.support.dense_archive import DenseArchive, Look, turned
from tests.support.dense_plants import SPECIES, Nursery
from tests.support.dense_textures import encoded, fabric, mottled, varied

_SHORE = 21  # metres; the water is at 20
_HOUSES = 36
_FURNITURE_PER_HOUSE = 11
_INDOOR_TEXTURES_PER_HOUSE = 17
_UNUSED_TEXTURES = 4400  # in the inventories of a region's objects
_STREETS = (52, 128, 204)  # metres north; each has a row of houses on either side
_WALLS = [(226, 218, 196), (160, 62, 48), (112, 140, 164), (214, 180, 104), (124, 92, 64)]
_ROOFS = [(158, 78, 54), (78, 82, 92), (116, 70, 52)]
# The ground's second layer is grass. These heights keep it from the shore to the highest hill.
_GRASSY = "".join(
    f"<ElevationLow{corner}>-10</ElevationLow{corner}><ElevationHigh{corner}>150</ElevationHigh{corner}>"
    for corner in ("SW", "NW", "SE", "NE")
)


def woods(seed=0, size=1.0):
    """Return hills with clusters of trees, single trees, sculpted shrubs and flower beds."""
    rng = np.random.default_rng(seed)
    archive = DenseArchive(rng, _hills(rng, relief=16))
    nursery = Nursery(archive, rng, _texture_side(size), _detail(size))
    clusters = [nursery.cluster(name) for name in ("spruce", "oak", "birch", "spruce")[: _count(4, size)]]
    trees = [nursery.tree(name) for name in SPECIES for _ in range(_count(3, size))]
    shrubs = [nursery.sculpted_shrub(name) for name in ("oak", "birch", "cherry")]
    beds = [nursery.flower_bed() for _ in range(_count(4, size))]

    taken = []
    _scatter(archive, rng, clusters, _count(8, size), 22, taken)
    _scatter(archive, rng, beds, _count(30, size), 4.5, taken)
    _scatter(archive, rng, trees, _count(130, size), 4.5, taken)
    _scatter(archive, rng, shrubs, _count(90, size), 1.5, taken)
    return archive


def village(seed=0, size=1.0):
    """Return streets of furnished houses, with vehicles, railings and trees, and many textures that nothing shows."""
    rng = np.random.default_rng(seed)
    archive = DenseArchive(rng, _hills(rng, relief=2.5))
    side = _texture_side(size)
    builder = _HouseBuilder(archive, rng, side, _detail(size))
    plots = [(x, street, facing) for street in _STREETS for facing in (1, -1) for x in np.linspace(43, 213, 6)]
    taken = [(x, street, 4) for street in _STREETS for x in range(0, 256, 6)]
    for plot in rng.permutation(len(plots))[: _count(_HOUSES, size)]:
        x, street, facing = plots[plot]
        builder.build(x, street, facing)
        taken.append((x, street + facing * 15, 12))

    nursery = Nursery(archive, rng, side, _detail(size))
    _scatter(archive, rng, [archive.add_mesh(dense_buildings.greenhouse())], _count(6, size), 4, taken)
    _scatter(archive, rng, [nursery.tree(name) for name in SPECIES], _count(60, size), 4.5, taken)
    _scatter(archive, rng, [nursery.flower_bed()], _count(12, size), 4.5, taken)
    _scatter(archive, rng, [nursery.sculpted_shrub("oak")], _count(30, size), 1.5, taken)

    unused = encoded(fabric(rng, side // 2))
    for _ in range(_count(_UNUSED_TEXTURES, size)):
        archive.add_texture(varied(unused, rng))
    return archive


KINDS = {"woods": woods, "village": village}


def write_dense_region(kind, path, seed=0, size=1.0, **settings):
    """Write a region of one of the KINDS, and return its path. Any other keyword is passed to `oar_files`."""
    return KINDS[kind](seed, size).write(path, f"{kind.title()} {seed}", ground=_GRASSY, **settings)


class _HouseBuilder:
    """Puts up houses, each with its own meshes and textures. A quarter of those indoors are twice `side` across."""

    def __init__(self, archive, rng, side, detail):
        self._archive = archive
        self._rng = rng
        self._detail = detail
        self._walls = [encoded(mottled(rng, side, colour, stretch=8)) for colour in _WALLS]
        self._roofs = [encoded(mottled(rng, side, colour)) for colour in _ROOFS]
        self._fabrics = [encoded(fabric(rng, side * scale)) for scale in (1, 1, 1, 2)]
        self._railing = archive.add_mesh(dense_buildings.railing())

    def build(self, x, street, facing):
        """Build a house north of a street if `facing` is 1, or south if -1, with a railing and a vehicle before it."""
        archive = self._archive
        y = street + facing * 17
        foot = np.array([x, y, archive.ground(x, y) + 0.3])
        turn = self._rng.normal(0, 0.12)
        size = (self._rng.uniform(12, 17), self._rng.uniform(8, 10), self._rng.choice([3.4, 6.0]))
        faces = dense_buildings.house(size, self._look(self._walls), self._look(self._roofs), self._detail)
        archive.place(archive.add_mesh(faces), foot, turn)
        self._furnish(foot, turn)

        front = street + facing * 7
        for along in (x - 9, x + 1, x + 9):
            archive.place(self._railing, (along, front, archive.ground(along, front)))
        vehicle = dense_buildings.vehicle(self._rng, self._look(self._walls), self._detail)
        lane = street + facing * 3
        archive.place(archive.add_mesh(vehicle), (x, lane, archive.ground(x, lane)))

    def _furnish(self, foot, turn):
        looks = [self._look(self._fabrics) for _ in range(_INDOOR_TEXTURES_PER_HOUSE)]
        for number in range(_FURNITURE_PER_HOUSE):
            faces = dense_buildings.furniture(self._rng, looks[number::_FURNITURE_PER_HOUSE], self._detail)
            spot = (number % 6 * 1.8 - 4.5, number // 6 * 4 - 2, 0.2)
            self._archive.place(self._archive.add_mesh(faces), foot + turned(spot, turn), turn)

    def _look(self, textures):
        return Look(self._archive.add_texture(varied(textures[self._rng.integers(len(textures))], self._rng)))


def _hills(rng, relief):
    """Return (256, 256) heights that rise by up to `relief` metres, and come down to the same shore on every side."""
    y, x = np.indices((256, 256))
    hills = np.zeros((256, 256))
    for east, north in rng.uniform(50, 206, (5, 2)):
        hills += rng.uniform(0.5, 1) * np.exp(-((x - east) ** 2 + (y - north) ** 2) / rng.uniform(45, 70) ** 2)
    from_border = np.minimum(np.minimum(x, 255 - x), np.minimum(y, 255 - y))
    inland = np.sin(np.minimum(from_border / 60, 1) * np.pi / 2) ** 2
    return _SHORE + inland * (1 + relief * hills / hills.max())


def _scatter(archive, rng, uploads, count, radius, taken):
    """Stand uploads in turn on free ground. `taken` lists the (x, y, radius) of what stands already, and grows."""
    for number in range(count):
        spots = rng.uniform(radius + 8, 248 - radius, (60, 2))
        others = np.array(taken or [(0, 0, 0)])
        gaps = (np.linalg.norm(spots[:, None] - others[:, :2], axis=2) - others[:, 2]).min(axis=1)
        x, y = spots[np.minimum(gaps, radius).argmax()]  # the first that is free, or else the freest
        taken.append((x, y, radius))
        upload = uploads[number % len(uploads)]
        archive.place(upload, (x, y, archive.ground(x, y) - 0.1), rng.uniform(0, 2 * np.pi), rng.uniform(0.85, 1.15))


def _count(whole, size):
    return max(round(whole * size), 1)


def _detail(size):
    return float(np.clip(np.sqrt(size), 0.1, 1))


def _texture_side(size):
    return 512 if size >= 0.25 else 64


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=float, default=1.0)
    arguments = parser.parse_args()
    write_dense_region(arguments.kind, arguments.file, arguments.seed, arguments.size)


if __name__ == "__main__":
    main()
