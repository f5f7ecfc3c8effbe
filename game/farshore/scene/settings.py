"""What can be set about the picture. Defaults come from config.prc."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

from panda3d.core import ConfigVariableDouble, ConfigVariableInt, ConfigVariableString, Filename, load_prc_file

from farshore.common.errors import FarshoreError
from farshore.common.resources import DATA
from farshore.terrain.arc import LEAST_TRIANGLES, MOST_TRIANGLES
from farshore.world.cells import Block


class View(IntEnum):
    """Numbered as the keys are, and as in views.glsl."""

    PLAIN = 0
    NORMAL = 1
    SHADOW = 2
    CLIFF = 3
    HEIGHT = 4
    LEVELS = 5
    WIREFRAME = 6
    DISTANCE = 7


class Quality(NamedTuple):
    triangles: int  # the arc's budget
    height_error: float  # pixels that a tile's worst height error may span
    texel: float  # pixels that a tile's texel may span
    tile_megabytes: float
    anisotropy: int
    object_triangles: int
    texture_megabytes: int  # for the objects of the four nearest cells
    shadow_texels: int  # a side of the map of objects' shadows
    woods: float  # metres to which single trees stand
    multisamples: int
    skips_hidden: bool = False  # whether to work out what hills hide


QUALITIES = {
    "low": Quality(48_000, 7.5, 4.0, 300, 2, 120_000, 64, 1024, 170, 0),
    "medium": Quality(65_000, 2.5, 3.0, 400, 4, 500_000, 192, 2048, 300, 0),
    "high": Quality(150_000, 1.2, 2.0, 550, 8, 1_500_000, 512, 4096, 480, 4),
    "ultra": Quality(660_000, 0.6, 1.5, 1200, 16, 4_000_000, 1024, 4096, 480, 4),
}


@cache
def load_config() -> None:
    load_prc_file(Filename.from_os_specific(str(DATA / "config.prc")))


@dataclass(frozen=True)
class Settings:
    size: tuple[int, int]
    quality: str
    triangles: int
    height_error: float
    fov: float
    hour: float
    mouse_sensitivity: float
    haze_distance: float
    tile_memory: float
    full_detail: bool = False
    focus: Block | None = None  # with full_detail, the only cells to draw
    group: int | None = None  # the one to show first; None is the nearest
    all_groups: bool = False
    view: View = View.PLAIN
    invert_mouse: bool = False

    @classmethod
    def load(cls, **overrides: Any) -> "Settings":
        """config.prc's values, except for the overrides that are not None."""
        load_config()
        size = ConfigVariableInt("win-size")
        values: dict[str, Any] = {
            "size": (size[0], size[1]),
            "quality": ConfigVariableString("farshore-quality", "").value,
            "triangles": ConfigVariableInt("farshore-triangles", 0).value,
        }
        for name in ("height_error", "fov", "hour", "mouse_sensitivity", "haze_distance", "tile_memory"):
            values[name] = ConfigVariableDouble(f"farshore-{name.replace('_', '-')}", 0.0).value
        return cls(**values | {name: value for name, value in overrides.items() if value is not None})

    def __post_init__(self) -> None:
        rules = {
            f"quality must be auto, {', '.join(QUALITIES)}": self.quality in (*QUALITIES, "auto"),
            f"triangles must be 0, or {LEAST_TRIANGLES} to {MOST_TRIANGLES}": (
                self.triangles == 0 or LEAST_TRIANGLES <= self.triangles <= MOST_TRIANGLES
            ),
            "height-error must be 0 or more": self.height_error >= 0,
            "fov must be 1 to 150": 1 <= self.fov <= 150,
            "tile-memory must be 0, or at least 32": self.tile_memory == 0 or self.tile_memory >= 32,
            "haze-distance must be above 0": self.haze_distance > 0,
        }
        for rule, holds in rules.items():
            if not holds:
                raise FarshoreError(f"{DATA / 'config.prc'}: farshore-{rule}.")

    def quality_on(self, software: bool) -> Quality:
        quality = QUALITIES[("low" if software else "high") if self.quality == "auto" else self.quality]
        quality = quality._replace(
            triangles=self.triangles or quality.triangles,
            height_error=self.height_error or quality.height_error,
            tile_megabytes=self.tile_memory or quality.tile_megabytes,
        )
        # Software pays dearly for filtering and for hidden triangles; a card draws those sooner than we find them.
        return quality._replace(anisotropy=1, skips_hidden=True) if software else quality
