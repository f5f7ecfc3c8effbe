"""UUIDs as grids write them."""

import re


def uuid_in(text: str) -> str | None:
    """Return a UUID in lower case with hyphens, or None if the text is no UUID or the null one, which means "none"."""
    digits = text.strip("{}").replace("-", "").lower()
    if not re.fullmatch("[0-9a-f]{32}", digits) or not digits.strip("0"):
        return None
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"
