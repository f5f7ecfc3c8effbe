"""The textures of a tile's ground and water: its colour, its normals, and where it is wet."""

import io

import numpy as np
from PIL import Image

from farshore.common.arrays import Bytes, Floats
from farshore.exporting.textures import jpeg_file
from farshore.formats.scenes import SceneMaterial, SceneTexture
from farshore.lighting.water import ABSORPTION, DEEP_WATER
from farshore.terrain.relief import DEPTH_CHANNEL, DRY, SHORE_SCALE
from farshore.world.cells import CELL
from farshore.world.packing import unpack_picture, unpack_planar_maps
from farshore.world.records import ImpostorFace
from farshore.world.store import AssetId, Store

WATER_ROUGHNESS = 0.2  # Land has 1.

_JPEG_QUALITY = 85
_PATH_FOR_A_METRE = 1.9  # the metres that light travels for each of depth, down and back, in a slanting view
_SHORE_CODES = 4  # of the depth channel, over which land turns to water; that is about 12 cm
_MAX_EMISSIVE_SIDE = 512


def _transmitted() -> Floats:
    """Return (3, 256): the share of the bed's light that shows at each value of the depth channel."""
    share = ((np.arange(256) - DRY) / 127).clip(0, 0.999)
    metres = SHORE_SCALE * share / (1 - share)
    shares: Floats = np.exp(-np.outer(ABSORPTION, metres) * _PATH_FOR_A_METRE)
    return shares


def _painted() -> Bytes:
    """Return (3, 256 x 256): the colour that shows for each value of the depth channel, and each of the bed."""
    transmitted = _transmitted()[..., None]
    bed = (np.arange(256) / 255) ** 2
    linear = np.reshape(DEEP_WATER, (3, 1, 1)) * (1 - transmitted) + bed * transmitted
    stored: Bytes = np.rint(np.sqrt(linear) * 255).astype(np.uint8)
    return stored.reshape(3, -1)


_PAINTED = _painted()
_WETNESS = ((np.arange(256) - DRY) / _SHORE_CODES).clip(0, 1)
_ROUGHNESS = np.rint((1 - _WETNESS * (1 - WATER_ROUGHNESS)) * 255).astype(np.uint8)
_SQUARED_SLOPES = np.add.outer(*[((np.arange(256) - 128) / 127) ** 2] * 2)
_NORMAL_Z = np.rint(np.sqrt((1 - _SQUARED_SLOPES).clip(0)) * 127 + 128).astype(np.uint8).ravel()  # by its x and y


def ground_material(store: Store, pictures: ImpostorFace, relief: AssetId) -> SceneMaterial:
    """Return the material of a tile's ground and water. What would be the same all over needs no texture."""
    maps = unpack_planar_maps(store.get(relief))
    depth = maps[..., DEPTH_CHANNEL]
    colour = _colour(store.get(pictures.colour), depth)
    emissive = pictures.emissive and jpeg_file(store.get(pictures.emissive), "emissive", _MAX_EMISSIVE_SIDE)
    material = SceneMaterial("ground", colour, emissive or None)
    if depth.min() >= DRY + _SHORE_CODES:
        return material._replace(roughness=WATER_ROUGHNESS)
    material = material._replace(normal_map=_jpeg("normals", _normals(maps[..., 0], maps[..., 1], depth)))
    if depth.max() <= DRY:
        return material
    return material._replace(roughness_map=_jpeg("roughness", [_ROUGHNESS.take(depth)]))


def _colour(stored: bytes, depth: Bytes) -> SceneTexture:
    """Return the ground's colour, with its water painted over it."""
    if depth.max() <= DRY:
        return SceneTexture("colour.jpg", stored)
    channels = list(unpack_picture(stored).transpose(2, 0, 1))
    side = len(channels[0])
    if side != CELL:
        depth = np.asarray(Image.fromarray(depth).resize((side, side), Image.Resampling.BILINEAR))
    rows = depth.astype(np.uint16) << 8
    return _jpeg("colour", [table.take(rows | own) for table, own in zip(_PAINTED, channels, strict=True)])


def _normals(east: Bytes, north: Bytes, depth: Bytes) -> list[Bytes]:
    """Return the three channels of a normal map, in which water is level."""
    is_dry = depth <= DRY
    east = np.where(is_dry, east, np.uint8(128))
    north = np.where(is_dry, north, np.uint8(128))
    return [east, north, _NORMAL_Z.take(east.astype(np.uint16) << 8 | north)]


def _jpeg(name: str, channels: list[Bytes]) -> SceneTexture:
    """Return one grey channel or three of colour, whose row 0 is south, as a file."""
    bands = [Image.fromarray(np.ascontiguousarray(channel[::-1])) for channel in channels]
    picture = Image.merge("RGB", bands) if len(bands) > 1 else bands[0]
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    return SceneTexture(f"{name}.jpg", file.getvalue())
