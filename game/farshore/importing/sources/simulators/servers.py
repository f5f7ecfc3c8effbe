"""What a server's folder says of where its regions, their contents and their assets are kept."""

from pathlib import Path
from typing import NamedTuple

from farshore.common.errors import FarshoreError
from farshore.formats.errors import reading
from farshore.formats.layouts import ListedRegion
from farshore.formats.opensim.configuration import ROBUST_INIS, Configuration
from farshore.formats.opensim.connection_strings import configured_database, named_database
from farshore.formats.opensim.databases import Database, SqliteFile
from farshore.formats.opensim.region_lists import read_region_file, read_regions_table, region_files_in
from farshore.importing.kinds import FoundFile
from farshore.importing.source import ImportOptions, Listing

REGIONS_FILE = "OpenSim.db"
REGIONS_FOLDER = "Regions"
_REGIONS_TABLE = "regions"


class RegionList(NamedTuple):
    """The regions in one file, or in Robust's table."""

    listing: Listing
    regions: list[ListedRegion]


class Server(NamedTuple):
    """A simulator, or Robust, which lists a grid's regions and keeps its assets."""

    origin: str  # what to call it in a message
    lists: list[RegionList]
    database: Database | None  # with terrain and prims
    configuration: Configuration | None = None
    is_robust: bool = False


def server_in(found: FoundFile, options: ImportOptions) -> Server:
    """Return the server in a folder. A layout file stands for one that has only that, and what --database names."""
    with reading("--database"):
        database = named_database(options.database) if options.database else None
    with reading(found.path):
        return _server_in(found, database)


def server_at_address(address: str) -> Server:
    """Return the server of a database that was named alone."""
    with reading("The database's address"):
        database = named_database(address)
    with reading(database):
        if isinstance(database, SqliteFile):
            return _server_in(FoundFile(database.path.parent, kind=None, searched=None), database)
        return Server(str(database), _table_of(database, _REGIONS_TABLE, Path(str(database))), database)


def _server_in(found: FoundFile, named: Database | None) -> Server:
    path = found.path
    if path.is_file():
        return Server(str(path), [_list_in(path, searched=None)], named)
    configuration = Configuration.of_simulator(path)
    regions_folder = configuration.path("Startup", "regionload_regionsdir") or path / REGIONS_FOLDER
    is_from_web = configuration.get("Startup", "region_info_source").lower() == "web"
    files = [] if is_from_web else region_files_in(regions_folder) or region_files_in(path)
    robust_files = [path / name for name in ROBUST_INIS if (path / name).is_file()]
    if robust_files and not files and not is_from_web:
        return _robust(max(robust_files, key=lambda file: file.stat().st_mtime), named)

    database = named or configured_database(configuration, "SimulationDataStore") or SqliteFile(path / REGIONS_FILE)
    # A region whose file or whole simulator has been deleted from a searched folder is retired.
    lists = [_list_in(file, regions_folder.resolve()) for file in files]
    if lists and found.searched:
        lists.append(RegionList(Listing(path.resolve(), [], found.searched.resolve()), []))
    return Server(str(path), lists or _own_table(configuration, database), database, configuration)


def _robust(file: Path, named: Database | None) -> Server:
    configuration = Configuration.of_robust(file)
    own = configured_database(configuration, "GridService")
    if own is None:
        raise FarshoreError(f"{file}: it names no database for [GridService]. Name the simulators' folders instead.")
    lists = _table_of(own, configuration.get("GridService", "Realm") or _REGIONS_TABLE, file.resolve())
    return Server(str(file.parent), lists, named or own, configuration, is_robust=True)


def _own_table(configuration: Configuration, database: Database) -> list[RegionList]:
    """Return the list of a simulator that has no region files, if its database has one."""
    name = configuration.get("GridService", "Realm") or _REGIONS_TABLE
    return _table_of(database, name, configuration.folder.resolve())


def _list_in(file: Path, searched: Path | None) -> RegionList:
    regions = read_region_file(file)
    return RegionList(Listing(file.resolve(), [region.name for region in regions], searched), regions)


def _table_of(database: Database, name: str, known_by: Path) -> list[RegionList]:
    with database.session() as session:
        regions = read_regions_table(session, name)
    listing = Listing(known_by, [region.name for region in regions], searched=None)
    return [RegionList(listing, regions)] if regions else []
