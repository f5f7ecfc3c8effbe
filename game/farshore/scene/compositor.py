"""The copying of a scene, which is drawn offscreen, into a window that belongs to someone else."""

from __future__ import annotations

from typing import Any

from panda3d.core import (
    Camera,
    CardMaker,
    DisplayRegion,
    GraphicsOutput,
    NodePath,
    OmniBoundingVolume,
    SamplerState,
    Texture,
)

from farshore.scene.display import make_buffer
from farshore.scene.shading import shader

_SORT_LEAD = 10  # How far before the host's output the buffer is sorted, so that it is drawn first.


class Compositor:
    """An offscreen buffer, and a card that copies it to a display region just behind the host's own.

    The buffer has the size of the host's region. Whatever the host draws there lands on top of the copy.
    With a `depth` texture, the buffer keeps its depth in that too.
    """

    def __init__(self, host_region: DisplayRegion, multisamples: int, depth: Texture | None = None) -> None:
        self._multisamples = multisamples
        self._depth = depth
        self._picture = Texture("picture")
        self._picture.minfilter = SamplerState.FT_linear
        self._picture.magfilter = SamplerState.FT_linear

        root: NodePath[Any] = NodePath("compositor")
        self._camera = root.attach_new_node(Camera("compositor"))
        self.card = _full_screen_card(root)
        self.card.set_shader(shader("screen", "screen"))
        self.card.set_shader_inputs(picture=self._picture, drawn=(1, 1))

        self._attach(host_region)
        self.buffer = self._make_buffer()

    def follow(self, host_region: DisplayRegion) -> None:
        """Match the place and size of the host's region. This may replace `buffer`."""
        if host_region != self._host_region:
            self._detach()
            self._attach(host_region)
        self._region.dimensions = host_region.dimensions
        if _pixel_size(host_region) != tuple(self.buffer.get_size()):
            self._remove_buffer()
            self.buffer = self._make_buffer()
        self.buffer.sort = self._host_output.sort - _SORT_LEAD

    def show(self, drawn_size: tuple[int, int]) -> None:
        """Stretch this many pixels, from the buffer's bottom left corner, over the host's region."""
        self.card.set_shader_input("drawn", drawn_size)
        self._region.active = True

    def close(self) -> None:
        """Remove the buffer and the display region, and leave the host's region as it was."""
        self._detach()
        self._remove_buffer()

    def _attach(self, host_region: DisplayRegion) -> None:
        self._host_region = host_region
        self._host_output = host_region.window
        self._region = self._host_output.make_display_region(host_region.dimensions)
        self._region.sort = host_region.sort - 1
        self._region.camera = self._camera
        self._region.active = False  # There is nothing to copy until the first `show`.
        # The copy covers every pixel, and a clear that came after it would erase it.
        self._host_cleared_colour = host_region.get_clear_color_active()
        self._host_cleared_depth = host_region.get_clear_depth_active()
        host_region.set_clear_color_active(False)
        host_region.set_clear_depth_active(False)

    def _detach(self) -> None:
        self._host_output.remove_display_region(self._region)
        self._host_region.set_clear_color_active(self._host_cleared_colour)
        self._host_region.set_clear_depth_active(self._host_cleared_depth)

    def _make_buffer(self) -> GraphicsOutput:
        size = _pixel_size(self._host_region)
        buffer = make_buffer(size, multisamples=self._multisamples, host=self._host_output.get_host())
        buffer.add_render_texture(self._picture, GraphicsOutput.RTM_bind_or_copy)
        if self._depth is not None:
            buffer.add_render_texture(self._depth, GraphicsOutput.RTM_bind_or_copy, GraphicsOutput.RTP_depth)
        return buffer

    def _remove_buffer(self) -> None:
        self.buffer.engine.remove_window(self.buffer)


def _pixel_size(region: DisplayRegion) -> tuple[int, int]:
    """Return a region's width and height. A minimised window has none, but a buffer needs some."""
    return max(region.get_pixel_width(), 1), max(region.get_pixel_height(), 1)


def _full_screen_card(parent: NodePath[Any]) -> NodePath[Any]:
    """Make a card that is never culled. Its shader places it, whatever the camera."""
    maker = CardMaker("picture")
    maker.set_frame_fullscreen_quad()
    card = parent.attach_new_node(maker.generate())
    card.node().set_bounds(OmniBoundingVolume())
    card.node().final = True
    card.set_depth_test(False)
    card.set_depth_write(False)
    return card
