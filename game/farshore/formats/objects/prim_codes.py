"""The numbers and binary layouts in a prim's XML, which its reader and its writer share. They are a grid's own."""

import struct

from msgspec.structs import asdict

from farshore.geometry.prims import PrimShape

# A PCode says what kind of thing a prim is.
PRIM_PCODE = 9
GRASS_PCODE = 95
TREE_PCODES = (111, 255)

PHANTOM_FLAG = 0x400

# The fields of a shape, by their tags or columns in lower case.
SHAPE_DEFAULTS: dict[str, int] = {name.replace("_", ""): default for name, default in asdict(PrimShape()).items()}

# ExtraParams holds one byte for their count, and then each parameter's header and data.
EXTRA_HEADER = struct.Struct("<HI")  # kind, bytes of its data
LIGHT_EXTRA = 0x20
SCULPT_EXTRA = 0x30
MESH_EXTRA = 0x60
GLTF_EXTRA = 0x80

LIGHT_DATA = struct.Struct("<4Bf")  # red, green, blue, intensity, radius in metres; more may follow
SCULPT_DATA = struct.Struct("<16sB")  # the asset's UUID, the sculpt's type; a mesh has the same
GLTF_FACE = struct.Struct("<B16s")  # a face and its material's UUID; one byte for their count comes first

# MatOvrd holds one byte for the count of overrides, and then each one's header and text.
OVERRIDE_HEADER = struct.Struct("<BH")  # face, bytes of its text
