"""A Dask cluster, as a pool of workers."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path

from farshore.common.errors import FarshoreError
from farshore.world.world import is_world


@contextmanager
def cluster_executor(address: str, folder: Path) -> Iterator[Executor]:
    """The scheduler gives a dead worker's jobs to the others."""
    try:
        from distributed import Client
    except ImportError:
        raise FarshoreError("--scheduler needs Dask. Install it with: pip install 'farshore[cluster]'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FarshoreError(f"{address}: no Dask scheduler answers there ({error}). Check the address.") from error
    with client:
        sharing = client.run(is_world, folder)
        if not sharing or not all(sharing.values()):
            raise FarshoreError(f"{address}: it needs workers, and each must have this world at {folder}.")
        yield client.get_executor(pure=False)
