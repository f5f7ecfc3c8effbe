"""Invented names for regions, such as "Belanford Point"."""

import numpy as np

_STARTS = (
    "Al", "Ar", "Bel", "Bran", "Cal", "Cor", "Dun", "El", "Fal", "Gar", "Hal", "Is",
    "Kel", "Lor", "Mar", "Nor", "Or", "Pen", "Ros", "Sel", "Tor", "Ul", "Val", "Wen",
)  # fmt: skip
_MIDDLES = ("", "a", "e", "i", "o", "an", "en", "in", "ar", "er", "el", "is")
_ENDS = (
    "by", "ford", "ham", "holm", "ley", "mere", "moor", "ness",
    "stead", "ton", "wick", "wood", "dale", "fell", "gate", "mouth",
)  # fmt: skip
_SECOND_WORDS = ("", " Bay", " Point", " Heights", " Reach", " Sound", " Downs", " Head", " Vale", " Cross")


def region_names(count: int, seed: int) -> list[str]:
    """Return so many different names, in a random order. When all are used, they come again with a number added."""
    first_words = sorted({start + middle + end for start in _STARTS for middle in _MIDDLES for end in _ENDS})
    all_names = [first + second for first in first_words for second in _SECOND_WORDS]
    rng = np.random.default_rng(seed)
    names: list[str] = []
    round_number = 1
    while len(names) < count:
        suffix = f" {round_number}" if round_number > 1 else ""
        chosen = rng.permutation(len(all_names))[: count - len(names)]
        names += [all_names[index] + suffix for index in chosen]
        round_number += 1
    return names
