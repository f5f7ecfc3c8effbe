"""Reading an object, which is a linked set of prims, from OpenSimulator's XML."""

import base64

from farshore.common.uuids import uuid_in
from farshore.formats.errors import FormatError
from farshore.formats.objects.linked_sets import Placement, PrimFields, Report, linked_set
from farshore.formats.objects.prim_codes import PHANTOM_FLAG, PRIM_PCODE, SHAPE_DEFAULTS
from farshore.formats.xml import Element, children, number_in, parse_xml, text_in
from farshore.geometry.prims import Prim, Sculpt, Vector

_MAX_FLAG_DIGITS = 18  # These fit 64 bits.

_Fields = dict[str, Element]  # an element's children, by their tags in lower case


def read_object(content: bytes, report: Report = lambda prim, fate: None) -> list[Prim]:
    """Return an object's prims in metres from their region's corner, the root first. `linked_set` explains `report`."""
    parts = [children(part) for part in parse_xml(content).iter("SceneObjectPart")]
    if not parts:
        raise FormatError("it holds no prim.")
    root = parts[0]

    def placement_of(part: _Fields) -> Placement:
        position = _vector(part.get("groupposition" if part is root else "offsetposition"))
        axes = children(part.get("rotationoffset"))
        x, y, z, w = (number_in(axes.get(axis), 0) for axis in "xyzw")
        return Placement(position, (x, y, z, w))

    return linked_set(text_in(root.get("name")), parts, placement_of, _fields_of, report)


def _fields_of(part: _Fields) -> PrimFields:
    if "shape" not in part:
        raise FormatError("it has no Shape.")
    shape = children(part["shape"])
    return PrimFields(
        scale=_vector(part.get("scale", shape.get("scale"))),
        pcode=int(number_in(shape.get("pcode"), PRIM_PCODE)),
        state=int(number_in(shape.get("state"), 0)),
        shape=[int(number_in(shape.get(tag), default)) for tag, default in SHAPE_DEFAULTS.items()],
        faces=_binary(shape.get("textureentry")),
        extra_params=_binary(shape.get("extraparams")),
        overrides=_overrides(shape.get("matovrd")),
        phantom=_is_phantom(text_in(part.get("flags"))),
        attributes=part.get("dynattrs"),
        sculpt=_stated_sculpt(shape),
    )


def _overrides(element: Element | None) -> bytes | None:
    try:
        return _binary(element)
    except FormatError:
        return None


def _is_phantom(flags: str) -> bool:
    """Read the flags, which are a list of names or one number."""
    if flags.isdecimal():
        return bool(int(flags[:_MAX_FLAG_DIGITS]) & PHANTOM_FLAG)
    return "Phantom" in flags


def _stated_sculpt(shape: _Fields) -> Sculpt | None:
    if text_in(shape.get("sculptentry")).lower() != "true":
        return None
    asset = uuid_in(text_in(shape.get("sculpttexture")))
    return Sculpt(asset, int(number_in(shape.get("sculpttype"), 0)) & 0xFF) if asset else None


def _binary(element: Element | None) -> bytes:
    try:
        return base64.b64decode(text_in(element))
    except ValueError as error:
        raise FormatError(f"its base64 is damaged ({error}).") from error


def _vector(element: Element | None) -> Vector:
    axes = children(element)
    return number_in(axes.get("x"), 0), number_in(axes.get("y"), 0), number_in(axes.get("z"), 0)
