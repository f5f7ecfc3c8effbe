"""Loads tiles and pages on worker threads, and installs them a little in each frame."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from game.errors import FarshoreError
from game.scene.loading import LoadedTile, Pages
from game.world.catalog import Piece
from game.world.cells import Block, Tile

_IN_FLIGHT = 6  # few, so that what has become stale is never started
_FRAME_BUDGET = 0.0015  # seconds

log = logging.getLogger(__name__)


class Streamer:
    def __init__(
        self,
        load_tile: Callable[[Piece], LoadedTile],
        load_pages: Callable[[Block], Pages | None],
        install_tile: Callable[[LoadedTile], None],
        install_pages: Callable[[Pages], Iterator[None]],
    ) -> None:
        self._load_tile, self._load_pages = load_tile, load_pages
        self._install_tile, self._install_pages = install_tile, install_pages
        self._pool = ThreadPoolExecutor(2, "loader")
        self._queue: list[Piece] = []
        self._tiles: dict[Tile, Future[LoadedTile]] = {}
        self._block: Block | None = None
        self._started_block: Block | None = None
        self._pages: Future[Pages | None] | None = None
        self._upload: Iterator[None] | None = None
        self.failures: dict[Tile | Block, FarshoreError] = {}

    @property
    def busy(self) -> bool:
        return bool(self._queue or self._tiles or self._pages or self._upload or self._block != self._started_block)

    def want(self, pieces: list[Piece], block: Block | None) -> None:
        """Replace what is waiting. Pieces come most urgent first."""
        self._queue = [p for p in reversed(pieces) if p.tile not in self._tiles and p.tile not in self.failures]
        self._block = block

    def step(self, hurry: bool) -> bool:
        """Do one frame's work, or in a hurry wait for some. Returns whether anything new can be drawn."""
        self._start()
        if hurry and not self._upload:
            futures: list[Future[Any]] = [*self._tiles.values(), *filter(None, [self._pages])]
            wait(futures, return_when=FIRST_COMPLETED)
        deadline = time.perf_counter() + _FRAME_BUDGET
        changed = self._advance_pages()
        for tile in [tile for tile, future in self._tiles.items() if future.done()]:
            if time.perf_counter() > deadline and not hurry:
                break
            if loaded := self._result(tile, self._tiles.pop(tile)):
                self._install_tile(loaded)
                changed = True
        self._start()
        return changed

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _start(self) -> None:
        if self._block != self._started_block and not self._pages and not self._upload:
            self._started_block = self._block
            self._pages = self._block and self._pool.submit(self._load_pages, self._block)
        while self._queue and len(self._tiles) < _IN_FLIGHT:
            piece = self._queue.pop()
            self._tiles[piece.tile] = self._pool.submit(self._load_tile, piece)

    def _advance_pages(self) -> bool:
        if self._pages and self._pages.done():
            assert self._started_block is not None
            pages, self._pages = self._result(self._started_block, self._pages), None
            self._upload = self._install_pages(pages) if pages else None
        if self._upload and next(self._upload, True):
            self._upload = None
            return True
        return False

    def _result(self, subject: Tile | Block, future: Future[Any]) -> Any:
        """A bad asset is reported once, and what stands in for it goes on being drawn."""
        try:
            return future.result()
        except FarshoreError as error:
            if str(error) not in map(str, self.failures.values()):
                log.warning("%s", error)
            self.failures[subject] = error
            return None
