"""A linked set of prims, from OpenSimulator's object XML."""

import base64
import math
import struct
from collections.abc import Iterator

from game.formats.errors import FormatError
from game.formats.objects.prim import GRASS, Light, Prim, Quaternion, Sculpt, Shape, Vector, uuid_in
from game.formats.xml import Element, children, number_in, parse_xml, text_in

_PRIM, _GRASS, _TREES = 9, 95, (111, 255)
_LIGHT, _SCULPTS, _PBR = 0x20, (0x30, 0x60), 0x80
_PHANTOM = 0x400
_SHAPE_TAGS = [(name.replace("_", ""), default) for name, default in Shape._field_defaults.items()]
_FARTHEST = 1e5  # metres
_LARGEST = 1e4


def read_object(content: bytes) -> list[Prim]:
    """The root first. Avatars and particle systems have no shape, and are left out."""
    parts = [children(part) for part in parse_xml(content).iter("SceneObjectPart")]
    if not parts:
        raise FormatError("it holds no prim.")
    origin, turn = _vector(parts[0].get("groupposition"), _FARTHEST), _rotation(parts[0])
    prims = [_prim(parts[0], origin, turn)]
    for part in parts[1:]:
        x, y, z = _rotated(turn, _vector(part.get("offsetposition"), _FARTHEST))
        prims.append(_prim(part, (origin[0] + x, origin[1] + y, origin[2] + z), product(turn, _rotation(part))))
    return [prim for prim in prims if prim]


def _prim(part: dict[str, Element], position: Vector, rotation: Quaternion) -> Prim | None:
    if "shape" not in part:
        raise FormatError("a prim has no Shape.")
    fields = children(part["shape"])
    scale = _vector(part.get("scale", fields.get("scale")), _LARGEST)
    code = number_in(fields.get("pcode"), _PRIM)
    if code == _GRASS or code in _TREES:
        species = int(number_in(fields.get("state"), 0)) % GRASS + GRASS * (code == _GRASS)
        return Prim(position, scale, rotation, plant=species)
    if code != _PRIM:
        return None
    extras = dict(_extra_params(_binary(fields.get("extraparams"))))
    shape = Shape(*(int(number_in(fields.get(tag), default)) & 0xFFFF for tag, default in _SHAPE_TAGS))
    sculpt, flags = _sculpt(extras, fields), text_in(part.get("flags"))
    phantom = "Phantom" in flags or (flags.isdecimal() and bool(int(flags[:18]) & _PHANTOM))
    faces, pbr = _binary(fields.get("textureentry")), len(extras.get(_PBR, b"")) > 1
    return Prim(
        position, scale, rotation, faces, Shape() if sculpt else shape, sculpt, None, _light(extras), phantom, pbr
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
    return Light((red * share, green * share, blue * share), min(radius, 20.0)) if radius > 0 and intensity else None


def _binary(element: Element | None) -> bytes:
    try:
        return base64.b64decode(text_in(element))
    except ValueError as error:
        raise FormatError(f"its base64 is damaged ({error}).") from error


def _vector(element: Element | None, limit: float) -> Vector:
    axes = children(element)
    vector = number_in(axes.get("x"), 0), number_in(axes.get("y"), 0), number_in(axes.get("z"), 0)
    if max(map(abs, vector)) > limit:
        raise FormatError(f"a place or size is beyond the limit of {limit:,.0f} m.")
    return vector


def _rotation(part: dict[str, Element]) -> Quaternion:
    axes = children(part.get("rotationoffset"))
    x, y, z, w = (number_in(axes.get(axis), 0) for axis in "xyzw")
    length = math.hypot(x, y, z, w)
    return (x / length, y / length, z / length, w / length) if length > 1e-6 else (0.0, 0.0, 0.0, 1.0)


def product(outer: Quaternion, inner: Quaternion) -> Quaternion:
    (a, b, c, d), (x, y, z, w) = outer, inner
    return (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )


def _rotated(turn: Quaternion, vector: Vector) -> Vector:
    x, y, z, w = turn
    return product(product(turn, (*vector, 0.0)), (-x, -y, -z, w))[:3]
