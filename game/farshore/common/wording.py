"""Names, counts and lists as people read them."""

import unicodedata
from collections.abc import Callable, Collection
from itertools import islice

_MAX_LISTED = 12  # names in one message


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 region" or "2,000 meshes"."""
    if number == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith("sh") else "s"
    return f"{number:,} {noun}{ending}"


def listed(names: Collection[object]) -> str:
    """Return the first dozen names with commas between them, and how many more there are."""
    text = ", ".join(str(name) for name in islice(names, _MAX_LISTED))
    left_out = len(names) - _MAX_LISTED
    return f"{text} and {left_out:,} more" if left_out > 0 else text


def plain_text(name: str) -> str:
    """Return a name with spaces in place of its control characters, which Panda3D would read as markup."""
    return "".join(letter if letter.isprintable() else " " for letter in name)


def folded(name: str) -> str:
    """Return a name without case, accents, spaces or punctuation, which file names and searches lose.

    A name of nothing else is returned as it is.
    """
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in decomposed if letter.isalnum()) or name


def free_name(name: str, is_taken: Callable[[str], bool]) -> str:
    """Return the first of "name", "name (2)", "name (3)" and so on that is not taken."""
    candidate = name
    number = 1
    while is_taken(candidate):
        number += 1
        candidate = f"{name} ({number})"
    return candidate
