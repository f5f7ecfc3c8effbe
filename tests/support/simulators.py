"""Writers for a simulator's folder and databases. They follow the server's schemas, and use none of our code."""

import base64
import gzip
import hashlib
import io
import sqlite3
import struct
import uuid
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

_VECTORS = ("GroupPosition", "Position", "Rotation")
_SHAPE_COLUMNS = (
    *("PCode", "State", "ProfileCurve", "ProfileBegin", "ProfileEnd", "ProfileHollow", "PathCurve", "PathBegin"),
    *("PathEnd", "PathScaleX", "PathScaleY", "PathShearX", "PathShearY", "PathRevolutions", "PathTwist"),
    *("PathTwistBegin", "PathTaperX", "PathTaperY", "PathRadiusOffset", "PathSkew"),
)
_SHAPE_DEFAULTS = dict.fromkeys(_SHAPE_COLUMNS, 0) | {"PCode": 9, "PathScaleX": 100, "PathScaleY": 100}
_PLACE_COLUMNS = [f"{vector}{axis} float" for vector in _VECTORS for axis in "XYZ"]
_REGION_TABLES = {
    "terrain": "RegionUUID varchar(255), Revision integer, Heightfield longblob",
    "prims": "UUID char(36) PRIMARY KEY, RegionUUID char(36), SceneGroupID char(36), Name varchar(255), "
    f"OwnerID char(36), ObjectFlags integer, DynAttrs text, {', '.join(_PLACE_COLUMNS)}, RotationW float",
    "primshapes": "UUID char(36) PRIMARY KEY, ScaleX float, ScaleY float, ScaleZ float, Texture blob, "
    f"ExtraParams blob, MatOvrd blob, {', '.join(f'{column} integer' for column in _SHAPE_COLUMNS)}",
    "regionsettings": "regionUUID char(36) PRIMARY KEY, water_height double, terrain_texture_1 char(36), "
    "elevation_1_nw double, elevation_2_se double",
}
SQLITE_CONFIGURATION = """
[DatabaseService]
    StorageProvider = "OpenSim.Data.SQLite.dll"
    ConnectionString = "URI=file:OpenSim.db,version=3,UseUTF16Encoding=True"
[AssetService]
    ConnectionString = "URI=file:Asset.db,version=3"
"""


def region_uuid(name):
    """Return a UUID that is the same for the same name."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))


def terrain_blob(heights, revision=23):
    """Return heights with row 0 south in one of the server's formats."""
    rows, cols = heights.shape
    if revision == 27:
        return struct.pack("<4i", 27, cols, rows, 100) + np.rint(heights * 100).astype("<i2").tobytes()
    if revision not in (22, 23):
        return heights.T.astype("<f8").tobytes()
    plain = struct.pack("<2i", cols, rows) + heights.astype("<f4").tobytes()
    return plain if revision == 22 else gzip.compress(plain, 1, mtime=0)[:-8]  # The server leaves out the trailer.


def write_regions_ini(path, places):
    """Write a region file. `places` gives each region's column and row, and perhaps its sizes, by its name."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    sections = []
    for name, (col, row, *sizes) in places.items():
        lines = [f"[{name}]", f"RegionUUID = {region_uuid(name)}", f"Location = {col},{row}"]
        sections += lines + [f"Size{axis} = {size}" for axis, size in zip("XY", sizes, strict=False)]
    Path(path).write_text("\n".join(sections), encoding="utf-8")


class ServerDatabase:
    """Writes to an SQLite or a MySQL connection that commits each statement, as a server would."""

    def __init__(self, connection):
        self.connection = connection
        self._is_sqlite = isinstance(connection, sqlite3.Connection)
        self._prims = 0

    @classmethod
    def in_file(cls, path):
        """Return a new SQLite database, in UTF-16 as the server's is."""
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        connection.executescript("PRAGMA encoding = 'UTF-16'; PRAGMA synchronous = OFF")
        return cls(connection)

    def run(self, statement, *values):
        """Run a statement that has a question mark for each value."""
        cursor = self.connection.cursor()
        cursor.execute(statement if self._is_sqlite else statement.replace("?", "%s"), values)
        return cursor.fetchall()

    def insert(self, table, **columns):
        """Add one row."""
        self.run(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})", *columns.values()
        )

    def add_region(self, name, heights=None, objects=(), water=20, revision=23, **settings):
        """Store a region. Its objects are XML, as an archive would hold them."""
        for table, columns in _REGION_TABLES.items():
            self.run(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
        blob = terrain_blob(np.full((256, 256), 30) if heights is None else heights, revision)
        self.insert("terrain", RegionUUID=region_uuid(name), Revision=revision, Heightfield=blob)
        self.insert("regionsettings", regionUUID=region_uuid(name), water_height=water, **settings)
        for xml in objects:
            self.add_object(name, xml)

    def add_object(self, region, xml):
        """Store the prims of an object's XML."""
        parts = list(ElementTree.fromstring(xml).iter("SceneObjectPart"))
        uuids = [region_uuid(f"prim {self._prims + number} of {region}") for number in range(len(parts))]
        self._prims += len(parts)
        for part, prim_uuid in zip(parts, uuids, strict=True):
            place = _vector(parts[0], "GroupPosition", "GroupPosition") | _vector(part, "RotationOffset", "Rotation")
            if part is not parts[0]:
                place |= _vector(part, "OffsetPosition", "Position")
            name = part.findtext("Name")
            self.insert(
                "prims", UUID=prim_uuid, RegionUUID=region_uuid(region), SceneGroupID=uuids[0], Name=name, **place
            )
            self.insert("primshapes", UUID=prim_uuid, **_vector(part, "Scale", "Scale"), **_shape(part.find("Shape")))

    def add_assets(self, assets):
        """Store contents by their UUIDs in the table of assets, whose columns differ between the two databases."""
        key, content_column = ("UUID", "Data") if self._is_sqlite else ("id", "data")
        self.run(f"CREATE TABLE IF NOT EXISTS assets ({key} char(36) PRIMARY KEY, {content_column} longblob)")
        for asset, content in assets.items():
            self.insert("assets", **{key: asset, content_column: content})

    def add_file_asset(self, asset, content, folder, layout=(2, 2, 2, 4), ending=".gz"):
        """Store an asset as FSAssets does. `layout` gives the letters of its hash in each folder's name."""
        self.run("CREATE TABLE IF NOT EXISTS fsassets (id char(36) PRIMARY KEY, type integer, hash char(80))")
        digest = hashlib.sha256(content).hexdigest().upper()
        self.insert("fsassets", id=asset, type=0, hash=digest)
        letters = io.StringIO(digest)
        path = Path(folder, *map(letters.read, layout), digest + ending)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(content) if ending == ".gz" else content)

    def list_region(self, name, col, row, flags=4, secret=""):
        """Add a region to Robust's table."""
        self.run(
            "CREATE TABLE IF NOT EXISTS regions (uuid varchar(36), regionName varchar(128), locX integer, "
            "locY integer, sizeX integer, sizeY integer, flags integer, regionSecret varchar(255))"
        )
        place = {"locX": col * 256, "locY": row * 256, "sizeX": 0, "sizeY": 0}
        self.insert("regions", uuid=region_uuid(name), regionName=name, flags=flags, regionSecret=secret, **place)


def _vector(part, tag, column):
    return {f"{column}{axis.tag}": float(axis.text) for axis in part.find(tag)}


def _shape(shape):
    numbers = {column: int(shape.findtext(column, default)) for column, default in _SHAPE_DEFAULTS.items()}
    blobs = {"Texture": "TextureEntry", "ExtraParams": "ExtraParams", "MatOvrd": "MatOvrd"}
    return numbers | {column: base64.b64decode(shape.findtext(tag, "")) for column, tag in blobs.items()}
