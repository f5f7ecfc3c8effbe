"""Trees of nodes as the JSON files of 3D Tiles 1.1."""

import hashlib
from typing import Any

import msgspec

from farshore.exporting.site.contents import Content
from farshore.exporting.site.tree import Node

TILES_FOLDER = "tiles/"

_EARTH_RADIUS = 6_378_137.0  # metres, at the equator
_LODS_IN_A_FILE = 3  # So no file lists more than 85 tiles, with their cells' further levels.
_BOX_MARGIN = 0.01  # metres, which covers the rounding of vertices
_HASH_BYTES = 12

Json = dict[str, Any]


class Tilesets:
    """Collects the files of some trees. All are named by their content, and are two folders down from the site's."""

    def __init__(self, cell_width: float) -> None:
        self.files: dict[str, bytes] = {}  # the tilesets
        self.contents: dict[str, Content] = {}  # what each glTF file is to hold
        self._cell_width = cell_width

    def add(self, root: Node) -> str:
        """Add a tree, and return the name of its first file."""
        return self._add_file(self._tile(root))

    def add_linking(self, root: Node, files: list[str]) -> str:
        """Add a file whose root's children have been added under these names, and return its own name."""
        return self._add_file(self._linking(root, [f"../../{name}" for name in files]))

    def on_the_globe(self, root: Node, files: list[str], middle: tuple[float, float]) -> bytes:
        """Return the site's own tileset, which does as `add_linking` does.

        Most viewers show a globe. So the world is laid on it, with this middle at 0° north and 0° east, out at sea.
        """
        east, north = middle
        columns = [(0, 1, 0, 0), (0, 0, 1, 0), (1, 0, 0, 0), (_EARTH_RADIUS, -east, -north, 1)]
        transform = [number for column in columns for number in column]
        return _tileset(self._linking(root, files) | {"transform": transform})

    def _linking(self, root: Node, addresses: list[str]) -> Json:
        links = [self._link(child, address) for child, address in zip(root.children, addresses, strict=True)]
        return self._bare_tile(root) | {"refine": "ADD", "children": links}

    def _tile(self, node: Node) -> Json:
        tile = self._bare_tile(node)
        tile["refine"] = "REPLACE" if node.content else "ADD"
        if node.content:
            name = _file_name(node.content.digest(), "glb")
            self.contents[name] = node.content
            tile["content"] = {"uri": f"../../{name}"}
        if node.children:  # A group's top tiles are in its first file, so that a whole view needs no other.
            tile["children"] = list(map(self._child if node.content else self._tile, node.children))
        return tile

    def _child(self, node: Node) -> Json:
        if node.lod and node.lod % _LODS_IN_A_FILE == 0:
            return self._link(node, f"../../{self.add(node)}")
        return self._tile(node)

    def _link(self, node: Node, address: str) -> Json:
        return self._bare_tile(node) | {"content": {"uri": address}}

    def _bare_tile(self, node: Node) -> Json:
        block = node.block
        half_width = block.cols * self._cell_width / 2
        half_depth = block.rows * self._cell_width / 2
        half_height = (node.high - node.low) / 2
        middle = block.col * self._cell_width + half_width, block.row * self._cell_width + half_depth
        x, y, z = half_width + _BOX_MARGIN, half_depth + _BOX_MARGIN, round(half_height + 2 * _BOX_MARGIN, 2)
        box = [*middle, round(node.low + half_height, 2), x, 0, 0, 0, y, 0, 0, 0, z]
        return {"boundingVolume": {"box": box}, "geometricError": round(node.error, 3)}

    def _add_file(self, root: Json) -> str:
        content = _tileset(root)
        name = _file_name(hashlib.blake2b(content, digest_size=_HASH_BYTES).hexdigest(), "json")
        self.files[name] = content
        return name


def _tileset(root: Json) -> bytes:
    _, _, _, half_width, _, _, _, half_depth, *_ = root["boundingVolume"]["box"]
    error = max(2 * half_width, 2 * half_depth, root["geometricError"])  # that of drawing nothing
    asset = {"version": "1.1", "generator": "Farshore"}
    return msgspec.json.encode({"asset": asset, "geometricError": error, "root": root})


def _file_name(digest: str, ending: str) -> str:
    return f"{TILES_FOLDER}{digest[:2]}/{digest}.{ending}"
