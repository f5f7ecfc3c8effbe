"""Arrays into textures. Mipmaps are made by the caller's worker, off the frame."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from panda3d.core import CPTA_uchar, SamplerState, Texture
from PIL import Image

from farshore.common.arrays import Bytes, Floats
from farshore.common.resources import DATA


class Mipmapped:
    """An RGBA picture, ready for the engine."""

    def __init__(self, rgba: Bytes) -> None:
        self.height, self.width, _ = rgba.shape
        # As CMYK, Pillow treats all four channels alike, where in RGBA it would weight by alpha.
        red, green, blue, alpha = Image.frombytes("CMYK", (self.width, self.height), rgba.tobytes()).split()
        level = Image.merge("CMYK", (blue, green, red, alpha))
        self.levels = [level.tobytes()]  # BGRA, finest first
        while max(level.size) > 1:
            size = max(level.width // 2, 1), max(level.height // 2, 1)
            even = level.width % 2 == level.height % 2 == 0
            level = level.reduce(2) if even else level.resize(size, Image.Resampling.BOX)
            self.levels.append(level.tobytes())


def picture_texture(picture: Mipmapped, anisotropy: int, repeat: bool = False) -> Texture:
    texture = Texture()
    texture.setup_2d_texture(picture.width, picture.height, Texture.T_unsigned_byte, Texture.F_rgba8)
    return _with_wrap(_filled(texture, picture.levels, anisotropy), repeat)


class Stack:
    """Pictures of one size, as the layers of one texture."""

    def __init__(self, layers: Sequence[Mipmapped]) -> None:
        self.width, self.height, self.count = layers[0].width, layers[0].height, len(layers)
        self.levels = [b"".join(level) for level in zip(*(layer.levels for layer in layers), strict=True)]


def stack_texture(stack: Stack, anisotropy: int, repeat: bool = True) -> Texture:
    texture = Texture()
    texture.setup_2d_texture_array(stack.width, stack.height, stack.count, Texture.T_unsigned_byte, Texture.F_rgba8)
    return _with_wrap(_filled(texture, stack.levels, anisotropy), repeat)


def _filled(texture: Texture, levels: Sequence[bytes], anisotropy: int) -> Texture:
    texture.set_ram_image(levels[0])
    for number, level in enumerate(levels[1:], 1):
        texture.set_ram_mipmap_image(number, _shared(level), len(level) // texture.get_z_size())
    # Only a software renderer goes without anisotropy, and blending two mipmaps would double its work.
    texture.minfilter = (
        SamplerState.FT_linear_mipmap_linear if anisotropy > 1 else SamplerState.FT_linear_mipmap_nearest
    )
    texture.anisotropic_degree = anisotropy
    texture.keep_ram_image = False  # the driver has its own copy
    return texture


def height_texture(points: Floats, repeat: bool) -> Texture:
    texture = Texture()
    texture.setup_2d_texture(points.shape[1], points.shape[0], Texture.T_float, Texture.F_r32)
    texture.set_ram_image(np.ascontiguousarray(points, np.float32).data)
    texture.minfilter = SamplerState.FT_linear
    return _with_wrap(texture, repeat)


def fill_with_colours(texture: Texture, colours: Floats) -> None:
    """(h, w, 3) linear floats."""
    texture.setup_2d_texture(colours.shape[1], colours.shape[0], Texture.T_float, Texture.F_rgb32)
    texture.set_ram_image(np.ascontiguousarray(colours[..., ::-1], np.float32).data)
    texture.minfilter = SamplerState.FT_linear
    _with_wrap(texture, repeat=False)


def table_texture(levels: list[Floats]) -> Texture:
    """Unfiltered floats, with one table in each mipmap."""
    texture = height_texture(levels[0], repeat=False)
    for number in range(1, texture.get_expected_num_mipmap_levels()):
        size = texture.get_expected_mipmap_y_size(number), texture.get_expected_mipmap_x_size(number)
        table = levels[number] if number < len(levels) else np.zeros(size, np.float32)
        texture.set_ram_mipmap_image(number, _shared(table.tobytes()))
    texture.minfilter, texture.magfilter = SamplerState.FT_nearest_mipmap_nearest, SamplerState.FT_nearest
    return texture


@cache
def pattern_texture(name: str, anisotropy: int) -> Texture:
    """One of the seamless textures in models/."""
    with Image.open(DATA / "models" / name) as picture:
        texture = picture_texture(Mipmapped(np.asarray(picture.convert("RGBA"))[::-1]), anisotropy, repeat=True)
    texture.keep_ram_image = True  # it serves every context
    return texture


def _shared(data: bytes) -> CPTA_uchar:
    return CPTA_uchar(data)  # type: ignore[arg-type]  # the stubs omit the buffer protocol


def _with_wrap(texture: Texture, repeat: bool) -> Texture:
    texture.magfilter = SamplerState.FT_linear
    texture.wrap_u = texture.wrap_v = SamplerState.WM_repeat if repeat else SamplerState.WM_clamp
    return texture
