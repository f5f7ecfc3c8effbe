"""Writers for region archives and what they hold, made from the formats' descriptions alone."""

import base64
import io
import struct
import tarfile
import uuid
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

WHITE = "5748decc-f629-461c-9a36-a35a221fe21f"
DECLARATION = '<?xml version="1.0" encoding="utf-16"?>\n'
SHAPES = {
    "box": (1, 16, 100),
    "cylinder": (0, 16, 100),
    "prism": (3, 16, 100),
    "sphere": (5, 32, 100),
    "torus": (0, 32, 175),
    "tube": (1, 32, 175),
    "ring": (3, 32, 175),
}


def new_uuid(number):
    return str(uuid.UUID(int=number + 1))


def texture_entry(texture=WHITE, tint=(255, 255, 255, 255), repeats=(1, 1), flags=0, mapping=0, glow=0, faces=None):
    """faces: a tint for some of the first seven."""

    def inverted(colour):
        return bytes(255 - part for part in colour)

    tints = inverted(tint) + b"".join(bytes([1 << face]) + inverted(own) for face, own in (faces or {}).items())
    numbers = [struct.pack("<f", repeat) for repeat in repeats] + [bytes(2)] * 3
    return b"\0".join([uuid.UUID(texture).bytes, tints, *numbers, bytes([flags]), bytes([mapping]), bytes([glow])])


def part(at, size, turn=(0, 0, 0, 1), shape="box", entry=None, sculpt=None, light=None, **fields):
    def vector(tag, values):
        return f"<{tag}>" + "".join(f"<{a}>{v}</{a}>" for a, v in zip("XYZW", values, strict=False)) + f"</{tag}>"

    extras = [struct.pack("<HI16sB", 0x30, 17, uuid.UUID(sculpt[0]).bytes, sculpt[1])] if sculpt else []
    extras += [struct.pack("<HI4B3f", 0x20, 16, *light, 255, 15, 0, 0.75)] if light else []
    fields = dict(zip(("ProfileCurve", "PathCurve", "PathScaleY"), SHAPES[shape], strict=True)) | fields
    fields["TextureEntry"] = base64.b64encode(entry or texture_entry()).decode()
    fields["ExtraParams"] = base64.b64encode(bytes([len(extras)]) + b"".join(extras)).decode()
    return (
        f"<SceneObjectPart><Name>Thing</Name>{vector('GroupPosition', at)}{vector('OffsetPosition', at)}"
        f"{vector('RotationOffset', turn)}<Shape>{''.join(f'<{k}>{v}</{k}>' for k, v in fields.items())}</Shape>"
        f"{vector('Scale', size)}</SceneObjectPart>"
    )


def linked(root, *others):
    return f"<SceneObjectGroup>{root}<OtherParts>{''.join(others)}</OtherParts></SceneObjectGroup>"


def block(at, size, colour=(255, 255, 255, 255), **entry):
    return linked(part(at, size, entry=texture_entry(tint=colour, **entry)))


def jpeg2000(pixels):
    """pixels: top row first."""
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file, "JPEG2000", no_jp2=True)
    return file.getvalue()


def llsd(value):
    if isinstance(value, dict):
        pairs = (b"k" + struct.pack(">I", len(key)) + key.encode() + llsd(item) for key, item in value.items())
        return b"{" + struct.pack(">I", len(value)) + b"".join(pairs) + b"}"
    if isinstance(value, list):
        return b"[" + struct.pack(">I", len(value)) + b"".join(map(llsd, value)) + b"]"
    if isinstance(value, bytes):
        return b"b" + struct.pack(">I", len(value)) + value
    return b"r" + struct.pack(">d", value) if isinstance(value, float) else b"i" + struct.pack(">i", value)


def llmesh(*levels):
    """Each level is a list of faces: (positions, triangles), or None."""
    header, body = {}, b""
    for name, faces in zip(("high_lod", "medium_lod", "low_lod", "lowest_lod"), levels, strict=False):
        submeshes = [{"NoGeometry": 1} if face is None else _submesh(*face) for face in faces]
        packed = zlib.compress(llsd(submeshes), 1)
        header[name], body = {"offset": len(body), "size": len(packed)}, body + packed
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
    heights = np.full((256, 256), 30) if heights is None else heights
    settings = f"<GroundTextures>{ground}</GroundTextures><Terrain><WaterHeight>{water}</WaterHeight></Terrain>"
    return {
        f"settings/{name}.xml": f"{DECLARATION}<RegionSettings>{settings}</RegionSettings>",
        f"terrains/{name}.r32": heights.astype("<f4").tobytes(),
        **{f"objects/Thing_010-020-040__{new_uuid(number)}.xml": xml for number, xml in enumerate(objects)},
    }


def manifest(body, saved=1_600_000_000, assets=True):
    return (
        f'{DECLARATION}<archive major_version="0" minor_version="8"><creation_info><datetime>{saved}</datetime>'
        f"</creation_info><assets_included>{assets}</assets_included>{body}</archive>"
    )


def oar_files(name="Harbour", heights=None, assets=None, saved=1_600_000_000, has_assets=True, **region):
    rows, cols = (256, 256) if heights is None else heights.shape
    size = f"<region_info><size_in_meters>{cols},{rows}</size_in_meters></region_info>"
    files = {"archive.xml": manifest(size, saved, has_assets)} | region_files(name, heights, **region)
    for asset, content in (assets or {}).items():
        files[f"assets/{asset}_{'mesh.llmesh' if content.startswith(b'{') else 'texture.jp2'}"] = content
    return files


def write_tar(path, files, mode="w:gz"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, mode, format=tarfile.GNU_FORMAT, **{"compresslevel": 1} if "gz" in mode else {}) as tar:
        for name, content in files.items():
            data, header = content.encode() if isinstance(content, str) else content, tarfile.TarInfo(name)
            header.size = len(data)
            tar.addfile(header, io.BytesIO(data))
    return path


def write_oar(path, *args, **kwargs):
    return write_tar(path, oar_files(*args, **kwargs))


def inventory(path):
    """The objects' XML in an inventory archive, and its other assets by name."""
    with tarfile.open(path) as tar:
        assets = {m.name: tar.extractfile(m).read() for m in tar if m.isfile() and m.name.startswith("assets/")}
    return [assets.pop(name) for name in list(assets) if name.endswith("_object.xml")], assets
