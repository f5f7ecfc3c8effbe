"""Recognising a server's folder, or the address of its database."""

from collections.abc import Collection, Sequence
from pathlib import Path

from farshore.formats.opensim.configuration import ROBUST_INIS, SIMULATOR_INI
from farshore.formats.opensim.connection_strings import is_database_address
from farshore.formats.opensim.region_lists import region_files_in
from farshore.importing.kinds import AddressKind, FileSource, FoundFile, Request, SourceKind
from farshore.importing.source import ImportOptions, Source
from farshore.importing.sources.region_files.file_types import FileType, type_of_name
from farshore.importing.sources.simulators.regions import sources_of
from farshore.importing.sources.simulators.servers import REGIONS_FILE, REGIONS_FOLDER, server_at_address, server_in

_CONFIGURATIONS = {SIMULATOR_INI, *ROBUST_INIS}
_PROGRAMS = {"OpenSim.exe", "OpenSim.dll", "Robust.exe", "Robust.dll"}


class Simulators(SourceKind):
    """All the servers of an import are one grid. Each region comes from the database that holds it."""

    reads = "a simulator's folder"
    is_live = True

    def takes_file(self, name: str, named: bool) -> bool:
        return named and name in (*_CONFIGURATIONS, REGIONS_FILE)

    def takes_folder(self, folder: Path, names: Collection[str]) -> bool:
        if _CONFIGURATIONS.isdisjoint(names) and REGIONS_FILE not in names:
            return False
        if REGIONS_FILE in names or not _PROGRAMS.isdisjoint(names):
            return True
        # Operators keep a copy of the configuration among their backups.
        return not any(type_of_name(path.name) is FileType.ARCHIVE for path in folder.rglob("*"))

    def claims(self, path: Path, options: ImportOptions) -> bool:
        """With --database, a layout or a folder with region files says which of its regions to take."""
        if not options.database:
            return False
        if path.is_dir():
            return bool(region_files_in(path) or region_files_in(path / REGIONS_FOLDER))
        return type_of_name(path.name) is FileType.LAYOUT and path.name not in _CONFIGURATIONS

    def whole_of(self, path: Path) -> Path:
        return path.parent

    def sources(self, files: Sequence[FoundFile], request: Request) -> list[FileSource]:
        servers = [server_in(file, request.options) for file in files]
        return [FileSource(files[0].path, source) for source in sources_of(servers, request)]


class Databases(AddressKind):
    """A database that is named with no folder. It must list its own regions, or lie beside their files."""

    is_live = True

    def takes_address(self, name: str) -> bool:
        return is_database_address(name)

    def sources(self, address: str, request: Request) -> list[Source]:
        return sources_of([server_at_address(address)], request)
