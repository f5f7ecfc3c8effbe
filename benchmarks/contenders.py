"""Farshore's ground and Panda3D's ShaderTerrainMesh, behind one interface and one fragment shader."""

import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

import numpy as np
from panda3d.core import (
    Camera,
    Filename,
    GraphicsEngine,
    NodePath,
    PerspectiveLens,
    RenderState,
    SamplerState,
    Shader,
    ShaderTerrainMesh,
    Texture,
    TransformState,
    load_prc_file_data,
)

from farshore.common.resources import DATA
from farshore.scene.display import make_buffer
from farshore.scene.offscreen import capture
from farshore.scene.scene import Scene
from farshore.scene.settings import Settings
from farshore.scene.shading import Uniforms, header

SIZE = 1280, 720  # pixels
FOV = 75.0  # degrees across

_HERE = Path(__file__).parent
_FRAMES_A_SECOND = 60  # of the clock that fades levels, and that tells streaming how fast the camera flies
_STM_CHUNK_SIZE = 32  # samples; the fastest of 16, 32 and 64
_STM_FRAME_STRIDE = 4  # so many frames of a flight pass for each that it draws
_STM_NEAR_PLANE = 0.5  # metres
_NO_WATER = -1e4  # metres above the eye, which is below any ground

# Without the first line ShaderTerrainMesh chooses its levels wrongly. The others keep its per-frame table small.
load_prc_file_data("", "gl-coordinate-system default\nstm-max-views 1\nstm-max-chunk-count 4096")


class FlightRecord(NamedTuple):
    """How one contender flew one flight."""

    frame_seconds: float  # the mean, with all its work and the wait for the last pixel
    distances: list[np.ndarray]  # at the end of each leg: (height, width) metres along each ray, with inf for the sky


class Contender(ABC):
    """A way to draw terrain. It draws into `screen` to be timed, and into `float_screen` to have its error measured."""

    def __init__(self, name):
        self.name = name
        self.screen = make_buffer(SIZE)
        self.float_screen = make_buffer(SIZE, floats=True)
        for buffer in (self.screen, self.float_screen):
            buffer.set_clear_color_active(True)
            buffer.set_clear_color((0, 0, 0, 0))
            buffer.active = False

    @abstractmethod
    def aim(self, pose):
        """Do the work of one frame, short of drawing it."""

    @abstractmethod
    def fly(self, flight):
        """Return the `FlightRecord` of a flight."""

    def distances(self):
        """Draw the last frame again, and return (height, width) metres along each ray, with inf for the sky."""
        metres = capture(self.float_screen)[..., 0]
        return np.where(metres > 0, metres, np.inf)

    def seconds_to_draw(self, poses):
        """Draw a frame from each pose, and return the time until the last pixel of the last."""
        engine = GraphicsEngine.get_global_ptr()
        self.screen.active = True
        start = time.perf_counter()
        for pose in poses[:-1]:
            self.aim(pose)
            engine.render_frame()
            # ShowBase does this after each frame. Without it the engine's caches would grow, and slow down.
            TransformState.garbage_collect()
            RenderState.garbage_collect()
        self.aim(poses[-1])
        capture(self.screen)
        return time.perf_counter() - start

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
        self._clock = 0.0  # seconds
        _shade_plainly(self._scene.ground.arc_node.node, "arc.vert.glsl")
        _shade_plainly(self._scene.ground.tiles.node, "tile.vert.glsl")

    def aim(self, pose):
        self._clock += 1 / _FRAMES_A_SECOND
        self._scene.look(pose, self._clock)

    def fly(self, flight):
        """Start with everything loaded. Time all that follows, and score the pictures as streaming left them."""
        self._scene.look(flight.start, self._clock, settle=True)
        capture(self.screen)
        seconds = 0.0
        distances = []
        for leg in flight.legs:
            seconds += self.seconds_to_draw(leg.poses)
            distances.append(self.distances())

        # What the flight has begun to load is part of its cost.
        start = time.perf_counter()
        self._scene.look(flight.legs[-1].poses[-1], self._clock, settle=True)
        seconds += time.perf_counter() - start
        return FlightRecord(seconds / sum(len(leg.poses) for leg in flight.legs), distances)

    def close(self):
        self._scene.close()
        super().close()


class StmContender(Contender):
    """Panda3D's ShaderTerrainMesh. As in the game, the camera stays at the origin and the terrain moves."""

    def __init__(self, heights, spacing, triangle_width):
        """`heights` is square, in metres, and `triangle_width` is in pixels."""
        super().__init__(f"ShaderTerrainMesh, width {triangle_width}")
        self._low = float(heights.min())
        rise = float(np.ptp(heights))
        extent = len(heights) * spacing

        mesh = ShaderTerrainMesh()
        mesh.heightfield = _height_texture((heights - self._low) / rise)
        mesh.target_triangle_width = triangle_width
        mesh.chunk_size = _STM_CHUNK_SIZE
        if not mesh.generate():
            raise SystemExit("ShaderTerrainMesh needs a square whose side is a power of two.")

        root = NodePath("root")
        self._terrain = root.attach_new_node(mesh)
        self._terrain.set_scale(extent, extent, rise)
        self._terrain.set_shader(_plain_shader(_HERE / "stm.vert.glsl"))
        self._uniforms = Uniforms(self._terrain)
        self._uniforms.set(stm_scale=(spacing, rise))

        self._camera = root.attach_new_node(Camera("camera", _lens(far=2 * extent)))
        for buffer in (self.screen, self.float_screen):
            buffer.make_display_region().camera = self._camera

    def aim(self, pose):
        height = pose.z - self._low
        self._camera.set_hpr(-pose.heading, pose.pitch, 0)  # Panda3D's headings go anticlockwise.
        self._terrain.set_pos(-pose.x, -pose.y, -height)
        self._uniforms.set(stm_eye=(pose.x, pose.y, height, _NO_WATER))

    def fly(self, flight):
        """It keeps nothing from one frame to the next, so a sample of the frames gives their mean time."""
        self.aim(flight.start)
        capture(self.screen)
        poses = [pose for leg in flight.legs for pose in leg.poses][::_STM_FRAME_STRIDE]
        frame_seconds = self.seconds_to_draw(poses) / len(poses)
        distances = []
        for leg in flight.legs:
            self.aim(leg.poses[-1])
            distances.append(self.distances())
        return FlightRecord(frame_seconds, distances)


def _plain_shader(vertex_file):
    files = {"vert": vertex_file, "frag": _HERE / "plain.frag.glsl"}
    sources = [
        f'{header(stage)}#pragma include "{Filename.from_os_specific(str(file))}"\n' for stage, file in files.items()
    ]
    return Shader.make(Shader.SL_GLSL, *sources)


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
