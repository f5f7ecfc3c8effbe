"""Every kind of source, each in a module of its own. The first kind that takes a name gets it."""

from farshore.importing.kinds import AddressKind, SourceKind
from farshore.importing.sources.map_server import MapServer
from farshore.importing.sources.map_tiles import MapTiles
from farshore.importing.sources.region_files.kind import RegionFiles
from farshore.importing.sources.simulators.kind import Databases, Simulators
from farshore.importing.sources.surveys import Surveys

SOURCE_KINDS: list[SourceKind] = [Simulators(), RegionFiles(), Surveys(), MapTiles()]
ADDRESS_KINDS: list[AddressKind] = [MapServer(), Databases()]
