"""Telling the user which objects were left out or reduced, and why."""

from collections.abc import Sequence
from typing import NamedTuple

from farshore.geometry.prims import Prim, Vector

MAX_NAMED = 12  # objects in one message; the rest are counted


class Example(NamedTuple):
    """An object that a warning names, so that the user can find it."""

    name: str
    position: Vector  # metres


class ObjectWarning(NamedTuple):
    """Some prims that were left out or reduced for the same cause."""

    fate: str  # a clause that says what became of them, and the cause
    prims: int  # how many
    examples: tuple[Example, ...]  # one for each of the first few objects' names

    @classmethod
    def of(cls, fate: str, prims: Sequence[Prim]) -> "ObjectWarning":
        """Return the warning about these prims. All the prims of one object have its name."""
        examples: dict[str, Example] = {}
        for prim in prims:
            if len(examples) == MAX_NAMED:
                break
            if prim.name not in examples:
                examples[prim.name] = Example(prim.name, prim.position)
        return cls(fate, len(prims), tuple(examples.values()))

    def described(self, east: float = 0.0, north: float = 0.0) -> str:
        """Return a sentence without its full stop, in which positions are moved by `east` and `north` metres."""
        places = [
            f"{repr(name) if name else 'an object'} at {x + east:.0f},{y + north:.0f},{z:.0f}"
            for name, (x, y, z) in self.examples
        ]
        if self.prims == 1:
            return f"a prim of {places[0]} {self.fate}"
        such_as = "such as " if self.prims > len(places) else ""
        return f"each of {self.prims:,} prims ({such_as}in {'; '.join(places)}) {self.fate}"
