"""A linked set of prims, from OpenSimulator's object XML."""

import base64
import math
import struct
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from farshore.common.uuids import uuid_in
from farshore.formats.errors import FormatError
from farshore.formats.xml import Element, children, number_in, parse_xml, text_in
from farshore.geometry.prims import GRASS, Light, Prim, PrimShape, Quaternion, Sculpt, Vector, quaternion_product

_PRIM, _GRASS, _TREES = 9, 95, (111, 255)
_LIGHT, _SCULPTS, _PBR = 0x20, (0x30, 0x60), 0x80
_PHANTOM = 0x400
_SHAPE_TAGS = [(name.replace("_", ""), default) for name, default in PrimShape._field_defaults.items()]
FARTHEST = 1e5  # metres from its region's corner; single precision places a prim there only to a centimetre
LARGEST = 1e4  # metres a side
WIDEST_LIGHT = 20.0  # metres of radius, as on a grid
LONGEST_NAME = 64  # letters, as on a grid


def read_object(content: bytes, report: Callable[[Prim, str], None] = lambda prim, fate: None) -> list[Prim]:
    """Read a linked set, the root first. Avatars and particle systems have no shape, and are left out.

    A prim that is damaged or past a limit costs only itself. `report` is told of each, with a Reduction's fate.
    """
    parts = [children(part) for part in parse_xml(content).iter("SceneObjectPart")]
    if not parts:
        raise FormatError("it holds no prim.")
    name = text_in(parts[0].get("name"))[:LONGEST_NAME]
    root = Prim(_vector(parts[0].get("groupposition")), (0.0, 0.0, 0.0), _rotation(parts[0]), name=name)
    prims = []
    for part in parts:
        placed = root
        try:
            if part is not parts[0]:
                placed = _placed_child(part, root)
            prim = _prim(part, placed)
        except FormatError as error:
            report(placed, f"is left out: {str(error).removesuffix('.')}")
            continue
        if prim and prim.light and prim.light.radius > WIDEST_LIGHT:
            report(prim, f"lights less ground, because the limit for a light's radius is {WIDEST_LIGHT:g} m")
            prim = replace(prim, light=prim.light._replace(radius=WIDEST_LIGHT))
        if prim:
            prims.append(prim)
    return prims


def _placed_child(part: dict[str, Element], root: Prim) -> Prim:
    east, north, up = _rotated(root.rotation, _vector(part.get("offsetposition")))
    x, y, z = root.position
    return replace(
        root, position=(x + east, y + north, z + up), rotation=quaternion_product(root.rotation, _rotation(part))
    )


def _prim(part: dict[str, Element], placed: Prim) -> Prim | None:
    """Add its size and its look to a prim that has only its place and its name."""
    if "shape" not in part:
        raise FormatError("it has no Shape.")
    fields = children(part["shape"])
    scale = _vector(part.get("scale", fields.get("scale")))
    if max(map(abs, scale)) > LARGEST:
        raise FormatError(f"it is larger than the limit of {LARGEST:,.0f} m a side.")
    if max(map(abs, placed.position)) > FARTHEST:
        raise FormatError(f"it is farther from its region than the limit of {FARTHEST:,.0f} m.")
    code = number_in(fields.get("pcode"), _PRIM)
    if code == _GRASS or code in _TREES:
        species = int(number_in(fields.get("state"), 0)) % GRASS + GRASS * (code == _GRASS)
        return replace(placed, scale=scale, plant=species)
    if code != _PRIM:
        return None
    extras = dict(_extra_params(_binary(fields.get("extraparams"))))
    shape = PrimShape(*(int(number_in(fields.get(tag), default)) & 0xFFFF for tag, default in _SHAPE_TAGS))
    sculpt, flags = _sculpt(extras, fields), text_in(part.get("flags"))
    phantom = "Phantom" in flags or (flags.isdecimal() and bool(int(flags[:18]) & _PHANTOM))
    return replace(
        placed,
        scale=scale,
        faces=_binary(fields.get("textureentry")),
        shape=PrimShape() if sculpt else shape,
        sculpt=sculpt,
        light=_light(extras),
        phantom=phantom,
        pbr=len(extras.get(_PBR, b"")) > 1,
    )


def _extra_params(data: bytes) -> Iterator[tuple[int, bytes]]:
    start = 1
    for _ in range(data[0] if data else 0):
        if start + 6 > len(data):
            return
        kind, length = struct.unpack_from("<HI", data, start)
        yield kind, data[start + 6 : start + 6 + length]
        start += 6 + length


def _sculpt(extras: dict[int, bytes], fields: dict[str, Element]) -> Sculpt | None:
    for data in map(extras.get, _SCULPTS):
        if data and len(data) >= 17 and (asset := uuid_in(data[:16].hex())):
            return Sculpt(asset, data[16])
    if text_in(fields.get("sculptentry")).lower() == "true" and (
        asset := uuid_in(text_in(fields.get("sculpttexture")))
    ):
        return Sculpt(asset, int(number_in(fields.get("sculpttype"), 0)) & 0xFF)
    return None


def _light(extras: dict[int, bytes]) -> Light | None:
    if len(extras.get(_LIGHT, b"")) < 8:
        return None
    red, green, blue, intensity, radius = struct.unpack_from("<4Bf", extras[_LIGHT])
    share = intensity / 255**2
    return Light((red * share, green * share, blue * share), radius) if radius > 0 and intensity else None


def _binary(element: Element | None) -> bytes:
    try:
        return base64.b64decode(text_in(element))
    except ValueError as error:
        raise FormatError(f"its base64 is damaged ({error}).") from error


def _vector(element: Element | None) -> Vector:
    axes = children(element)
    return number_in(axes.get("x"), 0), number_in(axes.get("y"), 0), number_in(axes.get("z"), 0)


def _rotation(part: dict[str, Element]) -> Quaternion:
    axes = children(part.get("rotationoffset"))
    x, y, z, w = (number_in(axes.get(axis), 0) for axis in "xyzw")
    length = math.hypot(x, y, z, w)
    return (x / length, y / length, z / length, w / length) if length > 1e-6 else (0.0, 0.0, 0.0, 1.0)


def _rotated(turn: Quaternion, vector: Vector) -> Vector:
    x, y, z, w = turn
    return quaternion_product(quaternion_product(turn, (*vector, 0.0)), (-x, -y, -z, w))[:3]
