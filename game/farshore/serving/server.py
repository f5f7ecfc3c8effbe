"""Running the server."""

import logging
import socket
import threading
from collections.abc import Callable
from pathlib import Path

from waitress.server import create_server

from farshore.common.errors import FarshoreError
from farshore.common.wording import listed
from farshore.exporting.site.options import SiteOptions
from farshore.serving.application import INDEX_PROGRAM, Application
from farshore.serving.edition import Editions, OpeningView

_MAX_REQUEST_BODY = 1024  # bytes; no request needs any
_MAX_CONNECTIONS = 500  # A browser opens six.


def serve_world(
    folder: Path,
    host: str,
    port: int,
    options: SiteOptions,
    with_opening_view: OpeningView,
    report: Callable[[str], None],
) -> None:
    """Serve the world in a folder until the user interrupts. Requests wait until its site has been made."""
    with _listening_socket(host, port) as listener:
        editions = Editions(folder, options, with_opening_view)
        threading.Thread(target=editions.follow_world, daemon=True).start()
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        report(f"Serving {address} until Ctrl-C.")
        if grids := editions.current.impostor_index.grids:
            report(f"Sharpview's index is at {address}{INDEX_PROGRAM}?grid=NAME, for {listed(grids)}.")
        else:
            report("Sharpview's index is empty until an archive of miniatures is exported, or uploads are recorded.")
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A browser's bursts are no cause for a warning.
        server = create_server(
            Application(lambda: editions.current),
            sockets=[listener],
            ident="Farshore",
            max_request_body_size=_MAX_REQUEST_BODY,
            connection_limit=_MAX_CONNECTIONS,
        )
        server.run()


def _listening_socket(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError, TypeError) as error:
        raise FarshoreError(f"Cannot listen at {host}:{port} ({error}). Choose another --host or --port.") from error
