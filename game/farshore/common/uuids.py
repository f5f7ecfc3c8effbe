"""UUIDs as grids write them."""

import re


def uuid_in(text: str) -> str | None:
    """In its usual form. None for no UUID, and for all zeros."""
    digits = text.strip("{}").replace("-", "").lower()
    if not re.fullmatch("[0-9a-f]{32}", digits) or not digits.strip("0"):
        return None
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"
