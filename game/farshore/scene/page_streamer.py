"""Loads the arc's pages as the rings move, and swaps them in once the old ones are no longer needed."""

from collections.abc import Callable, Iterator
from functools import partial

from panda3d.core import PreparedGraphicsObjects

from farshore.scene.arc_node import ArcNode
from farshore.scene.fades import Fades
from farshore.scene.page_loading import Pages, load_pages
from farshore.scene.streaming import Streamer, Task
from farshore.world.cells import Block
from farshore.world.heights import Land
from farshore.world.world import World


class PageStreamer:
    """Loads one block of pages at a time. The arc draws from its old pages until all the new ones are uploaded."""

    def __init__(
        self,
        world: World,
        land: Land,
        streamer: Streamer,
        prepared: PreparedGraphicsObjects,
        arc_node: ArcNode,
        fades: Fades,
        on_installed: Callable[[Block], None],
    ) -> None:
        """`on_installed` is called with the block of each set of pages, in the frame in which the arc gets them."""
        self._load = partial(load_pages, world, land, arc_node.arc)
        self._streamer = streamer
        self._lane = streamer.lane(1)
        self._prepared = prepared
        self._arc_node = arc_node
        self._fades = fades
        self._on_installed = on_installed
        self._installed: Block | None = None

    def want(self, block: Block) -> None:
        """Load the pages of this block, unless the arc has them."""
        task = Task(block, partial(self._load, block, self._arc_node.pages), partial(self._install, block))
        self._lane.want([] if block == self._installed else [task])

    def _install(self, block: Block, pages: Pages | None) -> Iterator[None]:
        """Upload the pages and hand them to the arc. Each yield waits for the next turn."""
        if pages:
            self._streamer.report(pages.faults)
            textures = yield from self._arc_node.upload(pages, self._prepared)
            # The new pages lack the cells that the arc has left, so those must have faded.
            yield from self._fades.wait_for_arc_cells()
            self._arc_node.use_pages(pages, textures)
        self._installed = block
        self._on_installed(block)
