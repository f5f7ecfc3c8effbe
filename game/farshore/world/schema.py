"""The tables of index.sqlite. Models are bound to no database: a World runs each query on its own."""

from typing import Any

import msgspec
from peewee import (
    AutoField,
    BlobField,
    BooleanField,
    CompositeKey,
    FloatField,
    ForeignKeyField,
    IntegerField,
    Model,
    TextField,
)

from farshore.geometry.pose import Pose
from farshore.world.records import (
    Cover,
    Face,
    Hints,
    Landmark,
    Layering,
    Objects,
    Properties,
    RetiredRegion,
    Scenery,
    Supplied,
)

APPLICATION_ID = int.from_bytes(b"FARS")


class Json(TextField):
    def __init__(self, kind: Any, null: bool = False) -> None:
        super().__init__(null=null)
        self._decoder = msgspec.json.Decoder(kind)

    def db_value(self, value: Any) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def python_value(self, value: str | None) -> Any:
        return None if value is None else self._decoder.decode(value)


class Header(Model):
    """One row."""

    properties = Json(Properties)


class Estate(Model):
    """An estate group."""

    id = AutoField()
    name = TextField(null=True)
    cells = IntegerField(default=0)


class Region(Model):
    id = AutoField()
    name = TextField(unique=True)
    col = IntegerField()
    row = IntegerField()
    cols = IntegerField(default=1)
    rows = IntegerField(default=1)
    water = FloatField()
    cover = Json(Cover)
    estate = ForeignKeyField(Estate, null=True)
    bond = IntegerField(null=True)  # regions with the same one are a group, wherever they lie
    fence = IntegerField(default=0)  # regions that touch are a group only if they have the same one
    fingerprint = TextField(default="")  # of what its heights were imported from
    saved = FloatField(null=True)  # when that was saved, if it was an archive
    first_name = TextField(null=True)  # its name in its source, if it has been renamed
    layout = BlobField(null=True)  # the path of the layout file that listed it last


class Plot(Model):
    """Source: one cell of a region, with its three layers, each optional."""

    col = IntegerField()
    row = IntegerField()
    region = ForeignKeyField(Region)
    heights = TextField(null=True)
    outline = TextField(null=True)  # a small copy of the heights, for cells far away
    low = FloatField(null=True)
    high = FloatField(null=True)
    objects = Json(Objects, null=True)
    picture = TextField(null=True)  # a map tile

    class Meta:
        primary_key = CompositeKey("col", "row")


class GridAsset(Model):
    """Source: a texture or mesh from an archive, under the UUID by which objects name it."""

    uuid = TextField(primary_key=True)
    asset = TextField()


class Addition(Model):
    """Source: a landmark or a supplied model. It belongs to the region, so it outlives any layer."""

    id = AutoField()
    region = ForeignKeyField(Region)
    name = TextField()
    content = Json(Landmark | Supplied)
    placement = Json(Pose)  # from the region's south-west corner


class Retired(Model):
    """Source: a region that has left its layout. It is in no other table, so nothing draws, bakes or exports it."""

    name = TextField(primary_key=True)
    content = Json(RetiredRegion)


class Upload(Model):
    """Source: the UUID that a grid gave to one of our assets."""

    grid = TextField()
    asset = TextField()  # the lasting fields of its name
    grid_uuid = TextField()

    class Meta:
        primary_key = CompositeKey("grid", "asset")


class Surface(Model):
    """Derived: a cell's ground colour and relief maps, and its objects as they are drawn."""

    col = IntegerField()
    row = IntegerField()
    colour = TextField()
    relief = TextField()
    layering = Json(Layering, null=True)
    scenery = Json(Scenery, null=True)

    class Meta:
        primary_key = CompositeKey("col", "row")


class Impostor(Model):
    """Derived: a unit mesh that is scaled to `cols` by `rows` cells, from `low` to `high` metres."""

    estate = ForeignKeyField(Estate, index=False)
    level = TextField()
    lod = IntegerField()
    col = IntegerField()
    row = IntegerField()
    cols = IntegerField()
    rows = IntegerField()
    low = FloatField()
    high = FloatField()
    water = FloatField()
    top = BooleanField(index=True)  # the one tile that covers its group
    mesh = TextField()
    faces = Json(tuple[Face, ...])
    hints = Json(Hints)

    class Meta:
        primary_key = CompositeKey("estate", "lod", "col", "row", "level", "cols", "rows")


class Job(Model):
    """Derived: the result of a bake job, under the hash of its inputs."""

    key = BlobField(primary_key=True)
    result = BlobField()


TABLES: list[type[Model]] = [Header, Estate, Region, Plot, GridAsset, Addition, Retired, Upload, Surface, Impostor, Job]
