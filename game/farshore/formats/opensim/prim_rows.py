"""Making objects of the rows of a simulator's `prims` and `primshapes` tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec.structs import fields as fields_of_struct

from farshore.formats.errors import FormatError
from farshore.formats.objects.linked_sets import Placement, PrimFields, Report, linked_set
from farshore.formats.objects.prim_codes import PHANTOM_FLAG, PRIM_PCODE, SHAPE_DEFAULTS
from farshore.formats.opensim.databases import Row
from farshore.formats.xml import Element, parse_xml
from farshore.geometry.prims import Prim

Value = TypeVar("Value")
_Number = Annotated[float, msgspec.Meta(gt=-1e15, lt=1e15)]  # This keeps out infinity.


class _PlaceColumns(msgspec.Struct, array_like=True, gc=False):
    """Columns of `prims`, with the value that stands for one that is NULL or absent."""

    uuid: str = ""
    scene_group_id: str = ""  # the UUID of its root
    name: str = ""
    group_position_x: _Number = 0.0  # of its root
    group_position_y: _Number = 0.0
    group_position_z: _Number = 0.0
    position_x: _Number = 0.0  # in its root's frame
    position_y: _Number = 0.0
    position_z: _Number = 0.0
    rotation_x: _Number = 0.0
    rotation_y: _Number = 0.0
    rotation_z: _Number = 0.0
    rotation_w: _Number = 1.0
    object_flags: int = 0
    dyn_attrs: str = ""


class _LookColumns(msgspec.Struct, array_like=True, gc=False):
    """The same for `primshapes`, whose defaults are the box that the server makes of a prim with no row there."""

    scale_x: _Number = 0.5
    scale_y: _Number = 0.5
    scale_z: _Number = 0.5
    p_code: int = PRIM_PCODE
    state: int = 0
    texture: bytes | None = None
    extra_params: bytes | None = None
    mat_ovrd: bytes | None = None


def _defaults_of(columns: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name.replace("_", ""): field.default for field in fields_of_struct(columns)}


# A row has these columns in this order. Each is given by its name in lower case, with its default.
PRIMS_COLUMNS = _defaults_of(_PlaceColumns)
PRIMSHAPES_COLUMNS = _defaults_of(_LookColumns) | SHAPE_DEFAULTS
_LOOK = slice(len(PRIMS_COLUMNS), -len(SHAPE_DEFAULTS))
_SHAPE = slice(-len(SHAPE_DEFAULTS), None)


class StoredObject:
    """The rows of one linked set."""

    def __init__(self, root: Row, children: Sequence[Row]) -> None:
        _, _, name, *_ = root
        self.name = str(name)
        self._root = root
        self._children = children

    def prims(self, report: Report) -> list[Prim]:
        """Return its prims in metres from their region's corner, the root first. `linked_set` explains `report`."""
        return linked_set(self.name, [self._root, *self._children], self._placement_of, _fields_of, report)

    def _placement_of(self, row: Row) -> Placement:
        place = _checked(row, _PlaceColumns)
        rotation = (place.rotation_x, place.rotation_y, place.rotation_z, place.rotation_w)
        if row is self._root:
            return Placement((place.group_position_x, place.group_position_y, place.group_position_z), rotation)
        return Placement((place.position_x, place.position_y, place.position_z), rotation)


def objects_in(rows: Sequence[Row]) -> Iterator[StoredObject]:
    """Yield a region's objects in a lasting order. A child whose root has no row is dropped, as the server drops it."""
    roots = []
    children = defaultdict(list)
    for row in sorted(rows, key=lambda row: str(row[0])):
        uuid, root_uuid = row[:2]
        if uuid == root_uuid:
            roots.append(row)
        else:
            children[root_uuid].append(row)
    for root in roots:
        yield StoredObject(root, children.get(root[0], ()))


def _fields_of(row: Row) -> PrimFields:
    place = _checked(row, _PlaceColumns)
    look = _checked(row[_LOOK], _LookColumns)
    return PrimFields(
        scale=(look.scale_x, look.scale_y, look.scale_z),
        pcode=look.p_code,
        state=look.state,
        shape=_checked(row[_SHAPE], list[int]),
        faces=look.texture or b"",
        extra_params=look.extra_params or b"",
        overrides=look.mat_ovrd or b"",
        phantom=bool(place.object_flags & PHANTOM_FLAG),
        attributes=_attributes(place.dyn_attrs),
    )


def _attributes(text: str) -> Element | None:
    """Return a prim's DynAttrs if they may hold materials. Modules keep all sorts of things there."""
    try:
        return parse_xml(text.encode()) if "Material" in text else None
    except FormatError:
        return None


def _checked(values: Row, kind: type[Value]) -> Value:
    """Return values as this type. SQLite lets any column hold anything."""
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        raise FormatError("its row holds a value that is not of its column's kind.") from error
