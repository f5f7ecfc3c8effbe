"""Making an object's prims from the fields that a grid keeps for each, whether in XML or in a database."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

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
    PRIM_PCODE,
    SCULPT_DATA,
    SCULPT_EXTRA,
    TREE_PCODES,
)
from farshore.formats.xml import Element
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

Part = TypeVar("Part")  # one prim, as a reader holds it
Report = Callable[[Prim, str], None]

MAX_DISTANCE = 1e5  # metres from its region's corner; single precision places a prim there only to a centimetre
MAX_PRIM_SIDE = 1e4  # metres
MAX_LIGHT_RADIUS = 20.0  # metres, as on a grid
MAX_NAME_LETTERS = 64  # letters, as on a grid

_MIN_QUATERNION_LENGTH = 1e-6  # A shorter one stands for no rotation.

_Extras = dict[int, bytes]  # the data of a prim's extra parameters, by their kinds


class Placement(NamedTuple):
    """Where a prim is: a root from its region's corner, and a child in its root's frame."""

    position: Vector  # metres
    rotation: Quaternion  # of any length


class PrimFields(NamedTuple):
    """What a grid keeps of a prim's size and look."""

    scale: Vector  # metres
    pcode: int
    state: int  # a plant's species
    shape: Sequence[int]  # the fields of PrimShape
    faces: bytes
    extra_params: bytes
    overrides: bytes | None  # of its glTF materials; None if they are damaged
    phantom: bool
    attributes: Element | None = None  # its DynAttrs
    sculpt: Sculpt | None = None  # for want of one in its extra parameters


def linked_set(
    name: str,
    parts: Sequence[Part],
    placement_of: Callable[[Part], Placement],
    fields_of: Callable[[Part], PrimFields],
    report: Report,
) -> list[Prim]:
    """Return an object's prims in metres from their region's corner. The first of `parts` is its root.

    Avatars and particle systems have no shape, and are left out. A prim that is damaged or past a limit costs only
    itself: `report` is called with it, and with a clause for an ObjectWarning's `fate`.
    """
    position, rotation = placement_of(parts[0])
    root = Prim(position, scale=(0.0, 0.0, 0.0), rotation=_normalised(rotation), name=name[:MAX_NAME_LETTERS])
    prims = []
    for part in parts:
        placed = root
        try:
            if part is not parts[0]:
                placed = _placed_child(placement_of(part), root)
            prim = _with_size_and_look(fields_of(part), placed, report)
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


def _placed_child(placement: Placement, root: Prim) -> Prim:
    """Return a prim that has only a child's place, and the root's name."""
    east, north, up = _rotated(root.rotation, placement.position)
    x, y, z = root.position
    rotation = quaternion_product(root.rotation, _normalised(placement.rotation))
    return replace(root, position=(x + east, y + north, z + up), rotation=rotation)


def _with_size_and_look(fields: PrimFields, placed: Prim, report: Report) -> Prim | None:
    """Complete a prim that has only its place and name. One of a kind that has no shape gives None."""
    if max(map(abs, fields.scale)) > MAX_PRIM_SIDE:
        raise FormatError(f"it is larger than the limit of {MAX_PRIM_SIDE:,.0f} m a side.")
    if max(map(abs, placed.position)) > MAX_DISTANCE:
        raise FormatError(f"it is farther from its region than the limit of {MAX_DISTANCE:,.0f} m.")

    if fields.pcode == GRASS_PCODE or fields.pcode in TREE_PCODES:
        species = fields.state % GRASS  # Our numbers for grasses start at GRASS.
        return replace(placed, scale=fields.scale, plant=GRASS + species if fields.pcode == GRASS_PCODE else species)
    if fields.pcode != PRIM_PCODE:
        return None

    extras = read_keyed_blocks(fields.extra_params, EXTRA_HEADER)
    sculpt = _sculpt(extras) or fields.sculpt
    prim = replace(
        placed,
        scale=fields.scale,
        faces=fields.faces,
        shape=PrimShape() if sculpt else _shape(fields.shape),
        sculpt=sculpt,
        light=_light(extras),
        phantom=fields.phantom,
    )
    gltf_uuids = read_gltf_uuids(extras.get(GLTF_EXTRA, b""))
    prim = _with_gltf_faces(prim, gltf_uuids, fields.overrides, report)
    return _with_inline_materials(prim, fields.attributes, report)


def _with_gltf_faces(prim: Prim, uuids: dict[int, str], overrides: bytes | None, report: Report) -> Prim:
    """Give a prim the glTF material of each face. An override that is damaged costs only itself."""
    if not uuids:
        return prim
    is_damaged = overrides is None
    texts = split_overrides(overrides or b"")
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


def _with_inline_materials(prim: Prim, attributes: Element | None, report: Report) -> Prim:
    if attributes is None:
        return prim
    try:
        return replace(prim, inline_materials=tuple(read_inline_materials(attributes).items()))
    except FormatError:
        report(prim, "is drawn without its legacy materials, which are damaged")
        return prim


def _shape(values: Sequence[int]) -> PrimShape:
    """Return a shape's parameters. A grid holds each in 16 bits or fewer."""
    return PrimShape(*[value & 0xFFFF for value in values])


def _sculpt(extras: _Extras) -> Sculpt | None:
    for kind in (SCULPT_EXTRA, MESH_EXTRA):
        data = extras.get(kind, b"")
        if len(data) >= SCULPT_DATA.size:
            uuid_bytes, sculpt_type = SCULPT_DATA.unpack_from(data)
            if asset := uuid_in(uuid_bytes.hex()):
                return Sculpt(asset, sculpt_type)
    return None


def _light(extras: _Extras) -> Light | None:
    data = extras.get(LIGHT_EXTRA, b"")
    if len(data) < LIGHT_DATA.size:
        return None
    red, green, blue, intensity, radius = LIGHT_DATA.unpack_from(data)
    if not (radius > 0 and intensity):
        return None
    brightness = intensity / 255**2  # Both the colour and the intensity are bytes.
    return Light((red * brightness, green * brightness, blue * brightness), radius)


def _normalised(rotation: Quaternion) -> Quaternion:
    x, y, z, w = rotation
    length = math.hypot(x, y, z, w)
    if length <= _MIN_QUATERNION_LENGTH:
        return 0.0, 0.0, 0.0, 1.0
    return x / length, y / length, z / length, w / length


def _rotated(rotation: Quaternion, vector: Vector) -> Vector:
    x, y, z, w = rotation
    inverse = (-x, -y, -z, w)
    east, north, up, _ = quaternion_product(quaternion_product(rotation, (*vector, 0.0)), inverse)
    return east, north, up
