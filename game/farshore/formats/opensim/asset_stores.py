"""Fetching assets by their keys from a server's tables or from FSAssets. A store is far too large to be scanned."""

import gzip
import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from farshore.formats.oar import MAX_ASSET
from farshore.formats.opensim.databases import Database, Session, SqliteFile

DEFAULT_SPOOL = Path("/tmp")  # the server's own default
_HASH = re.compile("[0-9A-F]{64}")
_FOLDER_LETTERS = ((2, 2, 2, 4), (3, 3))  # of a hash, in each folder of its path: the usual way, and OSgrid's


class Asset(NamedTuple):
    """A grid's asset. Its content is cut off just past MAX_ASSET bytes."""

    uuid: str
    content: bytes


class MissingStoreError(Exception):
    """A store is not where it should be. The message says what is missing."""


class AssetStore(Protocol):
    """A place where a grid keeps its textures, meshes and materials. Its text names it, without any password."""

    def fetch(self, uuids: Iterable[str]) -> Iterator[Asset]:
        """Yield those of these assets that it holds."""


@dataclass(frozen=True)
class AssetTables:
    """The assets whose content is in a database."""

    database: Database

    def __str__(self) -> str:
        return str(self.database)

    def fetch(self, uuids: Iterable[str]) -> Iterator[Asset]:
        _check_present(self.database)
        with self.database.session() as session:
            queries = _queries_of_content(session)
            if not queries:
                raise MissingStoreError(f"{self.database} has no table of assets")
            for uuid in uuids:
                rows = (row for query, key in queries for row in session.rows(query.where(key == uuid)))
                for (content,) in rows:
                    if isinstance(content, bytes):
                        yield Asset(uuid, content)
                        break


@dataclass(frozen=True)
class AssetFiles:
    """FSAssets: files that are named by their content's hash, and a table of each asset's hash."""

    database: Database
    folder: Path
    spool: Path = DEFAULT_SPOOL  # where the newest lie until they are packed
    table_name: str = "fsassets"

    def __str__(self) -> str:
        return str(self.folder)

    def fetch(self, uuids: Iterable[str]) -> Iterator[Asset]:
        if not self.folder.is_dir():
            raise MissingStoreError(f"there is no folder {self.folder}")
        _check_present(self.database)
        with self.database.session() as session:
            table: Any = session.table(self.table_name)
            if not hasattr(table, "hash"):
                raise MissingStoreError(
                    f"{self.database} has no table {self.table_name} for the files in {self.folder}"
                )
            for uuid in uuids:
                for (digest,) in session.rows(table.select(table.hash).where(table.id == uuid)):
                    if content := self._content(str(digest).upper()):
                        yield Asset(uuid, content)

    def _content(self, digest: str) -> bytes | None:
        for path in self._paths(digest) if _HASH.fullmatch(digest) else ():
            try:
                with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
                    content = file.read(MAX_ASSET + 1)
            except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error):
                continue  # The server may be packing it just now.
            # Anyone may write to the usual spool folder.
            if path.parent != self.spool or hashlib.sha256(content).hexdigest().upper() == digest:
                return content
        return None

    def _paths(self, digest: str) -> Iterator[Path]:
        """Yield the places where a file may be, in the order in which the server moves it."""
        yield self.spool / f"{digest}.asset"
        for lengths in _FOLDER_LETTERS:
            folder = self.folder
            rest = digest
            for length in lengths:
                folder /= rest[:length]
                rest = rest[length:]
            yield folder / f"{digest}.gz"
            yield folder / digest


def _check_present(database: Database) -> None:
    if isinstance(database, SqliteFile) and not database.path.is_file():
        raise MissingStoreError(f"there is no file {database}")


def _queries_of_content(session: Session) -> list[tuple[Any, Any]]:
    """Return a query of the content, and the column of its key, for each kind of table that a database has."""
    queries = []
    assets: Any = session.table("assets")
    key = getattr(assets, "id", None) or getattr(assets, "uuid", None)
    if key is not None and hasattr(assets, "data"):
        queries.append((assets.select(assets.data), key))
    names: Any = session.table("XAssetsMeta")
    contents: Any = session.table("XAssetsData")
    if names is not None and contents is not None:
        queries.append((contents.select(contents.data).join(names, on=names.hash == contents.hash), names.id))
    return queries
