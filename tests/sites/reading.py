"""Reading a site's 3D Tiles as the specification says, with trimesh and none of our code."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh


class SiteTile(NamedTuple):
    """A tile that has a glTF file, with the next such tiles under it."""

    path: Path
    low: np.ndarray  # the corners of its box
    high: np.ndarray
    error: float
    children: list

    def meshes(self):
        """Return its meshes, with Z up."""
        scene = trimesh.load(self.path, process=False)
        y_up_to_z_up = trimesh.transformations.rotation_matrix(np.pi / 2, (1, 0, 0))
        meshes = []
        for node in scene.graph.nodes_geometry:
            transform, name = scene.graph[node]
            meshes.append(scene.geometry[name].apply_transform(y_up_to_z_up @ transform))
        return meshes

    def corners(self, without=()):
        """Return (n, 3, 3): the corners of its triangles, but for those of the materials with these names."""
        return np.concatenate([mesh.triangles for mesh in self.meshes() if mesh.visual.material.name not in without])


def top_tiles(path):
    """Return the first tiles with glTF files in a tileset, through any that it links to."""
    path = Path(path)
    tileset = json.loads(path.read_bytes())
    assert tileset["asset"]["version"] == "1.1"
    return _tiles_from(tileset["root"], path.parent)


def every_tile(tiles):
    """Return these tiles and all under them."""
    return [found for tile in tiles for found in (tile, *every_tile(tile.children))]


def leaves(tiles):
    return [tile for tile in every_tile(tiles) if not tile.children]


def first_hits(corners, origins, direction):
    """Return the metres along parallel rays to the nearest triangle that faces them, by Moeller and Trumbore."""
    first, second, third = corners.transpose(1, 0, 2)
    across = np.cross(direction, third - first)
    determinant = ((second - first) * across).sum(axis=1)
    faces = determinant > 1e-9
    first, second, third, across, determinant = (part[faces] for part in (first, second, third, across, determinant))
    distances = []
    for origin in origins:
        offset = origin - first
        u = (offset * across).sum(axis=1) / determinant
        turned = np.cross(offset, second - first)
        v = turned @ direction / determinant
        t = ((third - first) * turned).sum(axis=1) / determinant
        distances.append(t[(u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9) & (t > 0)].min(initial=np.inf))
    return np.array(distances)


def _tiles_from(tile, folder):
    children = [found for child in tile.get("children", ()) for found in _tiles_from(child, folder)]
    if "content" not in tile:
        return children
    path = (folder / tile["content"]["uri"]).resolve()
    if path.suffix == ".json":
        return top_tiles(path)
    assert tile["refine"] == "REPLACE"
    box = np.reshape(tile["boundingVolume"]["box"], (4, 3))
    half = np.abs(box[1:]).sum(axis=0)
    return [SiteTile(path, box[0] - half, box[0] + half, tile["geometricError"], children)]
