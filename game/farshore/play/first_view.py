"""Loading what a flight's first picture shows."""

import time

from farshore.api.landscape import Landscape
from farshore.geometry.pose import Pose
from farshore.world import catalog
from farshore.world.cells import Tile
from farshore.world.records import Draft

_HEAD_START_SECONDS = 0.5  # The rest sharpens in the first frames.
_MAX_SECONDS = 6.0  # A damaged tile never arrives.
_POLL_SECONDS = 0.006  # The loading threads run during this sleep.


def load_first_view(landscape: Landscape, pose: Pose) -> None:
    """Give loading a head start, and wait for the tiles that have nothing to stand in for them."""
    start = time.monotonic()
    landscape.draw_from(pose)
    ground = landscape.scene.ground
    awaited = _tiles_to_await(landscape, pose)
    while ground.busy:
        allowed = _HEAD_START_SECONDS if awaited <= ground.tiles.drawn.keys() else _MAX_SECONDS
        if time.monotonic() > start + allowed:
            return
        time.sleep(_POLL_SECONDS)
        landscape.draw_from(pose)


def _tiles_to_await(landscape: Landscape, pose: Pose) -> set[Tile]:
    """Return a coarse draft's tiles before the camera. It has no pyramid, so its land would appear in pieces."""
    scene = landscape.scene
    properties = scene.world.properties
    if properties.draft is not Draft.COARSE:
        return set()
    tops = catalog.top_tiles(scene.world, scene.group, coarse_errors=())
    return {top.tile for top in tops if catalog.lies_ahead(top.tile, pose, properties.spacing)}
