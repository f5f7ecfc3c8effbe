"""A north-up picture of a world, from its pyramids. `map` and the game's map both draw with this."""

import colorsys
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from farshore.common.arrays import Bytes, Floats
from farshore.common.errors import FarshoreError
from farshore.common.outputs import write_outputs
from farshore.common.wording import folded, plain_text
from farshore.terrain.relief import DRY
from farshore.world import catalog
from farshore.world.catalog import TileInfo
from farshore.world.cells import CELL, Block
from farshore.world.groups import SMALLEST_WITH_IMPOSTORS
from farshore.world.packing import unpack_maps, unpack_picture
from farshore.world.snapshot import Snapshot
from farshore.world.summary import groups_of
from farshore.world.world import World

SEA, _SHALLOWS = (26, 62, 96), (84, 168, 176)
_SUN = np.array([-0.5, 0.5, 0.7], np.float32)  # from the north-west, as on any map
_NAMED_FROM = 48  # pixels of a region's width


class MapPainter:
    def __init__(self, world: World) -> None:
        self._world = world
        self.regions = Snapshot.of(world).regions
        if not self.regions:
            raise FarshoreError(f"{world.folder}: this world is empty. Add land with `farshore import`.")
        self.spellings = {name: folded(name) for name in self.regions}
        self._names = {group.id: group.name for group in groups_of(world)}
        self._cells = np.array(
            [(*cell, region_row.group) for region_row in self.regions.values() for cell in region_row.block.cells()]
        )
        smallest = 1 if world.properties.bakes_small and world.properties.baked else SMALLEST_WITH_IMPOSTORS
        self._tops = (
            catalog.every_cell(world, None, None)
            if world.properties.wrap
            else catalog.top_tiles(world, None, (), smallest)
        )

    def bounds(self, group: int | None = None) -> Block:
        own = self._cells[:, :2] if group is None else self._cells[self._cells[:, 2] == group, :2]
        return Block.around([own.min(axis=0).tolist(), own.max(axis=0).tolist()])

    def draw(
        self, west: float, north: float, scale: float, size: tuple[int, int], groups: bool, names: bool
    ) -> Image.Image:
        """west, north: its corner, in cells. scale: pixels a cell."""
        picture = Image.new("RGB", size, SEA)
        for tile_info in self._pieces(west, north, scale, size):
            left, top = (tile_info.tile.col - west) * scale, (north - tile_info.tile.row - tile_info.tile.span) * scale
            side = tile_info.tile.span * scale
            start = math.floor(max(left, 0)), math.floor(max(top, 0))
            box = *start, math.ceil(min(left + side, size[0])), math.ceil(min(top + side, size[1]))
            part = tuple(np.clip((np.array(box) - (left, top) * 2) / side, 0, 1) * CELL)
            pixels, shape = self._shaded(tile_info, groups), (box[2] - box[0], box[3] - box[1])
            own = Image.fromarray(self._covered(tile_info)).resize(shape, Image.Resampling.BOX, part)
            picture.paste(Image.fromarray(pixels).resize(shape, Image.Resampling.BILINEAR, part), box, own)
        if names:
            self._label(ImageDraw.Draw(picture), west, north, scale, size)
        return picture

    def _pieces(self, west: float, north: float, scale: float, size: tuple[int, int]) -> Iterator[TileInfo]:
        pending = list(self._tops)
        for tile_info in pending:
            _, lod, col, row = tile = tile_info.tile
            if -tile.span < col - west < size[0] / scale and 0 < north - row < size[1] / scale + tile.span:
                if lod and tile.span * scale > CELL * 1.2:
                    pending += catalog.children_of(self._world, tile)
                else:
                    yield tile_info

    def _covered(self, tile_info: TileInfo) -> Bytes:
        """A tile's picture goes on beyond its group's cells."""
        own = self._cells[self._cells[:, 2] == tile_info.tile.group, :2] - tile_info.tile[2:]
        cols, rows = own[((own >= 0) & (own < tile_info.tile.span)).all(axis=1)].T
        side = min(tile_info.tile.span, CELL)
        mask = np.zeros((side, side), np.uint8)
        mask[rows * side // tile_info.tile.span, cols * side // tile_info.tile.span] = 255
        return np.kron(mask[::-1], np.ones((CELL // side,) * 2, np.uint8))

    def _shaded(self, tile_info: TileInfo, tinted: bool) -> Bytes:
        store = self._world.derived
        colour, maps = unpack_picture(store.get(tile_info.colour), CELL), unpack_maps(store.get(tile_info.relief))
        slope = (maps[..., :2] - np.float32(128)) / 127
        light = slope @ _SUN[:2] + np.sqrt((1 - (slope * slope).sum(axis=2)).clip(0)) * _SUN[2]
        depth = ((maps[..., 4:] - np.float32(DRY)) / 95).clip(0, 1)
        water = _SHALLOWS + np.subtract(SEA, _SHALLOWS, dtype=np.float32) * depth
        pixels: Floats = np.where(depth > 0, water, colour * (0.5 + 0.85 * light[..., None]))
        if tinted:
            pixels = pixels * 0.6 + 102 * np.array(colorsys.hsv_to_rgb(tile_info.tile.group * 0.618 % 1, 0.75, 1))
        return pixels[::-1].clip(0, 255).astype(np.uint8)

    def _label(self, pen: ImageDraw.ImageDraw, west: float, north: float, scale: float, size: tuple[int, int]) -> None:
        """Groups first, and nothing over another."""
        labels = [(name, self.bounds(group), 22) for group, name in self._names.items() if name]
        labels += [
            (name, region_row.block, 13)
            for name, region_row in self.regions.items()
            if region_row.block.cols * scale >= _NAMED_FROM
        ]
        taken: list[tuple[float, float, float, float]] = []
        for name, (col, row, cols, rows), height in labels:
            at = (col + cols / 2 - west) * scale, (north - row - rows / 2) * scale
            if 0 < at[0] < size[0] and 0 < at[1] < size[1]:
                text, font = plain_text(name)[:40], ImageFont.load_default(height)
                half = min(pen.textlength(text, font) / 2 + 3, size[0] / 2)
                at = min(max(at[0], half), size[0] - half), at[1]
                left, top, right, bottom = box = pen.textbbox(at, text, font, "mm")
                if not any(left < r + 4 and right > lf - 4 and top < b and bottom > t for lf, t, r, b in taken):
                    pen.text(at, text, "white", font, "mm", stroke_width=2, stroke_fill=(16, 28, 40))
                    taken.append(box)


def save_map(world: World, path: Path, size: int, groups: bool, names: bool, around: str | None) -> Block:
    """Returns the cells that it shows."""
    chart = MapPainter(world)
    block = chart.bounds(chart.regions[Snapshot(chart.regions).find(around)].group if around else None)
    scale = min(size / max(block[2:]), CELL)
    shape = max(round(block.cols * scale), 1), max(round(block.rows * scale), 1)
    picture = chart.draw(block.col, block.row + block.rows, scale, shape, groups, names)
    write_outputs({path: lambda file: picture.save(file, "PNG", compress_level=2)})
    return block
