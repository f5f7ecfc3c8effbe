"""Reading a server's SQLite or MySQL database without writing to it, and without holding up the server."""

import errno
import hashlib
import os
import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import peewee
import pymysql
from peewee import SQL, fn

from farshore.common.errors import FarshoreError
from farshore.common.passwords import without_passwords

MYSQL_PORT = 3306
_CONNECT_SECONDS = 10
_ANSWER_SECONDS = 120  # for one query, of which the longest is all the prims of one region
_LOCK_SECONDS = 30  # that we wait while a server writes to its SQLite file
_CHECKSUM_DIGITS = 15  # These fit a signed integer of 64 bits.
_QUOTED_USER = re.compile(r"user '.*'@")  # A slip in typing can make the password a part of the user's name.

Row = tuple[Any, ...]


class Session:
    """An open database. Each query is read to its end at once, so that no lock outlasts it."""

    def __init__(self, connection: peewee.Database) -> None:
        self._connection: Any = connection

    def table(self, name: str) -> peewee.Table | None:
        """Return a table by its name in any case, if there is one. Its columns have their names in lower case."""
        true_name = self._table_names.get(name.lower())
        if true_name is None:
            return None
        cursor = self._connection.execute(peewee.Table(true_name).select(SQL("*")).where(SQL("0 = 1")))
        return peewee.Table(true_name, [column[0].lower() for column in cursor.description])

    def rows(self, query: Any) -> Sequence[Row]:
        """Return all that a peewee query selects."""
        rows: Sequence[Row] = self._connection.execute(query).fetchall()
        return rows

    def checksum(self, query: Any) -> str:
        """Return a text that changes when what a query selects does, in whatever order its rows come."""
        encoded_rows = sorted(map(msgspec.msgpack.encode, self.rows(query)))
        return hashlib.sha256(b"".join(encoded_rows)).hexdigest()

    @cached_property
    def _table_names(self) -> dict[str, str]:
        return {name.lower(): name for name in self._connection.get_tables()}


class _MySqlSession(Session):
    def checksum(self, query: Any) -> str:
        """Have the database work it out, so that the rows need not travel."""
        values = [value.cast("BINARY") for value in query.selected_columns]
        digest = fn.LEFT(fn.SHA2(fn.CONCAT_WS(",", *values), 256), _CHECKSUM_DIGITS)
        total = fn.SUM(fn.CONV(digest, 16, 10).cast("UNSIGNED"))
        return str(self.rows(query.columns(total))[0][0])


@dataclass(frozen=True)
class SqliteFile:
    """A database in a file."""

    path: Path
    shown_path: Path | None = None  # for messages, if this is a copy

    def __str__(self) -> str:
        return without_passwords(str(self.shown_path or self.path))  # A mistyped address is taken for a path.

    @contextmanager
    def session(self) -> Iterator[Session]:
        """Open it for reading. Any failure becomes an error that names it."""
        with self._connected() as connection:
            yield Session(connection)

    def copy_into(self, copy: Path) -> "SqliteFile":
        """Return a copy of it. A reader holds up a server's writes, and copying takes far less time than reading."""
        deadline = time.monotonic() + _LOCK_SECONDS

        def check_deadline(status: int, *_: int) -> None:
            if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED) and time.monotonic() >= deadline:
                raise sqlite3.OperationalError("database is locked")

        with self._connected() as source, closing(sqlite3.connect(copy)) as target:
            target.execute("PRAGMA synchronous = OFF")  # The lock is held until the copy has been written.
            target.execute("PRAGMA journal_mode = OFF")
            source.connection().backup(target, progress=check_deadline)
        return SqliteFile(copy, self.path)

    def add_index(self, table: str, column: str) -> None:
        """Make a column of a copy quick to search, if it has that column."""
        assert self.shown_path, "only a copy is written to"
        with self._failures(), closing(sqlite3.connect(self.path)) as connection:
            connection.execute("PRAGMA synchronous = OFF")
            has_it = connection.execute("SELECT 1 FROM pragma_table_info(?) WHERE name LIKE ?", (table, column))
            if has_it.fetchall():
                connection.execute(f"CREATE INDEX farshore_{table}_{column} ON {table} ({column})")

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        if not self.path.is_file():
            raise FarshoreError(f"{self}: no such database. Check the path, or name the database with --database.")
        if not os.access(self.path, os.R_OK):  # SQLite would say only that it is unable to open it.
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(self))
        address = f"{self.path.absolute().as_uri()}?mode=ro"
        connection: Any = peewee.SqliteDatabase(address, timeout=_LOCK_SECONDS, uri=True)
        with self._failures(), connection.connection_context():
            connection.connection().text_factory = lambda text: text.decode(errors="replace")
            yield connection

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (peewee.PeeweeException, sqlite3.Error) as error:
            raise FarshoreError(
                f"{self}: it cannot be read ({error}). Check that it is OpenSimulator's own file, and try again."
            ) from None


@dataclass(frozen=True)
class MySqlDatabase:
    """A database on a MySQL or MariaDB server."""

    host: str  # or the path of a Unix socket
    port: int
    name: str
    user: str
    password: str = field(repr=False)
    needs_tls: bool = False  # Otherwise TLS is used where the server offers it.

    def __str__(self) -> str:
        return f"mysql://{self.host}:{self.port}/{self.name}"

    @contextmanager
    def session(self) -> Iterator[Session]:
        """Connect, in a mode in which the server refuses any write. Any failure becomes an error that names it."""
        connection = peewee.MySQLDatabase(
            self.name,
            host=self.host,
            port=self.port,
            unix_socket=self.host if self.host.startswith("/") else None,
            user=self.user,
            password=self.password.encode(),
            ssl={"check_hostname": False} if self.needs_tls else None,
            connect_timeout=_CONNECT_SECONDS,
            read_timeout=_ANSWER_SECONDS,
            init_command="SET SESSION TRANSACTION READ ONLY",
        )
        try:
            with connection.connection_context():
                yield _MySqlSession(connection)
        except (peewee.PeeweeException, pymysql.MySQLError) as error:
            cause = error.args[-1] if error.args else "the connection was lost"
            cause = _QUOTED_USER.sub("this user at ", str(cause))
            raise FarshoreError(
                f"{self}: it cannot be read ({cause}). Check that its server runs, and the user and the password."
            ) from None


Database = SqliteFile | MySqlDatabase
