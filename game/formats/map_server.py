"""Fetches map tiles politely: few connections, pauses when asked, and nothing twice."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx

from game.errors import FarshoreError
from game.files import replacing
from game.formats.errors import FormatError, reading
from game.formats.maptiles import MAX_BYTES, decode_tile, tile_name
from game.progress import track

CONNECTIONS = 4
PAUSES = (0.5, 1, 2, 4, 8)  # seconds before each new try
_LONGEST_PAUSE = 120
_NO_REGION = (httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND, httpx.codes.NO_CONTENT)


def public_name(address: str) -> str:
    """Without any password or token."""
    try:
        return str(httpx.URL(address).copy_with(userinfo=b"", query=None, fragment=None))
    except httpx.InvalidURL as error:
        raise FarshoreError(f"The map server's address is not valid ({error}).") from error


def fetch_tiles(address: str, cells: Sequence[tuple[int, int]], folder: Path) -> list[Path]:
    """The tiles that exist. `folder` keeps every answer, an empty file for "no region", so that a fetch can resume."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / tile_name(*cell) for cell in cells]
    stop, pool = threading.Event(), ThreadPoolExecutor(CONNECTIONS)
    with reading(public_name(address)), httpx.Client(timeout=20, headers={"User-Agent": "Farshore"}) as client:
        try:
            fetch = partial(_fetch, client, httpx.URL(address), stop)
            for _ in track(pool.map(fetch, paths), "Fetching map tiles", len(paths)):
                pass
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return [path for path in paths if path.stat().st_size]


def _fetch(client: httpx.Client, base: httpx.URL, stop: threading.Event, path: Path) -> None:
    if path.exists():
        return
    url = base.copy_with(path=f"{base.path.rstrip('/')}/{path.name}")
    for pause in (*PAUSES, None):
        try:
            with client.stream("GET", url) as response:
                if response.status_code != httpx.codes.TOO_MANY_REQUESTS and not response.is_server_error:
                    with replacing(path) as unfinished:
                        unfinished.write_bytes(_content(response, path.name))
                    return
                cause, asked = f"it answered {response.status_code}", response.headers.get("Retry-After", "")
        except httpx.RequestError as error:
            cause, asked = str(error) or "it did not answer", ""
        if pause is None or stop.wait(max(pause, min(float(asked), _LONGEST_PAUSE) if asked.isdecimal() else 0)):
            break
    raise FormatError(f"{path.name} could not be fetched ({cause}). Run this again to go on from there.")


def _content(response: httpx.Response, name: str) -> bytes:
    content = b""
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > MAX_BYTES:
            raise FormatError(f"its answer for {name} is larger than the limit of {MAX_BYTES >> 20} MB.")
    if response.status_code in _NO_REGION:
        return b""
    if response.has_redirect_location:
        raise FormatError(f"it points to {response.headers['Location']}. If you trust that server, name it instead.")
    if not response.is_success:
        raise FormatError(f"it answered {response.status_code} {response.reason_phrase}. Check the address.")
    try:
        decode_tile(content)
    except FormatError:
        raise FormatError(f"its answer for {name} is no picture. Check that this is the grid's MapTileURL.") from None
    return content
