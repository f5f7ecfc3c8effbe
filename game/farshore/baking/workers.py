"""The names of `farshore.common.workers`, for the modules that still import them from here."""

from farshore.common.workers import CORES, start_worker, worker_pool
from farshore.common.workers import map_with_progress as each

__all__ = ["CORES", "each", "start_worker", "worker_pool"]
