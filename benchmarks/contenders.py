"""Farshore's ground and Panda3D's ShaderTerrainMesh, behind one interface and one fragment shader."""

import time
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

SIZE, FOV = (1280, 720), 75.0
HERE = Path(__file__).parent

# Without the first line ShaderTerrainMesh chooses its levels wrongly. The others keep its per-frame table small.
load_prc_file_data("", "gl-coordinate-system default\nstm-max-views 1\nstm-max-chunk-count 4096")


def plain_shader(vertex):
    files = {"vert": vertex, "frag": HERE / "plain.frag.glsl"}
    return Shader.make(Shader.SL_GLSL, *(header(stage) + file.read_text() for stage, file in files.items()))


class Contender:
    """Subclasses fill self.regions for both buffers, and define aim(pose, settle)."""

    def __init__(self):
        self.screen, self.floats = make_buffer(SIZE), make_buffer(SIZE, floats=True)
        for buffer in (self.screen, self.floats):
            buffer.set_clear_color_active(True)
            buffer.set_clear_color((0, 0, 0, 0))
            buffer.active = False

    def distances(self, pose):
        self.aim(pose, settle=True)
        metres = capture(self.floats)[..., 0]
        return np.where(metres > 0, metres, np.inf)

    def frame_time(self, path):
        """Mean seconds a frame along these poses, with all per-frame work and the wait for the last pixel."""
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
        return workload(self.regions).triangles

    def close(self):
        for buffer in (self.screen, self.floats):
            GraphicsEngine.get_global_ptr().remove_window(buffer)


class Farshore(Contender):
    def __init__(self, world, **settings):
        super().__init__()
        self.name = "Farshore, " + ", ".join(f"{name} {value}" for name, value in settings.items())
        self.scene = Scene(world, Settings.load(size=SIZE, fov=FOV, **settings), self.screen)
        self.scene.cameras.show_in(self.floats)
        self.regions = self.scene.regions
        self.scene.sky.node.hide()
        for vertex, node in (("arc", self.scene.ground.arc_node.node), ("tile", self.scene.ground.tiles.node)):
            # Above the node, and with priority, so that the game's own choice of shader gives way.
            parent = node.get_parent().attach_new_node("plain")
            parent.set_shader(plain_shader(DATA / "shaders" / f"{vertex}.vert.glsl"), 1)
            node.reparent_to(parent)

    def aim(self, pose, settle):
        self.scene.look(pose, settle=settle)

    def close(self):
        self.scene.__exit__()
        super().close()


class Stm(Contender):
    def __init__(self, heights, spacing, width, chunk):
        super().__init__()
        self.name = f"ShaderTerrainMesh, width {width}, chunk {chunk}"
        self._low, rise, size = float(heights.min()), float(np.ptp(heights)), len(heights)
        field = Texture()
        field.setup_2d_texture(size, size, Texture.T_unsigned_short, Texture.F_r16)
        field.set_ram_image(np.rint((heights - self._low) / rise * 65535).astype(np.uint16).data)
        field.wrap_u = field.wrap_v = SamplerState.WM_clamp
        mesh = ShaderTerrainMesh()
        mesh.heightfield, mesh.target_triangle_width, mesh.chunk_size = field, width, chunk
        if not mesh.generate():
            raise SystemExit("ShaderTerrainMesh needs a square whose side is a power of two.")
        root = NodePath("root")
        terrain = root.attach_new_node(mesh)
        terrain.set_scale(size * spacing, size * spacing, rise)
        terrain.set_shader(plain_shader(HERE / "stm.vert.glsl"))
        self._terrain, self._uniforms = terrain, Uniforms(terrain)
        self._uniforms.set(stm_scale=(spacing, rise))
        lens = PerspectiveLens()
        lens.set_film_size(*SIZE)
        lens.set_fov(FOV)
        lens.set_near_far(0.5, size * spacing * 2)
        self._camera = root.attach_new_node(Camera("camera", lens))
        self.regions = [self.screen.make_display_region()]
        self.regions[0].camera = self.floats.make_display_region().camera = self._camera

    def aim(self, pose, settle):
        eye = pose.x, pose.y, pose.z - self._low
        self._camera.set_hpr(-pose.heading, pose.pitch, 0)
        self._terrain.set_pos(*(-value for value in eye))
        self._uniforms.set(stm_eye=(*eye, -1e4))
