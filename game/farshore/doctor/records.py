"""The records that `doctor --json` prints. Their fields' names are the keys of that JSON."""

from msgspec import Struct

# These say what an OpenGL context is used for.
FOR_WINDOW = "the window"
FOR_PICTURES = "shot and bake"
FOR_EVERYTHING = "the window, shot and bake"


class Driver(Struct):
    """What the graphics driver says of itself, and the version of Panda3D that asked."""

    renderer: str
    vendor: str
    opengl: str
    glsl: str
    software: bool
    largest_texture: int  # pixels a side
    panda3d: str


class KnownSceneReport(Struct):
    """How the known scene was drawn."""

    size: tuple[int, int]  # pixels
    frame_ms: float  # the median, with the wait for the last pixel
    right: bool  # whether it showed what it should


class ContextReport(Struct):
    """What was found in one OpenGL context. A field is None if the examination did not get that far."""

    use: str  # one of the constants above
    driver: Driver | None = None
    scene: KnownSceneReport | None = None
    shaders_tried: int | None = None
    shaders_failed: list[str] = []
    problems: list[str] = []


class MachineReport(Struct):
    """The whole report."""

    ok: bool  # whether no problem was found
    farshore: str  # its version
    standalone: bool
    python: str  # its version
    system: str
    cores: int
    memory_gb: float
    display: str
    contexts: list[ContextReport]
