"""Counts and lists in messages."""

from collections.abc import Collection

_LISTED = 12


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("sh") else "s")


def listed(names: Collection[object]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(map(str, list(names)[:_LISTED])) + more


def plain_text(name: str) -> str:
    """For drawing: the engine reads control characters as markup."""
    return "".join(letter if letter.isprintable() else " " for letter in name)
