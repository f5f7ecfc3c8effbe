"""The records that say how a prim looks. A world stores them as they are, so their fields are part of its format."""

from msgspec import Struct

from farshore.geometry.material_assets import GltfOverride, LegacyMaterial

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # x, y, z, w

# Values of `PrimShape.path_curve`.
LINE = 16
CIRCLE = 32
# Values of `PrimShape.profile_curve`. The others are triangles.
ROUND = 0
SQUARE = 1
HALF_ROUND = 5

SCULPT_KIND_BITS = 0x07  # of `Sculpt.type`; the other bits are flags
MESH = 5  # the kind of sculpt whose asset is a mesh
GRASS = 100  # added to the species of a grass, which sets it apart from the trees


class PrimShape(Struct, frozen=True, omit_defaults=True, gc=False):
    """A flat profile and the path that it is swept along, in the integers that a grid stores.

    The defaults give a plain box. prim_profiles.py and prim_paths.py decode the fields.
    """

    profile_curve: int = SQUARE  # the outline in the low four bits, and the hole's in the next two
    path_curve: int = LINE
    profile_begin: int = 0  # this and the next four are shares, with 50,000 for the whole
    profile_end: int = 0  # an end is counted back from the whole
    profile_hollow: int = 0
    path_begin: int = 0
    path_end: int = 0
    path_scale_x: int = 100  # 200, less the profile's size in hundredths
    path_scale_y: int = 100
    path_shear_x: int = 0  # this and the next seven are signed bytes, in hundredths
    path_shear_y: int = 0
    path_twist_begin: int = 0
    path_twist: int = 0
    path_taper_x: int = 0
    path_taper_y: int = 0
    path_radius_offset: int = 0
    path_skew: int = 0
    path_revolutions: int = 0  # the turns after the first, in units of 0.015


class Sculpt(Struct, frozen=True, gc=False):
    """The asset that gives a prim its form in place of a shape."""

    asset: str  # the grid's UUID of a sculpt map or a mesh
    type: int  # its kind, and the flags of sculpts.py

    @property
    def is_mesh(self) -> bool:
        return self.type & SCULPT_KIND_BITS == MESH


class Light(Struct, frozen=True, gc=False):
    """The light that a prim sheds around itself."""

    colour: Vector  # 0 to 1, times its intensity
    radius: float  # metres


class GltfFace(Struct, frozen=True, omit_defaults=True, gc=False):
    """The glTF material on one face of a prim."""

    face: int
    material: str  # the grid's UUID
    override: GltfOverride = GltfOverride()


class Prim(Struct, frozen=True, omit_defaults=True, gc=False):
    """A grid's smallest object: a shape, a sculpt, a mesh or a plant."""

    position: Vector  # metres from the south-west corner of its region, or in a world of its cell
    scale: Vector  # metres along its own axes
    rotation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    faces: bytes = b""  # a TextureEntry, which materials.py reads
    shape: PrimShape = PrimShape()
    sculpt: Sculpt | None = None  # which replaces the shape
    plant: int | None = None  # a species, which replaces both
    light: Light | None = None
    phantom: bool = False  # whether one walks through it
    gltf_faces: tuple[GltfFace, ...] = ()
    inline_materials: tuple[tuple[str, LegacyMaterial], ...] = ()  # those that came with it as no assets, by UUID
    name: str = ""  # of its linked set, for messages


def quaternion_product(outer: Quaternion, inner: Quaternion) -> Quaternion:
    """Return the rotation that turns by `inner` first, and then by `outer`."""
    a, b, c, d = outer
    x, y, z, w = inner
    return (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )
