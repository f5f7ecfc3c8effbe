"""Finding a user's own work in an index of any format, even one too damaged to open as a world."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

_UPLOADED_ASSET = re.compile(rb"R[MTE]\d?_\d+_\d+_\d+_\d+_\d+_[0-9a-f]{8}")
_UPLOADS = "SELECT grid, asset, grid_uuid FROM upload"
_ADDITIONS = "SELECT name, content, placement FROM addition WHERE id > :additions"
_FORMAT_1_QUERIES = (
    _UPLOADS,
    _ADDITIONS,
    "SELECT name, bond, fence FROM region WHERE first_name IS NOT NULL OR bond IS NOT NULL",
    "SELECT name FROM estate WHERE name != :group",
)
_QUERIES = (
    _UPLOADS,
    _ADDITIONS,
    "SELECT name, joined_as, separated_as FROM region WHERE source_name IS NOT NULL OR joined_as IS NOT NULL",
    'SELECT name FROM "group" WHERE name != :group',
)


def read_edits(index: Path, generated_additions: int, generated_group: str) -> list[object]:
    """Return the upload records, additions, and changes to regions and groups that an index holds.

    A demo comes with its first few additions and one named group, so those do not count.
    """
    values = {"additions": generated_additions, "group": generated_group}
    try:
        with closing(sqlite3.connect(index, timeout=30)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            queries = _FORMAT_1_QUERIES if version == 1 else _QUERIES
            return [row for query in queries for row in connection.execute(query, values)]
    except sqlite3.DatabaseError:  # SQLite's own tools may yet recover records from it.
        return list(_UPLOADED_ASSET.findall(index.read_bytes()))
