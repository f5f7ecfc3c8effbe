"""Loading a coarse draft's first picture. It has no tile to fall back on, so its land would appear in pieces."""

import time

from farshore.play.flight import Flight
from farshore.world import catalog

_MAX_SECONDS = 6.0  # A damaged tile never arrives.
_POLL_SECONDS = 0.004  # The loading threads run during this sleep.


def load_land_ahead(flight: Flight) -> None:
    """Wait until all the tiles before the camera are drawn. Those behind it load during the first frames."""
    spacing = flight.world.properties.spacing
    tops = catalog.top_tiles(flight.world, flight.scene.group, coarse_errors=())
    ahead = {top.tile for top in tops if catalog.lies_ahead(top.tile, flight.pose, spacing)}
    ground = flight.scene.ground
    deadline = time.monotonic() + _MAX_SECONDS
    while ground.busy and not ahead <= ground.tiles.drawn.keys() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        flight.scene.look(flight.pose)
