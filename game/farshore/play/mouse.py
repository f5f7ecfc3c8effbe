"""Mouse look, in whichever way the window system allows."""

import os
import sys
from typing import NamedTuple

from panda3d.core import GraphicsWindow, WindowProperties

_MAX_DRIFT = 1 / 8  # of the window; a pointer is put back from there, long before a quick move can reach an edge


class Motion(NamedTuple):
    """How far the mouse has moved, in pixels."""

    right: float = 0.0
    down: float = 0.0


class Mouse:
    """Measures the motion that turns the view: all of it while the mouse is captured, and a drag while it is free."""

    def __init__(self, window: GraphicsWindow) -> None:
        self.is_dragging = False
        self._window = window
        self._is_captured = False
        self._last_position: tuple[float, float] | None = None
        self._last_mode = window.get_properties().mouse_mode
        # XWayland ignores a request to move the pointer, and the view would spin.
        self._can_capture = not os.environ.get("WAYLAND_DISPLAY")

    def capture(self, captured: bool) -> None:
        """Hide the pointer and keep it in the window, or set it free."""
        self._is_captured = captured and self._can_capture
        if not self._is_captured:
            self._request_mode(WindowProperties.M_absolute)
        elif sys.platform == "win32":
            # Windows has no relative mode, and drops a request for it without rejecting it.
            self._request_mode(WindowProperties.M_confined)
        else:
            if sys.platform == "darwin":
                # macOS pins the pointer where it is. Outside the window, a click would go to another program.
                self._centre_pointer()
            self._request_mode(WindowProperties.M_relative)
        self._last_position = None

    def take_motion(self) -> Motion:
        """Return the motion since the last call."""
        self._confine_if_rejected()
        pointer = self._window.get_pointer(0)
        mode = self._window.get_properties().mouse_mode
        before = self._last_position if mode == self._last_mode else None  # A change of mode moves the origin.
        self._last_position = (pointer.x, pointer.y) if pointer.in_window else None
        self._last_mode = mode
        if before is None or not pointer.in_window or not (self._is_captured or self.is_dragging):
            return Motion()
        if self._is_captured and mode != WindowProperties.M_relative:
            self._keep_from_edges(pointer.x, pointer.y)
        x_before, y_before = before
        return Motion(right=pointer.x - x_before, down=pointer.y - y_before)

    def _confine_if_rejected(self) -> None:
        """Fall back to a confined pointer, since not every X server has a relative mode."""
        if self._is_captured and self._window.get_rejected_properties().has_mouse_mode():
            self._window.clear_rejected_properties()
            self._request_mode(WindowProperties.M_confined)

    def _keep_from_edges(self, x: float, y: float) -> None:
        width, height = self._window.get_size()
        if abs(x - width / 2) > width * _MAX_DRIFT or abs(y - height / 2) > height * _MAX_DRIFT:
            self._centre_pointer()

    def _centre_pointer(self) -> None:
        width, height = self._window.get_size()
        if self._window.move_pointer(0, width // 2, height // 2):
            self._last_position = width // 2, height // 2

    def _request_mode(self, mode: int) -> None:
        self._window.request_properties(WindowProperties(cursor_hidden=self._is_captured, mouse_mode=mode))
