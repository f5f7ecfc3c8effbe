"""A simulator's folder is read as the simulator reads it."""

from pathlib import Path

import pytest

from farshore.formats.errors import FormatError
from farshore.formats.opensim.connection_strings import named_database
from farshore.formats.opensim.databases import MySqlDatabase, SqliteFile
from tests.support.archives import write_oar
from tests.support.files import regions
from tests.support.simulators import SQLITE_CONFIGURATION, region_uuid, write_regions_ini

HARBOUR = {"Harbour": (1000, 1000)}


def write(path, text, encoding="utf-8"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding=encoding, newline="\r\n")


@pytest.fixture
def moved(database):
    """Put the database where only a configuration or an option can find it."""
    database.add_region("Harbour")
    database.connection.close()
    Path("data dir").mkdir()
    Path("bin/OpenSim.db").rename("data dir/land #1.db")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.usefixtures("moved")
def test_includes_overrides_and_references(farshore, imported, monkeypatch, encoding):
    Path("bin/Regions").rename("bin/Land")
    write("bin/OpenSimDefaults.ini", '[Startup]\nregionload_regionsdir = Wrong\n[Const]\nData = "..\\data dir"')
    write(
        "bin/OpenSim.ini",
        '; café\n[Startup]\n regionload_regionsdir = Land ; here\n[A]\nInclude-A = "inc/*.ini"',
        encoding,
    )
    write("bin/inc/a.ini", '[B]\nInclude-B = "inc\\deep\\b.ini";\nInclude-Again = OpenSim.ini\nInclude-Gone = gone.ini')
    write("bin/inc/deep/b.ini", SQLITE_CONFIGURATION + '[SimulationDataStore]\nConnectionString = "URI=file:no.db"')
    right = '"URI=file:${Const|Data}/${Environment|LAND};UseUTF16Encoding=True"'
    write("bin/config/local.ini", f'[SimulationDataStore]\nConnectionString = {right}\n;ConnectionString = "no"')
    monkeypatch.setenv("LAND", "land #1.db")
    imported("bin")
    assert regions(farshore) == HARBOUR


@pytest.mark.parametrize(
    "words",
    [
        ("bin", "--database", "data dir/land #1.db"),
        ("bin/OpenSim.ini", "--database", "sqlite:///data dir/land #1.db"),
        ("bin/Regions", "--database", "URI=file:data dir/land #1.db,version=3"),
        ("bin/Regions/Regions.ini", "--database", "data dir/land #1.db"),
    ],
)
@pytest.mark.usefixtures("moved")
def test_the_database_may_be_named(farshore, imported, words):
    imported(*words)
    assert regions(farshore) == HARBOUR


@pytest.mark.parametrize("words", [["bin"], ["bin/OpenSim.db"], ["--database", "bin/OpenSim.db"]])
def test_with_no_configuration_the_files_that_lie_there_are_taken(farshore, database, imported, words):
    database.add_region("Harbour")
    Path("bin/OpenSim.ini").unlink()
    Path("bin/Regions/Regions.ini").rename("bin/Regions.ini")
    imported(*words)
    assert regions(farshore) == HARBOUR


def test_old_region_files_in_xml(farshore, database, imported):
    for name in ("Harbour", "Old", "Older"):
        database.add_region(name)
    place = 'sim_location_x="1002" sim_location_y="1000"'
    write("bin/Regions/a.xml", f'<Root><Config sim_UUID="{region_uuid("Older")}" sim_name="Older" {place}/></Root>')
    keys = f'<Key Name="RegionUUID" Value="{region_uuid("Old")}"/><Key Name="Location" Value="1001,1000"/>'
    write("bin/Regions/b.xml", f'<Nini><Section Name="Old">{keys}</Section></Nini>')
    imported("bin")
    assert regions(farshore) == HARBOUR | {"Old": (1001, 1000), "Older": (1002, 1000)}


def test_backups_with_a_copy_of_the_configuration_are_still_backups(farshore, imported):
    write("backups/OpenSim.ini", SQLITE_CONFIGURATION)
    write_regions_ini("backups/Regions/Regions.ini", HARBOUR)
    write_oar("backups/monday/Harbour.oar")
    imported("backups")
    assert regions(farshore) == HARBOUR


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('ConnectionString = "URI=file:gone.db"', "gone.db: no such database"),
        ('ConnectionString = "URI=file:OpenSim.ini"', "file is not a database"),
        ('StorageProvider = OpenSim.Data.PGSQL.dll\nConnectionString = "Server=x;Password=hunter2"', "PostgreSQL"),
        ("StorageProvider = OpenSim.Data.MySQL.dll\nConnectionString = Password=hunter2;Database=x", "double quotes"),
        ('ConnectionString = "Data Source=x;Database=y;Port=hunter2"', "port should be a number"),
        ('ConnectionString = "Server=/no/such/socket;Database=y;User ID=a Password=hunter2;"', "Put a ; between"),
        ('ConnectionString = "Server=/no/such/socket;Database=y,Password=hunter2;"', "Put a ; between"),
        ('ConnectionString = "Server=/no/such/socket;Database=y Password hunter2;"', "Put a ; between"),
        ('ConnectionString = "Password=hunter2;${Const|Host}"', "refers to [Const] Host"),
        ('ConnectionString = "Password=hunter2;${Environment|NO_SUCH_VARIABLE}"', "from the environment"),
        ('ConnectionString = "Password=hunter2;${DatabaseService|ConnectionString}"', "refers to itself"),
    ],
)
@pytest.mark.usefixtures("database")
def test_a_configuration_that_cannot_work_says_why_and_quotes_no_password(refused, settings, cause):
    write("bin/OpenSim.ini", f"[DatabaseService]\n{settings}")
    error = refused("bin")
    assert cause in error
    assert "hunter2" not in error
    assert not Path("w").exists()


@pytest.mark.parametrize(
    "words",
    [
        ["bin", "--database", "mysq://me:hunter2@127.0.0.1/grid"],
        ["bin", "--database", "mysql://me:hunter2@127.0.0.1"],
        ["bin", "--database", "postgresql://me:hunter2@127.0.0.1/grid"],
        ["bin", "--database", "me:hunter2@127.0.0.1/grid"],
        ["--database", "mysql:me:hunter2@127.0.0.1/grid"],
        ["mysq://me:hunter2@127.0.0.1/grid"],
        ["bin", "--assets", "mysql://me:hunter2@127.0.0.1:0/grid"],
    ],
)
@pytest.mark.usefixtures("database")
def test_a_mistyped_address_is_not_quoted_with_its_password(refused, words):
    assert "hunter2" not in refused(*words)


def test_a_password_after_the_name_in_an_address_is_refused():
    with pytest.raises(FormatError, match="it should read mysql://"):
        named_database("mysql://me@db.example/grid;password=hunter2")


def test_a_database_without_a_list_of_regions_is_refused(database, refused):
    database.add_region("Harbour")
    Path("bin/Regions/Regions.ini").unlink()
    assert "no region is listed there" in refused("bin")


def test_the_options_are_refused_where_they_would_be_ignored(refused):
    assert "go with a simulator's folder" in refused(write_oar("a.oar"), "--assets", "Asset.db")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mysql://me:p@ss/w%23@db.example:3307/grid", MySqlDatabase("db.example", 3307, "grid", "me", "p@ss/w#")),
        ("mariadb://me@[::1]/grid", MySqlDatabase("::1", 3306, "grid", "me", "from the environment")),
        ("Data Source=h;Database=d;User ID=u;Password=a=b;Old Guids=true;", MySqlDatabase("h", 3306, "d", "u", "a=b")),
        ("server=h; uid=u; pwd='a;b'; database=d; SslMode=Required", MySqlDatabase("h", 3306, "d", "u", "a;b", True)),
        ("sqlite:////srv/OpenSim.db", SqliteFile(Path("/srv/OpenSim.db"))),
    ],
)
def test_the_forms_of_a_database_s_name(monkeypatch, name, expected):
    monkeypatch.setenv("MYSQL_PWD", "from the environment")
    assert named_database(name) == expected
