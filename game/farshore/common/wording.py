"""Names, counts and lists as people read them."""

import unicodedata
from collections.abc import Callable, Collection
from itertools import count, filterfalse

_LISTED = 12


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("sh") else "s")


def listed(names: Collection[object]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(map(str, list(names)[:_LISTED])) + more


def plain_text(name: str) -> str:
    """For drawing: the engine reads control characters as markup."""
    return "".join(letter if letter.isprintable() else " " for letter in name)


def folded(name: str) -> str:
    """Without case, accents, spaces or punctuation, which file names and searches lose."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", name.casefold()) if letter.isalnum()) or name


def free_name(name: str, is_taken: Callable[[str], bool]) -> str:
    numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(filterfalse(is_taken, numbered))
