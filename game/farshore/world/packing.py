"""Arrays and pictures to and from the bytes of an asset."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray
from PIL import Image

from farshore.common.arrays import Bytes
from farshore.common.errors import FarshoreError

_Packed = tuple[str, tuple[int, ...], bytes]  # dtype, shape, content

# A world may be a stranger's, and a few bytes can claim to unpack to any size.
MAX_MAP_BYTES = 32 << 20  # heights, maps and ground meshes; the largest real ones take 4 MB
MAX_RECORD_BYTES = 256 << 20  # a cell's prims
MAX_MODEL_BYTES = 1 << 30  # a cell's objects, meshed
MAX_PICTURE_SIDE = 4096


def pack(arrays: Sequence[NDArray[Any]]) -> bytes:
    """Lossless. Differences between neighbours, split into byte planes, compress far better than values."""
    packed: list[_Packed] = []
    for array in arrays:
        words = np.ascontiguousarray(array).reshape(-1).view(f"<u{array.itemsize}")
        steps = words.copy()
        steps[1:] -= words[:-1]
        planes = steps.view(np.uint8).reshape(-1, array.itemsize).T
        packed.append((array.dtype.str, array.shape, planes.tobytes()))
    return pack_records(packed)


def unpack(content: bytes, limit: int = MAX_MAP_BYTES) -> list[NDArray[Any]]:
    """Return the arrays that `pack` was given, unless they would take more than `limit` bytes."""
    arrays = []
    with _decoding():
        for dtype, shape, data in unpack_records(content, list[_Packed], limit):
            size = np.dtype(dtype).itemsize
            planes = np.frombuffer(data, np.uint8).reshape(size, -1)
            steps = np.stack(list(planes), axis=1).view(f"<u{size}")
            arrays.append(np.cumsum(steps, dtype=steps.dtype).view(dtype).reshape(shape))
    return arrays


def pack_picture(rgb: Bytes) -> bytes:
    """(h, w, 3), row 0 south, as a north-up JPEG."""
    file = io.BytesIO()
    Image.fromarray(rgb[::-1]).save(file, "JPEG", quality=93, subsampling=0)
    return file.getvalue()


def unpack_picture(content: bytes, side: int | None = None) -> Bytes:
    picture = _open_jpeg(content)
    return np.asarray(
        picture.resize((side, side), Image.Resampling.BILINEAR if side > picture.width else Image.Resampling.BOX)
        if side
        else picture
    )[::-1]


def pack_maps(maps: Bytes) -> bytes:
    """(h, w, channels), stored channel by channel."""
    return pack([maps.transpose(2, 0, 1)])


def unpack_maps(content: bytes) -> Bytes:
    return np.stack(list(unpack(content)[0]), axis=-1)


def pack_texture(picture: Image.Image) -> bytes:
    """RGB or RGBA as a JPEG, which decodes at any of four sizes. Alpha travels as the fourth ink of CMYK."""
    file = io.BytesIO()
    inks = Image.merge("CMYK", picture.split()) if picture.mode == "RGBA" else picture
    inks.save(file, "JPEG", quality=90, subsampling=0)
    return file.getvalue()


def unpack_texture(content: bytes, side: int | None = None) -> Bytes:
    """(h, w, 4), bottom row first; a square if a side is given."""
    picture = _open_jpeg(content)
    if side:
        picture.draft(None, (side, side))
        picture = picture.resize((side, side), Image.Resampling.BILINEAR)
    return np.asarray(picture if picture.mode == "CMYK" else picture.convert("RGBA"))[::-1]


def pack_records(records: Any) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(records), level=1)


def unpack_records(content: bytes, kind: Any, limit: int = MAX_RECORD_BYTES) -> Any:
    """Return the records as that type, unless they would take more than `limit` bytes."""
    with _decoding():
        size = zstandard.frame_content_size(content)
        if not 0 <= size <= limit:
            raise ValueError(f"it would unpack to more than the limit of {limit >> 20:,} MB")
        return msgspec.msgpack.decode(zstandard.decompress(content), type=kind)


def _open_jpeg(content: bytes) -> Image.Image:
    with _decoding():
        picture = Image.open(io.BytesIO(content), formats=["JPEG"])
        if max(picture.size) > MAX_PICTURE_SIDE:
            raise ValueError(f"it is larger than the limit of {MAX_PICTURE_SIDE:,} pixels a side")
    return picture


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (
        ValueError,
        TypeError,
        OSError,
        Image.DecompressionBombError,
        zstandard.ZstdError,
        msgspec.DecodeError,
    ) as error:
        raise FarshoreError(
            f"The world holds an asset that Farshore did not write: {error}. Import its sources into a new world."
        ) from error
