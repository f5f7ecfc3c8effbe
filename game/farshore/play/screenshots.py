"""Saving what the window shows."""

from datetime import datetime
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from panda3d.core import GraphicsWindow
from PIL import Image

from farshore.common.outputs import write_outputs
from farshore.common.resources import pictures_folder
from farshore.scene.frames import draw_frame

_PNG_COMPRESSION = 3  # of 9; the game stands still while the file is written


def save_screenshot(base: ShowBase, window: GraphicsWindow) -> Path:
    """Save the window's picture, without any overlay, in the user's pictures folder. Return the file's path."""
    now = datetime.now()
    hundredths = now.microsecond // 10_000
    path = pictures_folder() / f"{now:%Y-%m-%d %H.%M.%S}.{hundredths:02}.png"
    picture = _picture_without_overlays(base, window)
    write_outputs({path: lambda file: picture.save(file, "PNG", compress_level=_PNG_COMPRESSION)})
    return path


def _picture_without_overlays(base: ShowBase, window: GraphicsWindow) -> Image.Image:
    base.aspect2d.hide()
    draw_frame()
    draw_frame()  # This flips the first frame onto the screen.
    base.aspect2d.show()
    texture = window.get_screenshot()
    size = texture.get_x_size(), texture.get_y_size()
    bottom_up = Image.frombytes("RGB", size, bytes(texture.get_ram_image_as("RGB")))
    return bottom_up.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
