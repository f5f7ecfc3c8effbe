"""Has Mesa's software renderer begin on a frame's pixels while the main thread still sends it triangles.

Left alone it waits for the whole frame, and one core idles meanwhile. Panda3D has no call for this but OpenGL's own.
"""

from __future__ import annotations

import ctypes
import sys
from functools import cache
from typing import Any

from panda3d.core import CallbackNode, CullBinManager, OmniBoundingVolume, PythonCallbackObject

from farshore.scene.display import is_software
from farshore.scene.scene import Scene

_BIN_SORTS = {"farshore after objects": 7, "farshore after the arc": 12, "farshore after tiles": 17}

for _name, _sort in _BIN_SORTS.items():
    CullBinManager.get_global_ptr().add_bin(_name, CullBinManager.BT_unsorted, _sort)


class Flushes:
    """A flush after each part of the scene that a pass draws."""

    def __init__(self, scene: Scene) -> None:
        self.is_enabled = True
        self.were_in_last_frame = False  # The engine crashes if it is asked for the `workload` of such a frame.
        self._node = scene.root.attach_new_node("flushes")
        if is_software(scene.regions[0].window) and sys.platform == "linux":
            for name in _BIN_SORTS:
                flush = CallbackNode(name)
                flush.cull_callback = PythonCallbackObject(self._cull)
                flush.draw_callback = PythonCallbackObject(_flush)
                flush.set_bounds(OmniBoundingVolume())
                self._node.attach_new_node(flush).set_bin(name, 0)

    def close(self) -> None:
        """Remove the nodes, whose callbacks would keep them alive."""
        self._node.get_children().detach()

    def _cull(self, callback_data: Any) -> None:
        self.were_in_last_frame = self.is_enabled
        if self.is_enabled:
            callback_data.upcall()


def _flush(callback_data: Any) -> None:
    callback_data.set_lost_state(False)  # Otherwise the engine would send all its state again.
    _opengl().glFlush()


@cache
def _opengl() -> ctypes.CDLL:
    return ctypes.CDLL("libGL.so.1")
