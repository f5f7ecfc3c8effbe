"""A Dask cluster, as a pool of workers."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path

from farshore.common.errors import FarshoreError
from farshore.world.world import is_world

_CONNECT_SECONDS = 10  # A scheduler that is running answers at once.


@contextmanager
def cluster_executor(address: str, folder: Path) -> Iterator[Executor]:
    """Connect to the scheduler at this address, whose workers must all see the world in `folder`.

    The scheduler gives a dead worker's jobs to the others.
    """
    try:
        from distributed import Client
    except ImportError:
        raise FarshoreError("--scheduler needs Dask. Install it with: pip install 'farshore[cluster]'") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FarshoreError(f"{address}: no Dask scheduler answers there ({error}). Check the address.") from error
    with client:
        sees_world_by_worker = client.run(is_world, folder)
        if not sees_world_by_worker or not all(sees_world_by_worker.values()):
            raise FarshoreError(f"{address}: it needs workers, and each must have this world at {folder}.")
        yield client.get_executor(pure=False)
