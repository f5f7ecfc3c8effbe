"""Fetching assets from a grid's asset service. It is only ever sent GET, since the same path can delete."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

import httpx
import socksio

from farshore.common.workers import map_in_order
from farshore.formats.errors import FormatError, reading
from farshore.formats.map_server import CONNECTIONS, DEADLINE, public_name
from farshore.formats.oar import MAX_ASSET
from farshore.formats.opensim.asset_stores import Asset
from farshore.formats.proxies import proxy_for

PAUSES = (0.5, 2)  # seconds before each new try
_WAITING_SECONDS = 10  # for a connection, or for an answer's next bytes


class _BusyError(Exception):
    """A request has failed in a way that may pass."""


@dataclass(frozen=True)
class AssetService:
    """The service at Robust's private port, or at a standalone's."""

    address: str = field(repr=False)
    login: tuple[str, str] | None = field(default=None, repr=False)  # a user and a password

    def __str__(self) -> str:
        return public_name(self.address)

    def fetch(self, uuids: Iterable[str]) -> Iterator[Asset]:
        with reading(self):
            base = httpx.URL(self.address)
            transport = httpx.HTTPTransport(proxy=proxy_for(base))
            headers = {"User-Agent": "Farshore"}
            with (
                httpx.Client(transport=transport, auth=self.login, timeout=_WAITING_SECONDS, headers=headers) as client,
                ThreadPoolExecutor(CONNECTIONS) as pool,
                closing(map_in_order(partial(_ask_patiently, client, base), uuids, pool, CONNECTIONS)) as answers,
            ):
                yield from filter(None, answers)


def _ask_patiently(client: httpx.Client, base: httpx.URL, uuid: str) -> Asset | None:
    root = base.path.rstrip("/").removesuffix("/assets")
    url = base.copy_with(path=f"{root}/assets/{uuid}/data")
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            content = _ask(client, url)
        except (httpx.RequestError, socksio.SOCKSError, _BusyError) as error:
            cause = str(error) or "it did not answer"
        else:
            return Asset(uuid, content) if content else None
    raise FormatError(f"the asset service cannot be reached ({cause}). Start it, or name another store with --assets.")


def _ask(client: httpx.Client, url: httpx.URL) -> bytes | None:
    """Return an asset's content, or None if the service has no such asset."""
    deadline = time.monotonic() + DEADLINE
    with client.stream("GET", url) as response:
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > MAX_ASSET:
                break
            if time.monotonic() > deadline:
                raise _BusyError(f"no whole answer came within {DEADLINE:g} seconds")
    status = f"it answered {response.status_code} {response.reason_phrase}".rstrip()
    # A service may send those who ask for what it lacks to another, which nobody has named to us.
    if response.status_code == httpx.codes.NOT_FOUND or response.is_redirect:
        return None
    if response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        raise _BusyError(status)
    if not response.is_success:
        raise FormatError(f"{status}. Check the asset service's address, and any password.")
    return bytes(content)
