"""What `doctor --json` prints."""

from msgspec import Struct

# What a context is used for.
WINDOW = "the window"
PICTURES = "shot and bake"
EVERYTHING = "the window, shot and bake"


class Driver(Struct):
    renderer: str
    vendor: str
    opengl: str
    glsl: str
    software: bool
    largest_texture: int  # pixels a side
    panda3d: str


class Timing(Struct):
    """Of the known scene."""

    size: tuple[int, int]
    frame_ms: float  # the median, with the wait for the last pixel
    right: bool  # whether it showed what it should


class Context(Struct):
    """One OpenGL context. A field is None if the examination did not get that far."""

    use: str
    driver: Driver | None = None
    scene: Timing | None = None
    shaders_tried: int | None = None
    shaders_failed: list[str] = []
    problems: list[str] = []


class Report(Struct):
    ok: bool
    farshore: str
    standalone: bool
    python: str
    system: str
    cores: int
    memory_gb: float
    display: str
    contexts: list[Context]
