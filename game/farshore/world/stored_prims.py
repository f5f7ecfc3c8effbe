"""A cell's prims as a world keeps them: by the names of their fields, so that a field can be added anywhere."""

from collections.abc import Sequence

from msgspec import Struct

from farshore.geometry.prims import Light, Prim, PrimShape, Quaternion, Sculpt, Vector
from farshore.world.packing import decoding, pack_records, unpack_records

_FORMAT_1_SHAPE = (
    "profile_curve",
    "path_curve",
    "profile_begin",
    "profile_end",
    "profile_hollow",
    "path_begin",
    "path_end",
    "path_scale_x",
    "path_scale_y",
    "path_shear_x",
    "path_shear_y",
    "path_twist_begin",
    "path_twist",
    "path_taper_x",
    "path_taper_y",
    "path_radius_offset",
    "path_skew",
    "path_revolutions",
)


class _StoredPrims(Struct):
    prims: list[Prim]


class _Format1Prim(Struct, array_like=True, gc=False):
    """Format 1 stored a bare list of prims, each as a list of these values. Its assets are never rewritten."""

    position: Vector
    scale: Vector
    rotation: Quaternion
    faces: bytes
    shape: tuple[int, ...]
    sculpt: tuple[str, int] | None
    plant: int | None
    light: tuple[Vector, float] | None
    phantom: bool
    pbr: bool  # whether it had glTF materials, which were not kept

    def as_prim(self) -> Prim:
        return Prim(
            position=self.position,
            scale=self.scale,
            rotation=self.rotation,
            faces=self.faces,
            shape=PrimShape(**dict(zip(_FORMAT_1_SHAPE, self.shape, strict=True))),
            sculpt=Sculpt(*self.sculpt) if self.sculpt else None,
            plant=self.plant,
            light=Light(*self.light) if self.light else None,
            phantom=self.phantom,
        )


def pack_prims(prims: Sequence[Prim]) -> bytes:
    """Return prims as an asset."""
    return pack_records(_StoredPrims(list(prims)))


def unpack_prims(content: bytes) -> list[Prim]:
    """Return the prims that an asset of any format holds."""
    stored: _StoredPrims | list[_Format1Prim] = unpack_records(content, _StoredPrims | list[_Format1Prim])
    if isinstance(stored, _StoredPrims):
        return stored.prims
    with decoding():
        return [prim.as_prim() for prim in stored]
