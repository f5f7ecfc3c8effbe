"""Which database a connection string or an address means. Neither is ever quoted, since it may hold a password."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from farshore.formats.errors import FormatError
from farshore.formats.opensim.configuration import Configuration, path_in
from farshore.formats.opensim.databases import MYSQL_PORT, Database, MySqlDatabase, SqliteFile

_SCHEME = re.compile(r"(?i)(mysql|mariadb|sqlite3?|postgres|postgresql|pgsql)(?:\+\w+)?:(?=/)")
_MYSQL_ADDRESS = re.compile(
    r"//(?:(?P<user>[^:@]*)(?::(?P<password>.*))?@)?(?P<host>[\w.-]+|\[[0-9a-fA-F:]+\])(?::(?P<port>\d{1,5}))?"
    r"/(?P<name>[^/@?]+)/?"
)
_CONNECTION_STRING = re.compile(r"(?i)(?:^|[;,])\s*(?:data source|server|host|uri)\s*=")
_SQLITE_FILE = re.compile(r"(?i)(?:uri\s*=\s*file:(?://)?|data source\s*=\s*)(?P<path>[^,;]+)")
_FIELD = re.compile(r"""(?P<key>[^=;]+)=\s*(?:'(?P<single>[^']*)'|"(?P<double>[^"]*)"|(?P<bare>[^;]*))""")
_RUN_ON = re.compile(r"(?i)=|[\s,;](?:password|pwd)")
_MAX_PORT = 65535
_ADDRESS_FORM = "it should read mysql://USER@HOST:PORT/NAME, with the password in MYSQL_PWD."
_NO_POSTGRESQL = "its database is PostgreSQL, and Farshore reads only SQLite and MySQL. Import its archives instead."


def is_database_address(name: str) -> bool:
    """Return whether a user's name for a database is an address or a connection string, and so is no path."""
    return bool(_SCHEME.match(name) or _CONNECTION_STRING.search(name))


def named_database(name: str) -> Database:
    """Return the database at an address, at a path, or in a connection string."""
    scheme = _SCHEME.match(name)
    if scheme is None:
        return _in_connection_string(name, Path()) if _CONNECTION_STRING.search(name) else SqliteFile(Path(name))
    rest = name[scheme.end() :]
    if scheme[1].lower().startswith("sqlite"):
        return SqliteFile(_sqlite_path(rest))
    if scheme[1].lower().startswith("p"):
        raise FormatError(_NO_POSTGRESQL)
    parts = _MYSQL_ADDRESS.fullmatch(rest)
    if parts is None:
        raise FormatError(_ADDRESS_FORM)
    database = MySqlDatabase(
        host=parts["host"].strip("[]"),
        port=_port(parts["port"]),
        name=unquote(parts["name"]),
        user=unquote(parts["user"] or ""),
        password=os.environ.get("MYSQL_PWD", "") if parts["password"] is None else unquote(parts["password"]),
    )
    if _holds_another_setting(database):
        raise FormatError(_ADDRESS_FORM)
    return database


def configured_database(configuration: Configuration, section: str) -> Database | None:
    """Return the database of the service in this section, if it has one."""
    provider = configuration.of_service(section, "StorageProvider").lower()
    connection = configuration.of_service(section, "ConnectionString")
    if "data.null" in provider or not connection:
        return None
    if "pgsql" in provider:
        raise FormatError(_NO_POSTGRESQL)
    return _in_connection_string(connection, configuration.folder, is_mysql="mysql" in provider)


def _sqlite_path(after_scheme: str) -> Path:
    """Return the file of a sqlite: address. Three slashes begin a relative path, but are often typed for the root."""
    path = Path(unquote(re.sub("^///?", "", after_scheme)))
    return path if path.exists() or not ("/" / path).exists() else "/" / path


def _in_connection_string(text: str, folder: Path, is_mysql: bool = False) -> Database:
    fields = {
        field["key"].replace(" ", "").lower(): field["single"] or field["double"] or (field["bare"] or "").strip()
        for field in _FIELD.finditer(text)
    }

    def first_of(*keys: str) -> str:
        return next((fields[key] for key in keys if key in fields), "")

    name = first_of("database", "initialcatalog")
    file = _SQLITE_FILE.search(text)
    if file and not name and not (is_mysql and "uri" not in fields):
        return SqliteFile(path_in(folder, file["path"].strip()))
    if not name:
        raise FormatError("its ConnectionString names no Database. The whole string must stand in double quotes.")
    database = MySqlDatabase(
        host=first_of("datasource", "server", "host", "address") or "localhost",
        port=_port(first_of("port")),
        name=name,
        user=first_of("userid", "uid", "user", "username"),
        password=first_of("password", "pwd"),
        needs_tls=first_of("sslmode").lower() in ("required", "verifyca", "verifyfull"),
    )
    if _holds_another_setting(database):
        raise FormatError("two settings in its ConnectionString have run together. Put a ; between them.")
    return database


def _holds_another_setting(database: MySqlDatabase) -> bool:
    """Return whether a part that messages quote has run on into the next setting, which may be the password."""
    return any(_RUN_ON.search(part) for part in (database.host, database.name, database.user))


def _port(text: str | None) -> int:
    if not text:
        return MYSQL_PORT
    if not (re.fullmatch("[0-9]{1,5}", text) and 0 < int(text) <= _MAX_PORT):
        raise FormatError(f"its database's port should be a number from 1 to {_MAX_PORT}.")
    return int(text)
