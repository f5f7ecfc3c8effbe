"""The results of bake jobs, which the index keeps so that the next bake need not run them again.

A key is the hash that names a job. A result is bytes, which only the bake can decode.
"""

from collections.abc import Iterable, Mapping

from peewee import chunked

from farshore.world.schema import JobTable
from farshore.world.world import World

_KEYS_PER_STATEMENT = 500  # SQLite limits the variables in a statement.


def read_job_results(world: World) -> dict[bytes, bytes]:
    """Return every kept result by its key."""
    return dict(world.rows(JobTable.select(JobTable.key, JobTable.result)))


def save_job_results(world: World, results: Mapping[bytes, bytes]) -> None:
    """Keep these results under their keys, in one transaction."""
    world.put_rows([JobTable.key, JobTable.result], list(results.items()))


def delete_job_results(world: World, keys: Iterable[bytes]) -> None:
    """Drop the results with these keys, in one transaction."""
    with world.index.atomic():
        for some_keys in chunked(keys, _KEYS_PER_STATEMENT):
            world.run(JobTable.delete().where(JobTable.key.in_(some_keys)))
