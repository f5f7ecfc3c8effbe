"""Telling a grid's assets apart by their content, since the asset service does not say what it gives."""

_MAP_STARTS = (b"{", b"<")  # of LLSD or JSON, or of the line that may come before either
_MESH_KEYS = (b"high_lod", b"medium_lod", b"low_lod", b"lowest_lod")
_MESH_HEADER_BYTES = 4096


def kind_of(content: bytes) -> str:
    """Return "texture", "mesh" or "material". Anything else is given one of these, and fails that one's check."""
    start = content[:_MESH_HEADER_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start.startswith(_MAP_STARTS):
        return "texture"
    return "mesh" if any(key in start for key in _MESH_KEYS) else "material"
