"""Reading an object, which is a linked set of prims, from OpenSimulator's XML."""

import base64
import math
from collections.abc import Callable

from msgspec.structs import asdict, replace

from farshore.common.uuids import uuid_in
from farshore.formats.errors import FormatError
from farshore.formats.objects.keyed_blocks import read_keyed_blocks
from farshore.formats.objects.materials import read_gltf_uuids, read_inline_materials, read_override, split_overrides
from farshore.formats.objects.prim_codes import (
    EXTRA_HEADER,
    GLTF_EXTRA,
    GRASS_PCODE,
    LIGHT_DATA,
    LIGHT_EXTRA,
    MESH_EXTRA,
    PHANTOM_FLAG,
    PRIM_PCODE,
    SCULPT_DATA,
    SCULPT_EXTRA,
    TREE_PCODES,
)
from farshore.formats.xml import Element, children, number_in, parse_xml, text_in
from farshore.geometry.material_assets import GltfOverride
from farshore.geometry.materials import MAX_FACES
from farshore.geometry.prims import (
    GRASS,
    GltfFace,
    Light,
    Prim,
    PrimShape,
    Quaternion,
    Sculpt,
    Vector,
    quaternion_product,
)

MAX_DISTANCE = 1e5  # metres from its region's corner; single precision places a prim there only to a centimetre
MAX_PRIM_SIDE = 1e4  # metres
MAX_LIGHT_RADIUS = 20.0  # metres, as on a grid
MAX_NAME_LETTERS = 64  # letters, as on a grid

_SHAPE_DEFAULTS = {name.replace("_", ""): default for name, default in asdict(PrimShape()).items()}  # by tag
_MAX_FLAG_DIGITS = 18  # These fit 64 bits.
_MIN_QUATERNION_LENGTH = 1e-6  # A shorter one stands for no rotation.

_Fields = dict[str, Element]  # an element's children, by their tags in lower case
_Extras = dict[int, bytes]  # the data of a prim's extra parameters, by their kinds
_Report = Callable[[Prim, str], None]


def read_object(content: bytes, report: _Report = lambda prim, fate: None) -> list[Prim]:
    """Return an object's prims in metres from their region's corner, the root first.

    Avatars and particle systems have no shape, and are left out. A prim that is damaged or past a limit costs only
    itself: `report` is called with it, and with a clause for an ObjectWarning's `fate`.
    """
    parts = [children(part) for part in parse_xml(content).iter("SceneObjectPart")]
    if not parts:
        raise FormatError("it holds no prim.")
    root = _placed_root(parts[0])
    prims = []
    for part in parts:
        placed = root
        try:
            if part is not parts[0]:
                placed = _placed_child(part, root)
            prim = _with_size_and_look(part, placed, report)
        except FormatError as error:
            report(placed, f"is left out: {str(error).removesuffix('.')}")
            continue
        if prim is None:
            continue
        if prim.light and prim.light.radius > MAX_LIGHT_RADIUS:
            report(prim, f"lights less ground, because the limit for a light's radius is {MAX_LIGHT_RADIUS:g} m")
            prim = replace(prim, light=replace(prim.light, radius=MAX_LIGHT_RADIUS))
        prims.append(prim)
    return prims


def _placed_root(part: _Fields) -> Prim:
    """Return a prim that has only the root's place and name."""
    name = text_in(part.get("name"))[:MAX_NAME_LETTERS]
    position = _vector(part.get("groupposition"))
    return Prim(position=position, scale=(0.0, 0.0, 0.0), rotation=_rotation(part), name=name)


def _placed_child(part: _Fields, root: Prim) -> Prim:
    """Return a prim that has only a child's place, which the XML gives in the root's frame, and the root's name."""
    east, north, up = _rotated(root.rotation, _vector(part.get("offsetposition")))
    x, y, z = root.position
    rotation = quaternion_product(root.rotation, _rotation(part))
    return replace(root, position=(x + east, y + north, z + up), rotation=rotation)


def _with_size_and_look(part: _Fields, placed: Prim, report: _Report) -> Prim | None:
    """Complete a prim that has only its place and name. One of a kind that has no shape gives None."""
    if "shape" not in part:
        raise FormatError("it has no Shape.")
    fields = children(part["shape"])
    scale = _vector(part.get("scale", fields.get("scale")))
    if max(map(abs, scale)) > MAX_PRIM_SIDE:
        raise FormatError(f"it is larger than the limit of {MAX_PRIM_SIDE:,.0f} m a side.")
    if max(map(abs, placed.position)) > MAX_DISTANCE:
        raise FormatError(f"it is farther from its region than the limit of {MAX_DISTANCE:,.0f} m.")

    pcode = number_in(fields.get("pcode"), PRIM_PCODE)
    if pcode == GRASS_PCODE or pcode in TREE_PCODES:
        species = int(number_in(fields.get("state"), 0)) % GRASS  # Our numbers for grasses start at GRASS.
        return replace(placed, scale=scale, plant=GRASS + species if pcode == GRASS_PCODE else species)
    if pcode != PRIM_PCODE:
        return None

    extras = _extra_params(_binary(fields.get("extraparams")))
    shape = _shape(fields)
    sculpt = _sculpt(extras, fields)
    prim = replace(
        placed,
        scale=scale,
        faces=_binary(fields.get("textureentry")),
        shape=PrimShape() if sculpt else shape,
        sculpt=sculpt,
        light=_light(extras),
        phantom=_is_phantom(text_in(part.get("flags"))),
    )
    gltf_uuids = read_gltf_uuids(extras.get(GLTF_EXTRA, b""))
    prim = _with_gltf_faces(prim, gltf_uuids, fields.get("matovrd"), report)
    return _with_inline_materials(prim, part.get("dynattrs"), report)


def _with_gltf_faces(prim: Prim, uuids: dict[int, str], overrides: Element | None, report: _Report) -> Prim:
    """Give a prim the glTF material of each face. An override that is damaged costs only itself."""
    if not uuids:
        return prim
    is_damaged = False
    try:
        texts = split_overrides(_binary(overrides))
    except FormatError:
        texts = {}
        is_damaged = True
    gltf_faces = []
    for face in sorted(uuids.keys() & range(MAX_FACES)):
        override = GltfOverride()
        try:
            override = read_override(texts.get(face, b""))
        except FormatError:
            is_damaged = True
        gltf_faces.append(GltfFace(face, uuids[face], override))
    if is_damaged:
        report(prim, "has a glTF material without its override, which is damaged")
    return replace(prim, gltf_faces=tuple(gltf_faces))


def _with_inline_materials(prim: Prim, attributes: Element | None, report: _Report) -> Prim:
    if attributes is None:
        return prim
    try:
        return replace(prim, inline_materials=tuple(read_inline_materials(attributes).items()))
    except FormatError:
        report(prim, "is drawn without its legacy materials, which are damaged")
        return prim


def _shape(fields: _Fields) -> PrimShape:
    """Return a shape's parameters. A grid holds each in 16 bits or fewer."""
    values = [int(number_in(fields.get(tag), default)) & 0xFFFF for tag, default in _SHAPE_DEFAULTS.items()]
    return PrimShape(*values)


def _is_phantom(flags: str) -> bool:
    """Read the flags, which are a list of names or one number."""
    if flags.isdecimal():
        return bool(int(flags[:_MAX_FLAG_DIGITS]) & PHANTOM_FLAG)
    return "Phantom" in flags


def _extra_params(data: bytes) -> _Extras:
    """Return the extra parameters, as far as their headers are whole."""
    return read_keyed_blocks(data, EXTRA_HEADER)


def _sculpt(extras: _Extras, fields: _Fields) -> Sculpt | None:
    """Return the prim's sculpt map or mesh, from its extra parameters or else from the shape's own fields."""
    for kind in (SCULPT_EXTRA, MESH_EXTRA):
        data = extras.get(kind, b"")
        if len(data) >= SCULPT_DATA.size:
            uuid_bytes, sculpt_type = SCULPT_DATA.unpack_from(data)
            if asset := uuid_in(uuid_bytes.hex()):
                return Sculpt(asset, sculpt_type)
    if text_in(fields.get("sculptentry")).lower() != "true":
        return None
    asset = uuid_in(text_in(fields.get("sculpttexture")))
    return Sculpt(asset, int(number_in(fields.get("sculpttype"), 0)) & 0xFF) if asset else None


def _light(extras: _Extras) -> Light | None:
    data = extras.get(LIGHT_EXTRA, b"")
    if len(data) < LIGHT_DATA.size:
        return None
    red, green, blue, intensity, radius = LIGHT_DATA.unpack_from(data)
    if not (radius > 0 and intensity):
        return None
    brightness = intensity / 255**2  # Both the colour and the intensity are bytes.
    return Light((red * brightness, green * brightness, blue * brightness), radius)


def _binary(element: Element | None) -> bytes:
    try:
        return base64.b64decode(text_in(element))
    except ValueError as error:
        raise FormatError(f"its base64 is damaged ({error}).") from error


def _vector(element: Element | None) -> Vector:
    axes = children(element)
    return number_in(axes.get("x"), 0), number_in(axes.get("y"), 0), number_in(axes.get("z"), 0)


def _rotation(part: _Fields) -> Quaternion:
    axes = children(part.get("rotationoffset"))
    x, y, z, w = (number_in(axes.get(axis), 0) for axis in "xyzw")
    length = math.hypot(x, y, z, w)
    if length <= _MIN_QUATERNION_LENGTH:
        return 0.0, 0.0, 0.0, 1.0
    return x / length, y / length, z / length, w / length


def _rotated(rotation: Quaternion, vector: Vector) -> Vector:
    x, y, z, w = rotation
    inverse = (-x, -y, -z, w)
    east, north, up, _ = quaternion_product(quaternion_product(rotation, (*vector, 0.0)), inverse)
    return east, north, up
