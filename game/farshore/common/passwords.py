"""Keeping the passwords in addresses and connection strings out of what others can read."""

import re

_HIDDEN = "***"
# A password may hold any letter, so this reaches to the last @. A path that is made of an address keeps one slash.
_IN_AN_ADDRESS = re.compile(r"(?i)(\b[a-z][a-z0-9+]+:/+[^\s:/@]*:).*(?=@)")
# The scheme or its slashes may have been left out. The colon of a Windows drive begins no password.
_IN_A_BARE_ADDRESS = re.compile(r"(?i)(:)(?!//)(?<!\b[a-z]:(?=[/\\])).*(?=@)")
_IN_A_CONNECTION_STRING = re.compile(r"(?i)((?:password|pwd)\s*=).*")


def without_passwords(text: str) -> str:
    """Return a name that a user gave, with stars in place of any password in it."""
    for pattern in (_IN_AN_ADDRESS, _IN_A_BARE_ADDRESS, _IN_A_CONNECTION_STRING):
        text = pattern.sub(rf"\1{_HIDDEN}", text)
    return text
