"""Mouse look, in whichever way the window system allows."""

import os
import sys

from panda3d.core import GraphicsWindow, WindowProperties


class Mouse:
    """While captured, every motion turns the view. While free, dragging does."""

    def __init__(self, window: GraphicsWindow) -> None:
        self._window = window
        self._last: tuple[float, float] | None = None
        self._mode = window.get_properties().mouse_mode
        self.captured = False
        self.dragging = False
        # XWayland ignores a request to move the pointer, and the view would spin.
        self.can_capture = not os.environ.get("WAYLAND_DISPLAY")

    def capture(self, captured: bool) -> None:
        self.captured = captured and self.can_capture
        if not self.captured:
            self._request(WindowProperties.M_absolute)
        elif sys.platform == "win32":
            # Windows has no relative mode, and drops a request for it without rejecting it.
            self._request(WindowProperties.M_confined)
        else:
            if sys.platform == "darwin":
                # macOS pins the pointer where it is. Outside the window, a click would go to another program.
                self._centre_pointer()
            self._request(WindowProperties.M_relative)
        self._last = None

    def take_motion(self) -> tuple[float, float]:
        """Pixels right and down since the last call."""
        if self.captured and self._window.get_rejected_properties().has_mouse_mode():
            self._window.clear_rejected_properties()
            self._request(WindowProperties.M_confined)  # not every X server has a relative mode
        pointer, mode = self._window.get_pointer(0), self._window.get_properties().mouse_mode
        # A change of mode moves the pointer's origin.
        last = self._last if mode == self._mode else None
        self._last, self._mode = (pointer.x, pointer.y) if pointer.in_window else None, mode
        if last is None or self._last is None or not (self.captured or self.dragging):
            return 0.0, 0.0
        if self.captured and mode != WindowProperties.M_relative:
            self._keep_from_edges(*self._last)
        return pointer.x - last[0], pointer.y - last[1]

    def _keep_from_edges(self, x: float, y: float) -> None:
        width, height = self._window.get_size()
        if abs(x - width / 2) > width / 8 or abs(y - height / 2) > height / 8:
            self._centre_pointer()

    def _centre_pointer(self) -> None:
        width, height = self._window.get_size()
        if self._window.move_pointer(0, width // 2, height // 2):
            self._last = width // 2, height // 2

    def _request(self, mode: int) -> None:
        self._window.request_properties(WindowProperties(cursor_hidden=self.captured, mouse_mode=mode))
