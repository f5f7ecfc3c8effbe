"""The steps that need OpenGL. Each adds what it finds to a `Context`."""

import statistics
import tempfile
import time
from pathlib import Path

from panda3d.core import GraphicsEngine, GraphicsOutput, PandaSystem

from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.doctor import known_scene
from farshore.doctor.records import WINDOW, Context, Driver, Timing
from farshore.scene.display import NO_OPENGL, WINDOW_MODULE, host_on, is_software, make_buffer, shared_host
from farshore.scene.engine_log import EngineLog
from farshore.scene.offscreen import OffscreenRenderer, capture
from farshore.scene.shading import failed_shaders, shader_of
from farshore.scene.variants import VARIANTS

_TIMED_FRAMES = 9
_MOST_LOGS = 3  # of shaders that failed; a fault in a shared file fails them by the dozen


def describe_driver(context: Context) -> None:
    log = EngineLog()
    try:
        with log:
            host = _host(context)
    except FarshoreError as error:
        context.problems.append(f"{error}\n{log.text}".strip())
        return
    gsg = host.get_gsg()
    context.driver = Driver(
        renderer=gsg.driver_renderer,
        vendor=gsg.driver_vendor,
        opengl=gsg.driver_version,
        glsl=f"{gsg.driver_shader_version_major}.{gsg.driver_shader_version_minor:02}",
        software=is_software(host),
        largest_texture=gsg.max_texture_dimension,
        panda3d=PandaSystem.get_version_string(),
    )


def draw_known_scene(context: Context) -> None:
    with (
        tempfile.TemporaryDirectory(prefix="farshore-doctor-") as folder,
        known_scene.make_world(Path(folder) / "world") as world,
        OffscreenRenderer(world, known_scene.settings(), _host(context)) as renderer,
    ):
        renderer.aim(known_scene.POSE)
        faults = known_scene.faults_in(renderer.picture(), renderer.distances())
        seconds = []
        for _ in range(_TIMED_FRAMES):
            start = time.perf_counter()
            capture(renderer.buffer)
            seconds.append(time.perf_counter() - start)
    context.scene = Timing(known_scene.SIZE, round(statistics.median(seconds) * 1000, 1), right=not faults)
    context.problems += faults


def compile_shaders(context: Context) -> None:
    host = _host(context)
    engine = GraphicsEngine.get_global_ptr()
    prepared = host.get_gsg().prepared_objects
    buffer = make_buffer((1, 1), host=host)  # the engine compiles only in a frame that draws into something
    logs = []
    for variant in track(VARIANTS, "Compiling shaders", len(VARIANTS)):
        made = shader_of(variant)
        made.prepare(prepared)
        with EngineLog() as log:
            engine.render_frame()
        failures = failed_shaders(log.text)
        if variant in failures or not made.is_prepared(prepared):
            context.shaders_failed.append(variant.name)
            logs.append(failures.get(variant, f"The driver did not take {variant.name}. {log.text}"))
    engine.remove_window(buffer)
    context.shaders_tried = len(VARIANTS)
    context.problems += logs[:_MOST_LOGS]


def _host(context: Context) -> GraphicsOutput:
    host = host_on(WINDOW_MODULE) if context.use == WINDOW else shared_host()
    if host is None:
        raise FarshoreError(NO_OPENGL)
    return host
