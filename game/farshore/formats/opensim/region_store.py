"""The tables in which a simulator keeps its regions' terrain, settings and prims."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from peewee import JOIN, SQL, Table, Value, fn

from farshore.common.uuids import uuid_in
from farshore.formats.errors import FormatError
from farshore.formats.heights.heightmap import HeightMap
from farshore.formats.opensim import terrain_blobs
from farshore.formats.opensim.databases import Session, SqliteFile
from farshore.formats.opensim.prim_rows import PRIMS_COLUMNS, PRIMSHAPES_COLUMNS, StoredObject, objects_in
from farshore.formats.region_settings import CORNERS, RegionSettings, stated_settings

_DEFAULTS = RegionSettings()
_TEXTURES = [f"terrain_texture_{number}" for number in range(1, 5)]
_MATERIALS = [f"terrainpbr{number}" for number in range(1, 5)]
_STARTS = {f"elevation_1_{corner}": start for corner, start in zip(CORNERS, _DEFAULTS.starts, strict=True)}
_RANGES = {f"elevation_2_{corner}": span for corner, span in zip(CORNERS, _DEFAULTS.ranges, strict=True)}
_SETTINGS_COLUMNS = {"water_height": _DEFAULTS.water, **_STARTS, **_RANGES, **dict.fromkeys(_TEXTURES + _MATERIALS, "")}


def index_by_region(copy: SqliteFile) -> None:
    """Add the indexes that the server's SQLite schema lacks, without which each region would cost a pass over all."""
    for table in ("prims", "terrain"):
        copy.add_index(table, "RegionUUID")


class RegionStore:
    """One simulator's regions, by their UUIDs. Later schemas only add columns, so each is selected by its name."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._terrain: Any = _table_with(session, "terrain", "regionuuid", "revision", "heightfield")
        self._settings: Any = _table_with(session, "regionsettings", "regionuuid")
        self._prims: Any = _table_with(session, "prims", "regionuuid", "uuid", "scenegroupid")
        self._shapes: Any = _table_with(session, "primshapes", "uuid")

    def held_regions(self) -> set[str]:
        """Return the regions that have terrain or prims here. A database keeps those that no longer run, too."""
        tables = [table for table in (self._terrain, self._prims) if table is not None]
        return {uuid for table in tables for (uuid,) in self._session.rows(table.select(table.regionuuid).distinct())}

    def checksum(self, region: str) -> str:
        """Return a text that changes when anything that shows of a region does."""
        queries = self._terrain_query(region), self._settings_query(region), self._prims_query(region)
        return " ".join("" if query is None else self._session.checksum(query) for query in queries)

    def terrain_size(self, region: str) -> tuple[int, int] | None:
        """Return the width and depth of a region's terrain in metres, if it has any."""
        stored = self._newest_terrain(region, terrain_blobs.START_BYTES)
        return terrain_blobs.terrain_size(*stored) if stored else None

    def terrain(self, region: str) -> HeightMap | None:
        """Return a region's terrain, if it has any."""
        stored = self._newest_terrain(region)
        return terrain_blobs.read_terrain(*stored) if stored else None

    def settings(self, region: str) -> RegionSettings:
        """Return a region's water and ground. What it lacks has the server's default."""
        query = self._settings_query(region)
        rows = () if query is None else self._session.rows(query)
        if not rows:
            return _DEFAULTS
        values = dict(zip(_SETTINGS_COLUMNS, rows[0], strict=True))
        if not all(math.isfinite(values[column]) for column in (*_STARTS, *_RANGES)):
            raise FormatError("the heights of its ground textures are no usable numbers.")
        return stated_settings(
            water=values["water_height"],
            textures=[uuid_in(str(values[column])) for column in _TEXTURES],
            starts=[values[column] for column in _STARTS],
            ranges=[values[column] for column in _RANGES],
            materials=[uuid_in(str(values[column])) for column in _MATERIALS],
        )

    def prim_count(self, region: str) -> int:
        """Return how many prims a region has."""
        prims = self._prims
        if prims is None:
            return 0
        ((count,),) = self._session.rows(prims.select(fn.COUNT(SQL("*"))).where(prims.regionuuid == region))
        return int(count)

    def objects(self, region: str, max_prims: int) -> Iterator[StoredObject]:
        """Yield a region's objects, unless it has more prims than this."""
        query = self._prims_query(region)
        if query is None:
            return iter(())
        count = self.prim_count(region)
        if count > max_prims:
            raise FormatError(f"it has {count:,} prims, and the limit is {max_prims:,}.")
        return objects_in(self._session.rows(query))

    def _newest_terrain(self, region: str, length: int | None = None) -> tuple[int, bytes] | None:
        """Return the revision and the blob, or so many of its bytes. Of several, the server takes the highest."""
        query = self._terrain_query(region)
        if query is None:
            return None
        if length:
            query = query.columns(self._terrain.revision, fn.SUBSTR(self._terrain.heightfield, 1, length))
        for revision, blob in self._session.rows(query.order_by(self._terrain.revision.desc()).limit(1)):
            return revision, blob if isinstance(blob, bytes) else b""
        return None

    def _terrain_query(self, region: str) -> Any:
        terrain = self._terrain
        if terrain is None:
            return None
        return terrain.select(terrain.revision, terrain.heightfield).where(terrain.regionuuid == region)

    def _settings_query(self, region: str) -> Any:
        settings = self._settings
        if settings is None:
            return None
        return settings.select(*_values(settings, _SETTINGS_COLUMNS)).where(settings.regionuuid == region)

    def _prims_query(self, region: str) -> Any:
        prims = self._prims
        shapes = self._shapes
        if prims is None or shapes is None:
            return None
        query = prims.select(*_values(prims, PRIMS_COLUMNS), *_values(shapes, PRIMSHAPES_COLUMNS))
        return query.join(shapes, JOIN.LEFT_OUTER, on=shapes.uuid == prims.uuid).where(prims.regionuuid == region)


def _table_with(session: Session, name: str, *columns: str) -> Table | None:
    table = session.table(name)
    for column in columns:
        if table is not None and not hasattr(table, column):
            raise FormatError(f"its table {name} has no column {column}, so it is no database of OpenSimulator's.")
    return table


def _values(table: Table, defaults: Mapping[str, Any]) -> Iterator[Any]:
    """Yield an expression for each of these columns, which gives its default where it is NULL or absent."""
    for name, default in defaults.items():
        column = getattr(table, name, None)
        if column is None:
            yield Value(default)
        elif isinstance(default, float):
            yield fn.COALESCE(column * SQL("1e0"), default)  # MySQL would send a FLOAT with only six digits.
        else:
            yield fn.COALESCE(column, default)
