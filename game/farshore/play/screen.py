"""The picture behind the HUD. It is drawn offscreen, at whatever resolution keeps the game playable."""

from __future__ import annotations

import statistics

from direct.showbase.ShowBase import ShowBase
from panda3d.core import CardMaker, GraphicsOutput, SamplerState, Texture

from farshore.scene.display import is_software, make_buffer
from farshore.scene.scene import Scene
from farshore.scene.settings import Settings
from farshore.scene.shading import shader

_SLOWEST_FRAME = 1 / 16.5  # seconds
_SOFTWARE_WIDTH = 640  # pixels to start with
_LEAST_SCALE = 0.35
_FRAMES = 12  # that are timed before each change


class Screen:
    def __init__(self, base: ShowBase) -> None:
        self._base, self._texture = base, Texture("screen")
        self._texture.minfilter = self._texture.magfilter = SamplerState.FT_linear
        card = CardMaker("screen")
        card.set_frame_fullscreen_quad()
        self._card = base.render2d.attach_new_node(card.generate(), sort=-1)
        self._card.set_shader(shader("screen", "screen"))
        self._card.set_shader_inputs(picture=self._texture, drawn=(1, 1))
        self._card.hide()
        self._made: tuple[GraphicsOutput, tuple[int, int], int] | None = None
        self._times: list[float] = []
        self.scale = 1.0

    def reset(self, settings: Settings) -> None:
        assert self._base.win is not None
        slow = settings.quality == "auto" and is_software(self._base.win)
        self.scale = min(_SOFTWARE_WIDTH / self._base.win.get_x_size(), 1.0) if slow else 1.0

    def buffer(self, multisamples: int) -> GraphicsOutput:
        """Of the window's size."""
        assert self._base.win is not None
        size = max(self._base.win.get_x_size(), 1), max(self._base.win.get_y_size(), 1)
        if self._made is None or self._made[1:] != (size, multisamples):
            if self._made:
                self._base.graphicsEngine.remove_window(self._made[0])
            buffer = make_buffer(size, multisamples=multisamples, host=self._base.win)
            buffer.sort = -10
            buffer.add_render_texture(self._texture, GraphicsOutput.RTM_bind_or_copy)
            self._made = buffer, size, multisamples
        return self._made[0]

    def show(self, scene: Scene, multisamples: int, frame_time: float | None, covered: bool) -> None:
        """frame_time: of the last frame, if the resolution may follow it."""
        self._times += [frame_time] if frame_time else []
        if len(self._times) >= _FRAMES:
            pace, self._times = _SLOWEST_FRAME / statistics.median(self._times), []
            if not 0.99 < pace < 1.18:
                self.scale = min(max(round(self.scale * min(pace * 0.95, 1.25) ** 0.6, 2), _LEAST_SCALE), 1.0)
        buffer = self.buffer(multisamples)
        buffer.active = not covered
        scene.show_in(buffer, self.scale)
        self._card.set_shader_input("drawn", tuple(scene.regions[0].get_pixel_size()))
        self._card.show()

    def hide(self) -> None:
        """Show no scene, until `show` is called again."""
        self._card.hide()
