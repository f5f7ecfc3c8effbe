"""A world folder: the index and two asset stores."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import msgspec
import peewee

from game.errors import FarshoreError
from game.world.records import Properties
from game.world.schema import APPLICATION_ID, FORMAT_VERSION, TABLES, Addition, GridAsset, Header, Plot
from game.world.store import Store

INDEX = "index.sqlite"
_NEW_INDEX = "index.new"


class UnwritableError(FarshoreError):
    """It can still be read."""


def is_world(folder: Path) -> bool:
    return (folder / INDEX).is_file()


def check_free(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(not _is_new_index(p) for p in folder.iterdir())):
        raise FarshoreError(f"{folder}: exists and is not a world. Choose a new or empty folder.")


def source_store(folder: Path) -> Store:
    return Store(folder / "assets" / "source", "Import its source again with --replace.")


def derived_store(folder: Path) -> Store:
    return Store(folder / "assets" / "derived", "Run `farshore bake --verify`.")


class World:
    """Safe to read from several threads: each gets its own connection."""

    def __init__(self, folder: Path) -> None:
        if not is_world(folder):
            raise FarshoreError(
                f"{folder}: not a world (it has no {INDEX}). Make one with `farshore import`; a demo cannot be changed."
            )
        self.folder = folder
        self.sources = source_store(folder)
        self.derived = derived_store(folder)
        self.index = peewee.SqliteDatabase(str(folder / INDEX), timeout=30, pragmas={"foreign_keys": 1})
        self._lock = filelock.FileLock(folder / "writer.lock", timeout=0)
        try:
            self._check_format()
            self.properties = self.stored_properties()
        except peewee.DatabaseError as error:
            raise FarshoreError(f"{folder / INDEX}: unreadable ({error}). Restore it from a backup.") from error

    @classmethod
    def create(cls, folder: Path, properties: Properties) -> "World":
        """Make an empty world. Its index appears whole or not at all."""
        check_free(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for leftover in filter(_is_new_index, folder.iterdir()):
            leftover.unlink()
        index = peewee.SqliteDatabase(str(folder / _NEW_INDEX))
        with index, index.bind_ctx(TABLES):
            index.pragma("application_id", APPLICATION_ID)
            index.pragma("user_version", FORMAT_VERSION)
            index.create_tables(TABLES)
            Header.insert(properties=properties).execute()
        (folder / _NEW_INDEX).replace(folder / INDEX)
        return cls(folder)

    def __enter__(self) -> "World":
        return self

    def __exit__(self, *_: object) -> None:
        self.index.close()

    def rows(self, query: Any) -> list[tuple[Any, ...]]:
        return list(query.tuples().execute(self.index))

    def run(self, statement: Any) -> Any:
        return statement.execute(self.index)

    def sql(self, text: str) -> Iterator[tuple[Any, ...]]:
        cursor: Iterator[tuple[Any, ...]] = self.index.execute_sql(text)  # type: ignore[no-untyped-call]
        return cursor

    def put_rows(self, fields: Sequence[Any], rows: Sequence[Sequence[Any]]) -> None:
        """Insert or replace many rows of one table. peewee's insert_many is ten times slower."""
        table = fields[0].model._meta.table_name
        columns = ", ".join(f'"{field.column_name}"' for field in fields)
        values = ([field.db_value(value) for field, value in zip(fields, row, strict=True)] for row in rows)
        sql = f'INSERT OR REPLACE INTO "{table}" ({columns}) VALUES ({", ".join("?" * len(fields))})'
        with self.index.atomic():
            self.index.connection().executemany(sql, values)  # type: ignore[no-untyped-call]

    def source_assets(self) -> set[str]:
        """All that the index names."""
        columns = Plot.heights, Plot.outline, Plot.picture, GridAsset.asset
        assets = {asset for column in columns for (asset,) in self.rows(column.model.select(column)) if asset}
        assets.update(
            asset for (content,) in self.rows(Addition.select(Addition.content)) for asset in content.assets()
        )
        return assets | {objects.asset for (objects,) in self.rows(Plot.select(Plot.objects)) if objects}

    def sweep(self) -> None:
        """Remove the sources that nothing names any more, and what interrupted writes left."""
        self.sources.keep_only(self.source_assets())

    def stored_properties(self) -> Properties:
        """Another program may have changed them."""
        properties: Properties = self.rows(Header.select(Header.properties))[0][0]
        return properties

    def set_properties(self, **changes: Any) -> None:
        self.properties = msgspec.structs.replace(self.properties, **changes)
        self.run(Header.update(properties=self.properties))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be this world's only writer."""
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise UnwritableError(
                f"{self.folder}: another import or bake is writing to it. Try again when that has ended."
            ) from None
        except OSError as error:
            raise UnwritableError(f"{self.folder}: it cannot be written ({error.strerror}). Work on a copy.") from error
        try:
            self.properties = self.stored_properties()
            yield
        finally:
            self._lock.release()

    def _check_format(self) -> None:
        if self.index.pragma("application_id") != APPLICATION_ID:
            raise FarshoreError(f"{self.folder / INDEX}: not a Farshore index. Name a folder made by import.")
        version = self.index.pragma("user_version")
        if version > FORMAT_VERSION:
            raise FarshoreError(
                f"{self.folder}: has format {version}, and this Farshore reads up to {FORMAT_VERSION}. "
                "Upgrade Farshore."
            )


def _is_new_index(path: Path) -> bool:
    return path.name.startswith(_NEW_INDEX)
