"""Where some servers keep their assets, and the fetching of those that a world lacks."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.common.wording import counted
from farshore.common.workers import CORES, map_in_order
from farshore.formats.errors import FormatError, reading
from farshore.formats.oar import MAX_ASSET
from farshore.formats.objects.asset_kinds import kind_of
from farshore.formats.opensim.asset_stores import (
    DEFAULT_SPOOL,
    Asset,
    AssetFiles,
    AssetStore,
    AssetTables,
    MissingStoreError,
)
from farshore.formats.opensim.configuration import Configuration
from farshore.formats.opensim.connection_strings import configured_database, is_database_address, named_database
from farshore.formats.opensim.databases import Database, SqliteFile
from farshore.importing.sources.simulators.servers import Server
from farshore.world.asset_intake import AssetIntake, CheckedAsset
from farshore.world.asset_writer import AssetWriter

_ASSETS_FILE = "Asset.db"
_SECTION = "AssetService"
_BARE_ADDRESS = re.compile(r"[^/\\]+:\d+(/.*)?|[^/\\]+:(?![/\\]).*@.+")  # HOST:PORT, or USER:PASSWORD@HOST


class AssetSupplier:
    """Asks each store in turn for what the world still lacks, and never twice for one asset."""

    def __init__(self, stores: Sequence[AssetStore], notes: list[str]) -> None:
        self._stores = list(stores)
        self._notes = notes
        self._asked: set[str] = set()

    def __call__(self, asset_writer: AssetWriter) -> None:
        wanted = sorted(asset_writer.wanted() - self._asked)
        self._asked.update(wanted)
        for store in list(self._stores):
            try:
                self._fetch_from(store, list(filter(asset_writer.needs, wanted)), asset_writer)
            except MissingStoreError as error:
                self._stores.remove(store)
                self._notes.append(
                    f"an asset store is missing, so its objects are grey: {error}; --assets names another"
                )

    def _fetch_from(self, store: AssetStore, uuids: Sequence[str], asset_writer: AssetWriter) -> None:
        if not uuids:
            return
        assets = store.fetch(track(uuids, "Fetching assets", len(uuids)))
        check = partial(_checked, asset_writer.intake)
        fetched = 0
        # The decoders release the interpreter's lock.
        with ThreadPoolExecutor(CORES) as pool, closing(map_in_order(check, assets, pool, 2 * CORES)) as results:
            for checked in results:
                asset_writer.file(checked)
                fetched += checked.why_broken is None
        if fetched:
            self._notes.append(f"fetched {counted(fetched, 'asset')} from {store}")


def asset_stores(servers: Sequence[Server], named: Sequence[str]) -> list[AssetStore]:
    """Return the stores that the user named, or else those of the servers. Robust's own serve its whole grid."""
    keepers = [server for server in servers if server.is_robust] or servers
    if named:
        with reading("--assets"):
            return _named_stores(named, keepers[0])
    stores: list[AssetStore] = []
    for server in keepers:
        with reading(server.origin):
            stores += _stores_of(server)
    return list(dict.fromkeys(stores))


def _checked(intake: AssetIntake, asset: Asset) -> CheckedAsset:
    if len(asset.content) > MAX_ASSET:
        return CheckedAsset(asset.uuid, "", why_broken=f"it is larger than the limit of {MAX_ASSET >> 20} MB")
    return intake.take(asset.uuid, asset.content, kind_of(asset.content))


def _named_stores(names: Sequence[str], server: Server) -> list[AssetStore]:
    """Return the stores at these addresses and paths. A database that is named with a folder lists its files."""
    addresses = [name for name in names if name.lower().startswith(("http://", "https://"))]
    others = [name for name in names if name not in addresses]
    if any(_lacks_scheme(name) for name in others):
        raise FormatError("an address needs http:// before it, or mysql:// if it is a database's.")
    folders = [Path(name) for name in others if not is_database_address(name) and Path(name).is_dir()]
    databases = [named_database(name) for name in others if Path(name) not in folders]
    stores: list[AssetStore] = []
    for folder in folders:
        if (folder / _ASSETS_FILE).is_file():
            stores.append(AssetTables(SqliteFile(folder / _ASSETS_FILE)))
        else:
            stores.append(AssetFiles(databases.pop(0) if databases else _database_of(server), folder))
    return [*stores, *map(AssetTables, databases), *map(_service, addresses)]


def _lacks_scheme(name: str) -> bool:
    """Return whether a name that would be taken for a missing file was meant as an address."""
    return bool(_BARE_ADDRESS.fullmatch(name)) and not is_database_address(name) and not Path(name).exists()


def _stores_of(server: Server) -> Iterator[AssetStore]:
    configuration = server.configuration or Configuration(Path(), {})
    modules = configuration.get(_SECTION, "LocalGridAssetService"), configuration.get(_SECTION, "LocalServiceModule")
    if any("FSAsset" in module for module in modules):
        yield _configured_files(configuration, _database_of(server))
        if configuration.get(_SECTION, "FallbackService"):
            yield AssetTables(_database_of(server))
    elif _is_served(configuration, modules):
        yield _configured_service(configuration)
    else:
        yield AssetTables(_database_of(server))


def _is_served(configuration: Configuration, modules: Sequence[str]) -> bool:
    """Return whether a simulator asks a service. Such a one often has a connection string too, which it ignores."""
    module = next(filter(None, modules), "Connectors.dll")
    return "Connectors.dll" in module and bool(configuration.get(_SECTION, "AssetServerURI"))


def _database_of(server: Server) -> Database:
    """Return the database with a server's assets, or with the table of their files."""
    configuration = server.configuration
    configured = configured_database(configuration, _SECTION) if configuration else None
    database = configured or server.database
    assert database
    if isinstance(database, SqliteFile) and not (configuration and configuration.get(_SECTION, "ConnectionString")):
        beside = [folder / _ASSETS_FILE for folder in (database.path.parent, Path(server.origin))]
        return next((SqliteFile(path) for path in beside if path.is_file()), database)
    return database


def _configured_files(configuration: Configuration, database: Database) -> AssetStore:
    folder = configuration.path(_SECTION, "BaseDirectory")
    if folder is None:
        raise FarshoreError(f"{configuration.folder}: FSAssets has no BaseDirectory. Name the folder with --assets.")
    spool = configuration.path(_SECTION, "SpoolDirectory") or DEFAULT_SPOOL
    return AssetFiles(database, folder, spool, configuration.get(_SECTION, "Realm") or "fsassets")


def _configured_service(configuration: Configuration) -> AssetStore:
    def setting(key: str) -> str:
        return configuration.get(_SECTION, key) or configuration.get("Network", key)

    has_login = setting("AuthType") == "BasicHttpAuthentication"
    login = (setting("HttpAuthUsername"), setting("HttpAuthPassword")) if has_login else None
    return _service(configuration.get(_SECTION, "AssetServerURI"), login)


def _service(address: str, login: tuple[str, str] | None = None) -> AssetStore:
    from farshore.formats.opensim.asset_service import AssetService  # Its HTTP library is slow to import.

    return AssetService(address, login)
