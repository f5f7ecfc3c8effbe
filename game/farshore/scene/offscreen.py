"""Pictures and distances of a scene, with no window."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.core import (
    DisplayRegion,
    GraphicsEngine,
    GraphicsOutput,
    NodePath,
    RenderState,
    ShaderAttrib,
    Texture,
    TransformState,
)

from farshore.common.arrays import Bytes, Floats
from farshore.geometry.pose import Pose
from farshore.scene.display import is_software, make_buffer, shared_host
from farshore.scene.frames import draw_frame
from farshore.scene.headroom import require_memory
from farshore.scene.scene import Scene
from farshore.scene.settings import Settings, View
from farshore.world.world import World

_READ_BACK_BYTES = 12  # of a pixel: the engine's copy, ours, and the one that is saved


class Workload(NamedTuple):
    triangles: int
    draw_calls: int


class OffscreenRenderer:
    def __init__(self, world: World, settings: Settings, host: GraphicsOutput | None = None) -> None:
        """`host` is the context to draw in, if not the shared one."""
        self._size = settings.size
        self._host = host or shared_host()
        require_memory(settings.size, _READ_BACK_BYTES)  # before the buffer takes what loading the scene needs
        quality = settings.quality_on(is_software(self._host))
        self.buffer = make_buffer(settings.size, multisamples=quality.multisamples, host=self._host)
        self.buffer.active = False
        self._floats: GraphicsOutput | None = None
        self.scene = Scene(world, settings, self.buffer)

    def __enter__(self) -> "OffscreenRenderer":
        return self

    def __exit__(self, *_: object) -> None:
        self.scene.__exit__()
        for buffer in filter(None, (self.buffer, self._floats)):
            GraphicsEngine.get_global_ptr().remove_window(buffer)

    @property
    def driver_name(self) -> str:
        return self.buffer.get_gsg().driver_renderer

    def aim(self, pose: Pose) -> None:
        """Move the camera, and wait until all that it needs is loaded."""
        self.scene.look(pose, settle=True)

    def picture(self) -> Bytes:
        """(h, w, 3) RGB, top row first."""
        return np.ascontiguousarray(capture(self.buffer)[..., 2::-1])

    def distances(self) -> Floats:
        """(h, w) float32, top row first: metres along each pixel's ray, and inf for the sky."""
        if self._floats is None:
            self._floats = make_buffer(self._size, floats=True, host=self._host)
            self.scene.cameras.show_in(self._floats)
        view = self.scene.view
        self.scene.set_view(View.DISTANCE)
        metres = capture(self._floats)[..., 0]
        self.scene.set_view(view)
        return np.where(metres > 0, metres, np.float32(np.inf))


def workload(regions: Iterable[DisplayRegion]) -> Workload:
    """What the engine drew for their last frame."""
    triangles = calls = 0
    for graph in filter(None, (region.make_cull_result_graph() for region in regions)):
        path: Any
        for path in NodePath(graph).find_all_matches("**/+GeomNode"):
            copies = max(path.get_net_state().get_attrib(ShaderAttrib).get_instance_count(), 1)
            for geom in path.node().get_geoms():
                triangles += copies * geom.get_primitive(0).get_num_faces()
                calls += 1
    return Workload(triangles, calls)


def capture(buffer: GraphicsOutput) -> NDArray[Any]:
    """Draw one frame into the buffer, and return it as (h, w, channels) in the engine's BGRA order."""
    if buffer.count_textures() == 0:
        require_memory((buffer.get_x_size(), buffer.get_y_size()), _READ_BACK_BYTES)
        buffer.add_render_texture(Texture(), GraphicsOutput.RTM_triggered_copy_ram)
    buffer.active = True
    buffer.trigger_copy()
    try:
        draw_frame()
    finally:
        buffer.active = False
    # ShowBase does this for a window. Spent states would keep their textures alive.
    TransformState.garbage_collect()
    RenderState.garbage_collect()
    texture = buffer.get_texture()
    dtype = np.float32 if texture.component_type == Texture.T_float else np.uint8
    pixels = np.asarray(texture.get_ram_image()).view(dtype)
    return pixels.reshape(texture.get_y_size(), texture.get_x_size(), -1)[::-1].copy()
