"""Fetching map tiles politely, and telling a cell with no region from a server that refuses to answer."""

import asyncio
import itertools
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

import httpx
import socksio

from farshore.common.errors import FarshoreError
from farshore.common.files import replacing
from farshore.common.progress import track
from farshore.formats.errors import FormatError, reading
from farshore.formats.maptiles import MAX_BYTES, decode_tile, tile_name
from farshore.formats.proxies import proxy_for

CONNECTIONS = 4  # fewer than a web browser opens to one server
PAUSES = (0.5, 1, 2, 4, 8)  # seconds before each new try
DEADLINE = 30  # seconds for one whole answer, however steadily its bytes come
_MAX_PAUSE = 120  # seconds, whatever the server asks for
_FEW_TRIES = 2  # after a timeout or a damaged tile, which waiting seldom mends
_ROUND_CELLS = 32  # cells between checks that the server still answers
_NO_REGION = (httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND, httpx.codes.NO_CONTENT)


class FetchedTiles(NamedTuple):
    """What a server gave for an area."""

    paths: list[Path]
    absent: int  # how many cells have no region
    damaged: list[str]  # the names of the tiles that it cannot give whole


class _Outcome(Enum):
    """What came of one request."""

    TILE = auto()
    ABSENT = auto()  # The cell has no region, or else the server refuses us.
    DAMAGED = auto()  # The server has something there, but it is no whole picture.
    BUSY = auto()  # The server may answer later.
    TIMEOUT = auto()


class _Answer(NamedTuple):
    outcome: _Outcome
    cause: str = ""  # why there is no tile
    content: bytes = b""
    retry_after: float = 0  # seconds


def public_name(address: str) -> str:
    """Return the address without any password or token."""
    try:
        return str(httpx.URL(address).copy_with(userinfo=b"", query=None, fragment=None))
    except httpx.InvalidURL:
        raise FarshoreError("A server's address is not valid. Write a password's signs as %XX.") from None


def fetch_tiles(address: str, cells: Sequence[tuple[int, int]], folder: Path) -> FetchedTiles:
    """Fetch these cells' tiles into `folder`, which keeps every settled answer so that a fetch can resume."""
    origin = public_name(address)
    url = httpx.URL(address)
    proxy = proxy_for(url)
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / tile_name(*cell) for cell in cells]

    # Unlike a thread that waits on a socket, a task can be ended by a deadline or by Ctrl-C.
    async def fetch() -> FetchedTiles:
        transport = httpx.AsyncHTTPTransport(proxy=proxy)
        async with httpx.AsyncClient(transport=transport, timeout=None, headers={"User-Agent": "Farshore"}) as client:
            return await _Fetch(client, url).run(paths)

    with reading(f"{origin}, through the proxy {proxy.url}" if proxy else origin):
        return asyncio.run(fetch())


class _Fetch:
    """One fetch of an area.

    Second Life answers 403 where there is no region, and so does any server that has begun to refuse us. So an answer
    without a tile counts only if it is given twice, and a tile known to exist is served just before and just after.
    """

    def __init__(self, client: httpx.AsyncClient, base: httpx.URL) -> None:
        self._client = client
        self._base = base
        self._connections = asyncio.Semaphore(CONNECTIONS)
        self._tiles: list[Path] = []
        self._damaged: list[str] = []

    async def run(self, paths: Sequence[Path]) -> FetchedTiles:
        """Fetch whichever of these files an earlier fetch has not settled."""
        self._tiles = list(filter(_is_fetched, paths))
        wanted = [path for path in paths if not (_is_fetched(path) or _absence_mark(path).exists())]
        rounds = _in_rounds(wanted)
        doubtful: dict[Path, _Answer] = {}  # These can be settled only once some tile is known to exist.
        for round_paths in track(rounds, "Fetching map tiles", len(rounds)):
            failed = await self._fetch_all(round_paths)
            doubtful |= failed
            if self._tiles:
                for doubtful_paths in _in_rounds(list(doubtful)):
                    await self._settle(doubtful_paths)
                doubtful.clear()
            elif all(answer.outcome is _Outcome.DAMAGED for answer in failed.values()):
                break  # This is no map server, so the rest need not be asked for.
        if doubtful:
            raise _no_tile_at_all(doubtful)
        absent = len(paths) - len(self._tiles) - len(self._damaged)
        return FetchedTiles(self._tiles, absent, self._damaged)

    async def _settle(self, paths: Sequence[Path]) -> None:
        """Ask again for cells that gave no tile, until a whole pass brings no new one."""
        await self._check_still_serving()
        for pause in PAUSES:
            failed = await self._fetch_all(paths)
            await self._check_still_serving()
            if len(failed) == len(paths) or not failed:
                break
            paths = list(failed)
            await asyncio.sleep(pause)
        else:
            raise FormatError("it refuses some requests and serves others. Run this again later to go on from there.")
        for path, answer in failed.items():
            if answer.outcome is _Outcome.ABSENT:
                _absence_mark(path).touch()
            else:
                self._damaged.append(path.name)

    async def _check_still_serving(self) -> None:
        """Ask again for a tile that came before, and stop the fetch if the server now refuses it."""
        for path in self._tiles[-2:]:  # Two are tried, since one region may have left the map meanwhile.
            answer = await self._ask_patiently(path.name)
            if answer.outcome is _Outcome.TILE:
                return
        raise FormatError(
            f"it has begun to refuse tiles that it served before ({answer.cause}). "
            "Run this again later to go on from there."
        )

    async def _fetch_all(self, paths: Sequence[Path]) -> dict[Path, _Answer]:
        """Save the tiles that come, and return the other answers."""
        try:
            async with asyncio.TaskGroup() as group:
                tasks = {path: group.create_task(self._fetch(path)) for path in paths}
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return {path: task.result() for path, task in tasks.items() if task.result().outcome is not _Outcome.TILE}

    async def _fetch(self, path: Path) -> _Answer:
        async with self._connections:
            answer = await self._ask_patiently(path.name)
        if answer.outcome is _Outcome.TILE:
            with replacing(path) as unfinished:
                unfinished.write_bytes(answer.content)
            self._tiles.append(path)
        return answer

    async def _ask_patiently(self, name: str) -> _Answer:
        """Return a tile, an absence or damage. A server that stays busy or silent is an error."""
        for tries in itertools.count(1):
            answer = await self._ask(name)
            max_tries = len(PAUSES) + 1 if answer.outcome is _Outcome.BUSY else _FEW_TRIES
            if answer.outcome in (_Outcome.TILE, _Outcome.ABSENT) or tries >= max_tries:
                break
            await asyncio.sleep(max(PAUSES[tries - 1], answer.retry_after))
        if answer.outcome in (_Outcome.BUSY, _Outcome.TIMEOUT):
            raise FormatError(f"{name} could not be fetched ({answer.cause}). Run this again to go on from there.")
        return answer

    async def _ask(self, name: str) -> _Answer:
        url = self._base.copy_with(path=f"{self._base.path.rstrip('/')}/{name}")
        try:
            async with asyncio.timeout(DEADLINE), self._client.stream("GET", url) as response:
                return await _answer_in(response)
        except TimeoutError:
            return _Answer(_Outcome.TIMEOUT, f"no whole answer came within {DEADLINE:g} seconds")
        except socksio.SOCKSError:
            raise FormatError("the proxy does not answer in SOCKS 5. Check its scheme and port.") from None
        except httpx.RequestError as error:
            return _Answer(_Outcome.BUSY, str(error) or "it did not answer")


async def _answer_in(response: httpx.Response) -> _Answer:
    """Judge a response. One that no further try could mend is an error."""
    status = f"it answered {response.status_code} {response.reason_phrase}".rstrip()
    content = await _whole_body(response)  # This also frees the connection for the next request.
    if response.status_code in _NO_REGION:
        return _Answer(_Outcome.ABSENT, status)
    if response.status_code == httpx.codes.INTERNAL_SERVER_ERROR:  # One unreadable file can cause this.
        return _Answer(_Outcome.DAMAGED, status)
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS or response.is_server_error:
        asked = response.headers.get("Retry-After", "")
        pause = min(float(asked), _MAX_PAUSE) if asked.isdecimal() else 0
        return _Answer(_Outcome.BUSY, status, retry_after=pause)
    if response.has_redirect_location:
        raise FormatError(f"it points to {response.headers['Location']}. If you trust that server, name it instead.")
    if not response.is_success:
        raise FormatError(f"{status}. Check the address, and any password.")
    if content is None:
        return _Answer(_Outcome.DAMAGED, f"its answer is cut short, or past the limit of {MAX_BYTES >> 20} MB")
    try:
        decode_tile(content)
    except FormatError:
        return _Answer(_Outcome.DAMAGED, "its answer is no picture")
    return _Answer(_Outcome.TILE, content=content)


async def _whole_body(response: httpx.Response) -> bytes | None:
    """Return a response's body, or None if that is cut short or too large."""
    content = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            content += chunk
            if len(content) > MAX_BYTES:
                return None
    except httpx.RequestError:
        return None
    return bytes(content)


def _no_tile_at_all(answers: dict[Path, _Answer]) -> FormatError:
    """Return the error for a fetch in which no cell gave a tile."""
    for path, answer in answers.items():
        if answer.outcome is _Outcome.DAMAGED:
            return FormatError(f"for {path.name}, {answer.cause}. Check that this is the grid's MapTileURL.")
    cause = next(iter(answers.values())).cause
    return FormatError(
        f"no map tile shows a region ({cause} for every cell). Check the address and --area; "
        "if they are right, the server is refusing you, so try again later."
    )


def _in_rounds(paths: Sequence[Path]) -> list[Sequence[Path]]:
    return [paths[start : start + _ROUND_CELLS] for start in range(0, len(paths), _ROUND_CELLS)]


def _is_fetched(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _absence_mark(path: Path) -> Path:
    """Return the empty file that stands in for a tile whose cell is known to have no region."""
    return path.with_suffix(".absent")
