"""What every kind of job has in common."""

from typing import ClassVar, Generic, NamedTuple, TypeVar

from msgspec import Struct

from farshore.world.store import AssetId, Store

Assets = tuple[AssetId | None, ...]  # an asset for each of several cells or tiles, with None for any that has none
Result = TypeVar("Result")


class Stores(NamedTuple):
    """The two stores of a world, which are all that a job can see of it."""

    sources: Store
    derived: Store


class OneAsset(Struct, frozen=True):
    """The result of a job that makes one asset."""

    asset: AssetId

    def assets(self) -> list[AssetId]:
        return [self.asset]


class Job(Struct, Generic[Result], frozen=True, tag=True, array_like=True):
    """One pure step of a bake. Its fields are all of its inputs, so their hash and its `version` name its result.

    A result is a small Struct whose method `assets` lists each derived asset that it names. A bake removes the
    derived assets that no result lists. Each subclass is a kind of job, and is listed in `versions.JOB_KINDS`.
    """

    # Raise a kind's version whenever the same inputs would give another result. The jobs that read that result
    # keep their versions: they run again because their inputs change.
    version: ClassVar[int]
    result_type: ClassVar[type] = OneAsset
    weight: ClassVar[int] = 1  # about how long it takes, in units of 10 ms
    draws: ClassVar[bool] = False  # whether it needs OpenGL

    def run(self, stores: Stores) -> Result:
        """Read the assets that the fields name, write new ones into `stores.derived`, and return the result."""
        raise NotImplementedError
