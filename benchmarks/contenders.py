"""Farshore's ground and Panda3D's ShaderTerrainMesh, behind one interface and one fragment shader."""

import time
from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
from panda3d.core import (
    Camera,
    GraphicsEngine,
    NodePath,
    PerspectiveLens,
    SamplerState,
    Shader,
    ShaderTerrainMesh,
    Texture,
    load_prc_file_data,
)

from farshore.common.resources import DATA
from farshore.scene.display import make_buffer
from farshore.scene.offscreen import capture, workload
from farshore.scene.scene import Scene
from farshore.scene.settings import Settings
from farshore.scene.shading import Uniforms, header

SIZE = 1280, 720  # pixels
FOV = 75.0  # degrees across

_HERE = Path(__file__).parent
_STM_NEAR_PLANE = 0.5  # metres
_NO_WATER = -1e4  # metres above the eye, which is below any ground

# Without the first line ShaderTerrainMesh chooses its levels wrongly. The others keep its per-frame table small.
load_prc_file_data("", "gl-coordinate-system default\nstm-max-views 1\nstm-max-chunk-count 4096")


class Contender(ABC):
    """A way to draw terrain. It draws into `screen` to be timed, and into `float_screen` to have its error measured."""

    def __init__(self, name):
        self.name = name
        self.screen = make_buffer(SIZE)
        self.float_screen = make_buffer(SIZE, floats=True)
        self.regions = []  # the display regions in `screen`, which a subclass makes
        for buffer in (self.screen, self.float_screen):
            buffer.set_clear_color_active(True)
            buffer.set_clear_color((0, 0, 0, 0))
            buffer.active = False

    @abstractmethod
    def aim(self, pose, settle):
        """Get ready to draw from a pose. With `settle`, wait until everything is loaded."""

    def distances(self, pose):
        """Return (height, width) metres along each pixel's ray, with inf for the sky."""
        self.aim(pose, settle=True)
        metres = capture(self.float_screen)[..., 0]
        return np.where(metres > 0, metres, np.inf)

    def frame_seconds(self, path):
        """Return the mean time of a frame along these poses, with all its work and the wait for the last pixel."""
        self.aim(path[0], settle=True)
        capture(self.screen)
        engine = GraphicsEngine.get_global_ptr()
        self.screen.active = True
        start = time.perf_counter()
        for pose in path[:-1]:
            self.aim(pose, settle=False)
            engine.render_frame()
        self.aim(path[-1], settle=False)
        capture(self.screen)
        return (time.perf_counter() - start) / len(path)

    def triangles(self):
        """Return how many triangles the last frame had."""
        return workload(self.regions).triangles

    def close(self):
        for buffer in (self.screen, self.float_screen):
            GraphicsEngine.get_global_ptr().remove_window(buffer)


class FarshoreContender(Contender):
    """The game's own scene, without its sky and with the plain fragment shader."""

    def __init__(self, world, **settings):
        super().__init__("Farshore, " + ", ".join(f"{name} {value}" for name, value in settings.items()))
        self._scene = Scene(world, Settings.load(size=SIZE, fov=FOV, **settings), self.screen)
        self._scene.cameras.show_in(self.float_screen)
        self._scene.sky.node.hide()
        self.regions = self._scene.regions
        _shade_plainly(self._scene.ground.arc_node.node, "arc.vert.glsl")
        _shade_plainly(self._scene.ground.tiles.node, "tile.vert.glsl")

    def aim(self, pose, settle):
        self._scene.look(pose, settle=settle)

    def close(self):
        self._scene.close()
        super().close()


class StmContender(Contender):
    """Panda3D's ShaderTerrainMesh. As in the game, the camera stays at the origin and the terrain moves."""

    def __init__(self, heights, spacing, triangle_width, chunk_size):
        """`heights` is square, in metres. `triangle_width` is in pixels, and `chunk_size` in samples."""
        super().__init__(f"ShaderTerrainMesh, width {triangle_width}, chunk {chunk_size}")
        self._low = float(heights.min())
        rise = float(np.ptp(heights))
        extent = len(heights) * spacing

        mesh = ShaderTerrainMesh()
        mesh.heightfield = _height_texture((heights - self._low) / rise)
        mesh.target_triangle_width = triangle_width
        mesh.chunk_size = chunk_size
        if not mesh.generate():
            raise SystemExit("ShaderTerrainMesh needs a square whose side is a power of two.")

        root = NodePath("root")
        self._terrain = root.attach_new_node(mesh)
        self._terrain.set_scale(extent, extent, rise)
        self._terrain.set_shader(_plain_shader(_HERE / "stm.vert.glsl"))
        self._uniforms = Uniforms(self._terrain)
        self._uniforms.set(stm_scale=(spacing, rise))

        self._camera = root.attach_new_node(Camera("camera", _lens(far=2 * extent)))
        self.regions = [self.screen.make_display_region()]
        for region in (*self.regions, self.float_screen.make_display_region()):
            region.camera = self._camera

    def aim(self, pose, settle):
        height = pose.z - self._low
        self._camera.set_hpr(-pose.heading, pose.pitch, 0)  # Panda3D's headings go anticlockwise.
        self._terrain.set_pos(-pose.x, -pose.y, -height)
        self._uniforms.set(stm_eye=(pose.x, pose.y, height, _NO_WATER))


def _plain_shader(vertex_file):
    vertex = header("vert") + vertex_file.read_text()
    fragment = header("frag") + (_HERE / "plain.frag.glsl").read_text()
    return Shader.make(Shader.SL_GLSL, vertex, fragment)


def _shade_plainly(node, vertex_name):
    """Set the plain shader above a node, and with priority, so that the game's own choice of shader gives way."""
    parent = node.get_parent().attach_new_node("plain")
    parent.set_shader(_plain_shader(DATA / "shaders" / vertex_name), priority=1)
    node.reparent_to(parent)


def _height_texture(shares):
    """Return a 16-bit texture of square heights that go from 0 to 1."""
    texture = Texture()
    texture.setup_2d_texture(len(shares), len(shares), Texture.T_unsigned_short, Texture.F_r16)
    texture.set_ram_image(np.rint(shares * np.iinfo(np.uint16).max).astype(np.uint16).data)
    texture.wrap_u = SamplerState.WM_clamp
    texture.wrap_v = SamplerState.WM_clamp
    return texture


def _lens(far):
    lens = PerspectiveLens()
    lens.set_film_size(*SIZE)
    lens.set_fov(FOV)
    lens.set_near_far(_STM_NEAR_PLANE, far)
    return lens
