"""Arrays and pictures to and from the bytes of an asset."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray
from PIL import Image

from farshore.common.arrays import Bytes
from farshore.common.errors import FarshoreError

# A world may be a stranger's, and a few bytes can claim to unpack to any size.
MAX_MAP_BYTES = 32 << 20  # heights, maps and ground meshes; the largest real ones take 4 MB
MAX_RECORD_BYTES = 256 << 20  # a cell's prims
MAX_MODEL_BYTES = 1 << 30  # a cell's objects, meshed
MAX_PICTURE_SIDE = 4096

# JPEG qualities. A picture of the ground is enlarged far more than a texture is, so its blocks show sooner.
_PICTURE_QUALITY = 93
_TEXTURE_QUALITY = 90
MAX_ALPHA_NOISE = 12  # of 255; that quality leaves this much in a hole, and takes as much from what is solid

# The differences within a map hold few repeats. Seeking only near, long ones saves a third of the time, for 3% in size.
_MAP_COMPRESSION = zstandard.ZstdCompressionParameters.from_level(1, hash_log=8, min_match=7, window_log=17)

_LONG_WORD = np.dtype("<u8")


class PackedArray(NamedTuple):
    """An array as an asset holds it, once that is decompressed."""

    dtype: str
    shape: tuple[int, ...]
    planes: memoryview  # into the asset, which is not copied

    def unpacked(self) -> NDArray[Any]:
        with decoding():
            word_size = np.dtype(self.dtype).itemsize
            planes = np.frombuffer(self.planes, np.uint8).reshape(word_size, -1)
            if word_size == 1 and planes.size % _LONG_WORD.itemsize == 0:
                return _running_byte_sums(planes.ravel()).view(self.dtype).reshape(self.shape)
            words: NDArray[Any] = planes[-1].astype(f"<u{word_size}")
            for plane in planes[-2::-1]:
                words <<= 8
                words |= plane
            np.cumsum(words, dtype=words.dtype, out=words)
            return words.view(self.dtype).reshape(self.shape)


def _running_byte_sums(differences: Bytes) -> Bytes:
    """Do as np.cumsum does, in a third of its time, by summing within each eight bytes and then across them."""
    sums = differences.copy()
    words = sums.view(_LONG_WORD)
    for bits in (8, 16, 32):
        sums += (words << bits).view(np.uint8)
    totals = np.cumsum(words[:-1] >> 56) & 255
    totals *= 0x0101010101010101  # This repeats each in all eight bytes.
    sums[_LONG_WORD.itemsize :] += totals.view(np.uint8)
    return sums


def pack(arrays: Sequence[NDArray[Any]]) -> bytes:
    """Return a list of arrays as an asset, with no loss."""
    return pack_records([_pack_array(array) for array in arrays])


def unpack(content: bytes, limit: int = MAX_MAP_BYTES) -> list[NDArray[Any]]:
    """Return the arrays that `pack` was given, unless they would take more than `limit` bytes."""
    return [packed.unpacked() for packed in unpack_records(content, list[PackedArray], limit)]


def pack_named(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """Return named arrays as an asset, with no loss."""
    return pack_records({name: _pack_array(array) for name, array in arrays.items()})


def unpack_named(content: bytes, format_1_names: Sequence[str], limit: int) -> dict[str, PackedArray]:
    """Return what `pack_named` was given, still packed. An asset of format 1 is a list, which gets the names given."""
    stored = unpack_records(content, dict[str, PackedArray] | list[PackedArray], limit)
    if isinstance(stored, list):
        with decoding():
            stored = dict(zip(format_1_names, stored, strict=True))
    return dict(stored)


def _pack_array(array: NDArray[Any]) -> PackedArray:
    """Differences between neighbours, split into byte planes, compress far better than the values do."""
    words = np.ascontiguousarray(array).reshape(-1).view(f"<u{array.itemsize}")
    differences = np.empty_like(words)
    differences[:1] = words[:1]
    np.subtract(words[1:], words[:-1], out=differences[1:])
    planes = differences.view(np.uint8).reshape(-1, array.itemsize).T
    return PackedArray(array.dtype.str, array.shape, memoryview(planes.tobytes()))


def pack_picture(rgb: Bytes) -> bytes:
    """Return a picture, (height, width, 3) with row 0 south, as a north-up JPEG."""
    file = io.BytesIO()
    channels = np.ascontiguousarray(rgb[::-1].transpose(2, 0, 1))
    picture = Image.merge("RGB", [Image.fromarray(channel) for channel in channels])
    picture.save(file, "JPEG", quality=_PICTURE_QUALITY, subsampling=0)
    return file.getvalue()


def unpack_picture(content: bytes, side: int | None = None) -> Bytes:
    """Return a picture as (height, width, 3) with row 0 south. Given a `side`, it is resized to that square."""
    picture = _open_jpeg(content)
    return np.asarray(_resized(picture, side) if side else picture)[::-1]


def unpack_halved_picture(content: bytes, side: int) -> Bytes:
    """Do as `unpack_picture` does with half of this side. The decoder itself halves the picture, which is quicker."""
    half = side // 2
    picture = _open_jpeg(content)
    picture.draft(None, (half, half))
    return np.asarray(_resized(picture, half))[::-1]


def _resized(picture: Image.Image, side: int) -> Image.Image:
    resampling = Image.Resampling.BILINEAR if side > picture.width else Image.Resampling.BOX
    return picture if picture.size == (side, side) else picture.resize((side, side), resampling)


def pack_maps(maps: Bytes) -> bytes:
    """Return maps, (height, width, channels), as an asset that holds one channel after another."""
    content = msgspec.msgpack.encode([_pack_array(maps.transpose(2, 0, 1))])
    return zstandard.ZstdCompressor(compression_params=_MAP_COMPRESSION).compress(content)


def unpack_maps(content: bytes) -> Bytes:
    """Return the maps that `pack_maps` was given."""
    (channels,) = unpack(content)
    return np.stack(list(channels), axis=-1)


def unpack_planar_maps(content: bytes) -> Bytes:
    """Do as `unpack_maps` does, but leave each channel whole in memory. That is quicker for work on single channels."""
    (channels,) = unpack(content)
    return channels.transpose(1, 2, 0)


def pack_texture(picture: Image.Image) -> bytes:
    """Return an RGB or RGBA texture as a JPEG, which decodes quickly at four sizes. Alpha is the K of CMYK."""
    file = io.BytesIO()
    inks = Image.merge("CMYK", picture.split()) if picture.mode == "RGBA" else picture
    inks.save(file, "JPEG", quality=_TEXTURE_QUALITY, subsampling=0)
    return file.getvalue()


def unpack_texture(content: bytes, side: int | None = None) -> Bytes:
    """Return a texture as (height, width, 4), bottom row first. Given a `side`, it is resized to that square."""
    picture = _open_jpeg(content)
    if side:
        picture.draft(None, (side, side))
        picture = picture.resize((side, side), Image.Resampling.BILINEAR)
    return np.asarray(picture if picture.mode == "CMYK" else picture.convert("RGBA"))[::-1]


def pack_records(records: Any) -> bytes:
    """Return anything that msgspec can encode as an asset."""
    return zstandard.compress(msgspec.msgpack.encode(records), level=1)


def unpack_records(content: bytes, kind: Any, limit: int = MAX_RECORD_BYTES) -> Any:
    """Return the records as that type, unless they would take more than `limit` bytes."""
    with decoding():
        size = zstandard.frame_content_size(content)
        if not 0 <= size <= limit:
            raise ValueError(f"it would unpack to more than the limit of {limit >> 20:,} MB")
        return msgspec.msgpack.decode(zstandard.decompress(content), type=kind)


def _open_jpeg(content: bytes) -> Image.Image:
    with decoding():
        picture = Image.open(io.BytesIO(content), formats=["JPEG"])
        if max(picture.size) > MAX_PICTURE_SIDE:
            raise ValueError(f"it is larger than the limit of {MAX_PICTURE_SIDE:,} pixels a side")
    return picture


@contextmanager
def decoding() -> Iterator[None]:
    """Turn the errors of decoding an asset into one message."""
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
