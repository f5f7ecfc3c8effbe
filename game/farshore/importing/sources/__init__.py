"""Every kind of source, each in a module of its own. The first kind that takes a name gets it."""

from farshore.importing.kinds import AddressKind, SourceKind
from farshore.importing.sources.map_server import MapServer
from farshore.importing.sources.map_tiles import MapTiles
from farshore.importing.sources.region_files.kind import RegionFiles
from farshore.importing.sources.surveys import Surveys

# A map tile is a JPEG, as a terrain file may be, so it is asked first.
SOURCE_KINDS: list[SourceKind] = [MapTiles(), RegionFiles(), Surveys()]
ADDRESS_KINDS: list[AddressKind] = [MapServer()]
