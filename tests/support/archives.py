"""Writers for region archives and what they hold. They follow the formats' descriptions, and use none of our code."""

import base64
import io
import struct
import tarfile
import uuid
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

WHITE = "5748decc-f629-461c-9a36-a35a221fe21f"  # a grid's built-in blank texture
DECLARATION = '<?xml version="1.0" encoding="utf-16"?>\n'  # OpenSimulator says this, and writes UTF-8.
SHAPES = {
    "box": {"ProfileCurve": 1, "PathCurve": 16, "PathScaleY": 100},
    "cylinder": {"ProfileCurve": 0, "PathCurve": 16, "PathScaleY": 100},
    "prism": {"ProfileCurve": 3, "PathCurve": 16, "PathScaleY": 100},
    "sphere": {"ProfileCurve": 5, "PathCurve": 32, "PathScaleY": 100},
    "torus": {"ProfileCurve": 0, "PathCurve": 32, "PathScaleY": 175},
    "tube": {"ProfileCurve": 1, "PathCurve": 32, "PathScaleY": 175},
    "ring": {"ProfileCurve": 3, "PathCurve": 32, "PathScaleY": 175},
}
_LIGHT_EXTRA = 0x20
_SCULPT_EXTRA = 0x30
_SAVED = 1_600_000_000  # Unix seconds


def new_uuid(number):
    """Return a UUID that is the same for the same number, and never all zeros."""
    return str(uuid.UUID(int=number + 1))


def texture_entry(texture=WHITE, tint=(255, 255, 255, 255), repeats=(1, 1), flags=0, mapping=0, glow=0, faces=None):
    """Return the binary look of a prim. `faces` gives some of the first seven faces, by number, a tint of their own."""

    def inverted(colour):
        return bytes(255 - channel for channel in colour)

    tints = inverted(tint)
    for face, own_tint in (faces or {}).items():
        tints += bytes([1 << face]) + inverted(own_tint)
    packed_repeats = [struct.pack("<f", repeat) for repeat in repeats]
    offsets_and_rotation = [bytes(2)] * 3
    fields = [uuid.UUID(texture).bytes, tints, *packed_repeats, *offsets_and_rotation]
    fields += [bytes([flags]), bytes([mapping]), bytes([glow])]
    return b"\0".join(fields)


def part(at, size, turn=(0, 0, 0, 1), shape="box", entry=None, sculpt=None, light=None, **fields):
    """Return the XML of one prim.

    `turn` is a quaternion, `entry` comes from `texture_entry`, `sculpt` is an asset's UUID and a sculpt type, and
    `light` is an RGB colour. Any other keyword is a tag of its Shape.
    """
    fields = SHAPES[shape] | fields
    fields["TextureEntry"] = base64.b64encode(entry or texture_entry()).decode()
    fields["ExtraParams"] = base64.b64encode(_extra_params(sculpt, light)).decode()
    return (
        f"<SceneObjectPart><Name>Thing</Name>{_vector('GroupPosition', at)}{_vector('OffsetPosition', at)}"
        f"{_vector('RotationOffset', turn)}<Shape>{_elements(fields.items())}</Shape>"
        f"{_vector('Scale', size)}</SceneObjectPart>"
    )


def _extra_params(sculpt, light):
    extras = []
    if sculpt:
        asset, sculpt_type = sculpt
        extras.append(_extra(_SCULPT_EXTRA, uuid.UUID(asset).bytes + bytes([sculpt_type])))
    if light:
        radius_cutoff_falloff = struct.pack("<3f", 15, 0, 0.75)
        extras.append(_extra(_LIGHT_EXTRA, bytes([*light, 255]) + radius_cutoff_falloff))
    return bytes([len(extras)]) + b"".join(extras)


def _extra(kind, data):
    return struct.pack("<HI", kind, len(data)) + data


def _elements(tags_and_values):
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags_and_values)


def _vector(tag, values):
    return f"<{tag}>{_elements(zip('XYZW', values, strict=False))}</{tag}>"


def linked(root, *others):
    """Return the XML of an object, from that of its prims. The others' places are offsets from the root."""
    return f"<SceneObjectGroup>{root}<OtherParts>{''.join(others)}</OtherParts></SceneObjectGroup>"


def block(at, size, colour=(255, 255, 255, 255), **entry):
    """Return the XML of an object that is one box. Any other keyword is passed to `texture_entry`."""
    return linked(part(at, size, entry=texture_entry(tint=colour, **entry)))


def jpeg2000(pixels):
    """Return a grid's texture of these pixels, which have the top row first."""
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file, "JPEG2000", no_jp2=True)
    return file.getvalue()


def llsd(value):
    """Return a dictionary, a list, bytes or a number as binary LLSD."""
    if isinstance(value, dict):
        pairs = (b"k" + _length(key) + key.encode() + llsd(item) for key, item in value.items())
        return b"{" + _length(value) + b"".join(pairs) + b"}"
    if isinstance(value, list):
        return b"[" + _length(value) + b"".join(map(llsd, value)) + b"]"
    if isinstance(value, bytes):
        return b"b" + _length(value) + value
    if isinstance(value, float):
        return b"r" + struct.pack(">d", value)
    return b"i" + struct.pack(">i", value)


def _length(value):
    return struct.pack(">I", len(value))


def llmesh(*levels):
    """Return a mesh asset of up to four lists of faces, finest first. A face is (positions, triangles) or None."""
    header = {}
    body = b""
    for name, faces in zip(("high_lod", "medium_lod", "low_lod", "lowest_lod"), levels, strict=False):
        submeshes = [{"NoGeometry": 1} if face is None else _submesh(*face) for face in faces]
        packed = zlib.compress(llsd(submeshes), 1)
        header[name] = {"offset": len(body), "size": len(packed)}
        body += packed
    return llsd(header) + body


def _submesh(positions, triangles):
    quantised = np.rint((np.asarray(positions) + 0.5) * 65535).astype("<u2")
    return {
        "Position": quantised.tobytes(),
        "PositionDomain": {"Min": [-0.5] * 3, "Max": [0.5] * 3},
        "TexCoord0": quantised[:, :2].tobytes(),
        "TexCoord0Domain": {"Min": [0.0] * 2, "Max": [1.0] * 2},
        "TriangleList": np.asarray(triangles, "<u2").tobytes(),
    }


def region_files(name, heights=None, objects=(), water=20, ground=""):
    """Return one region's files by their paths. `ground` is the XML within its GroundTextures."""
    heights = np.full((256, 256), 30) if heights is None else heights
    settings = f"<GroundTextures>{ground}</GroundTextures><Terrain><WaterHeight>{water}</WaterHeight></Terrain>"
    return {
        f"settings/{name}.xml": f"{DECLARATION}<RegionSettings>{settings}</RegionSettings>",
        f"terrains/{name}.r32": heights.astype("<f4").tobytes(),
        **{f"objects/Thing_010-020-040__{new_uuid(number)}.xml": xml for number, xml in enumerate(objects)},
    }


def manifest(body, saved=_SAVED, assets=True):
    """Return an archive.xml, with `body` as the XML that describes its regions."""
    return (
        f'{DECLARATION}<archive major_version="0" minor_version="8"><creation_info><datetime>{saved}</datetime>'
        f"</creation_info><assets_included>{assets}</assets_included>{body}</archive>"
    )


def oar_files(name="Harbour", heights=None, assets=None, saved=_SAVED, has_assets=True, **region):
    """Return the files of a one-region archive by their paths. `assets` holds textures and meshes by UUID."""
    rows, cols = (256, 256) if heights is None else heights.shape
    size = f"<region_info><size_in_meters>{cols},{rows}</size_in_meters></region_info>"
    files = {"archive.xml": manifest(size, saved, has_assets)} | region_files(name, heights, **region)
    for asset, content in (assets or {}).items():
        ending = "mesh.llmesh" if content.startswith(b"{") else "texture.jp2"
        files[f"assets/{asset}_{ending}"] = content
    return files


def write_tar(path, files, mode="w:gz"):
    """Write text or bytes, by their paths, as a tar archive. Return its path."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    options = {"compresslevel": 1} if "gz" in mode else {}
    with tarfile.open(path, mode, format=tarfile.GNU_FORMAT, **options) as tar:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            header = tarfile.TarInfo(name)
            header.size = len(data)
            tar.addfile(header, io.BytesIO(data))
    return path


def write_oar(path, *args, **kwargs):
    """Write a one-region archive from the arguments of `oar_files`. Return its path."""
    return write_tar(path, oar_files(*args, **kwargs))


def inventory(path):
    """Return the XML of each object in an inventory archive, and its other assets by their paths."""
    with tarfile.open(path) as tar:
        members = [member for member in tar if member.isfile() and member.name.startswith("assets/")]
        assets = {member.name: tar.extractfile(member).read() for member in members}
    objects = [assets.pop(name) for name in list(assets) if name.endswith("_object.xml")]
    return objects, assets


def write_grid_oar(path, regions):
    """Write an archive of several level regions. `regions` gives each one's column, row and UUID by its name."""
    cols = 1 + max(col for col, _, _ in regions.values())
    rows = 1 + max(row for _, row, _ in regions.values())
    table = [["<region/>"] * cols for _ in range(rows)]
    files = {}
    for name, (col, row, region_uuid) in regions.items():
        folder = f"{col + 1}_{row + 1}_{name.replace(' ', '_')}"
        table[row][col] = f"<region><id>{region_uuid}</id><dir>{folder}</dir></region>"
        files |= {f"regions/{folder}/{member}": content for member, content in region_files(name).items()}
    body = "".join(f"<row>{''.join(row)}</row>" for row in table)
    return write_tar(path, {"archive.xml": manifest(f"<regions>{body}</regions>")} | files)
