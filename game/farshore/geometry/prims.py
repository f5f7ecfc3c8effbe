"""One prim, as far as its look goes. These records are also how a world keeps its objects."""

from typing import NamedTuple

from msgspec import Struct

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # x, y, z, w

LINE, CIRCLE = 16, 32  # paths
ROUND, SQUARE, HALF_ROUND = 0, 1, 5  # profiles; the others are triangles
MESH = 5  # the sculpt type whose asset is a mesh
GRASS = 100  # added to the species of a grass, which sets it apart from the trees


class PrimShape(NamedTuple):
    """The integers that a grid stores. The defaults give a plain box."""

    profile_curve: int = SQUARE
    path_curve: int = LINE
    profile_begin: int = 0
    profile_end: int = 0
    profile_hollow: int = 0
    path_begin: int = 0
    path_end: int = 0
    path_scale_x: int = 100
    path_scale_y: int = 100
    path_shear_x: int = 0
    path_shear_y: int = 0
    path_twist_begin: int = 0
    path_twist: int = 0
    path_taper_x: int = 0
    path_taper_y: int = 0
    path_radius_offset: int = 0
    path_skew: int = 0
    path_revolutions: int = 0


class Sculpt(NamedTuple):
    asset: str  # the grid's UUID of a sculpt map or a mesh
    type: int

    @property
    def is_mesh(self) -> bool:
        return self.type & 7 == MESH


class Light(NamedTuple):
    colour: Vector  # 0 to 1, times its intensity
    radius: float  # metres


class Prim(Struct, frozen=True, array_like=True, gc=False):
    position: Vector  # metres from the south-west corner of its region, or in a world of its cell
    scale: Vector
    rotation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    faces: bytes = b""  # a TextureEntry
    shape: PrimShape = PrimShape()
    sculpt: Sculpt | None = None  # which replaces the shape
    plant: int | None = None  # a species, which replaces both
    light: Light | None = None
    phantom: bool = False  # whether one walks through it
    pbr: bool = False  # whether materials that we do not read lie over its faces
    name: str = ""  # of its linked set, for messages


def quaternion_product(outer: Quaternion, inner: Quaternion) -> Quaternion:
    (a, b, c, d), (x, y, z, w) = outer, inner
    return (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )
