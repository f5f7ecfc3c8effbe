"""The lists of binary blocks in which a shape keeps its extra parameters and its materials' overrides."""

import struct


def read_keyed_blocks(data: bytes, header: struct.Struct) -> dict[int, bytes]:
    """Return each block by its key, as far as their headers are whole.

    One byte counts the blocks. Each then has a `header` of its key and its length.
    """
    blocks = {}
    count = data[0] if data else 0
    position = 1
    for _ in range(count):
        if position + header.size > len(data):
            break
        key, length = header.unpack_from(data, position)
        position += header.size
        blocks[key] = data[position : position + length]
        position += length
    return blocks
