"""A simulator's assets are fetched by their keys from wherever it keeps them."""

import base64
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from farshore.formats.opensim import asset_service
from tests.importing.simulators.scenery import ASSETS, BLUE, MESH, OBJECTS, RED, SCULPT_MAP, USED, held_assets
from tests.support.archives import WHITE
from tests.support.files import contents, picture
from tests.support.mariadb import free_port
from tests.support.simulators import SQLITE_CONFIGURATION, ServerDatabase
from tests.support.web_servers import web_server


@pytest.fixture(autouse=True)
def _harbour(database, monkeypatch):
    database.add_region("Harbour", objects=OBJECTS)
    monkeypatch.setattr(asset_service, "PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "*")


def write_assets(path, assets=ASSETS):
    store = ServerDatabase.in_file(path)
    with closing(store.connection):
        store.add_assets(assets)


def configure(settings):
    Path("bin/OpenSim.ini").write_text(f"{SQLITE_CONFIGURATION}\n{settings}")


@contextmanager
def serving(status_of=lambda request: 200):
    """Run an asset service, and give its address and the list of its requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            content = ASSETS.get(self.path.removeprefix("/assets/").removesuffix("/data"), b"")
            self.send_response(status_of(self) if content else 404)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with web_server(Handler) as address:
        yield address, requests


def test_a_missing_store_gives_grey_objects_until_it_is_there(farshore, imported):
    def top_of_block():
        colours, _ = picture(farshore, (256_050, 256_060, 60), (0, -90), size="32x32")
        return colours[16, 16].astype(int)

    assert "asset store is missing, so its objects are grey: there is no file bin/Asset.db" in imported("bin")
    assert top_of_block().max() - top_of_block().min() < 30
    write_assets("bin/Asset.db")
    assert "Skipped 1 unchanged source" in imported("bin")
    assert held_assets() == USED
    red, green, _ = top_of_block()
    assert red > green + 100


@pytest.mark.parametrize("name", ["store/Asset.db", "store", "sqlite:///store/Asset.db"])
def test_a_store_may_be_named(imported, name):
    write_assets("store/Asset.db")
    imported("bin", "--assets", name)
    assert held_assets() == USED


@pytest.mark.parametrize("name", ["127.0.0.1:8003", "grid.example:8003/assets", "me:hunter2@grid.example"])
def test_an_address_without_its_scheme_is_not_taken_for_a_missing_file(refused, name):
    error = refused("bin", "--assets", name)
    assert "needs http://" in error
    assert "hunter2" not in error


def test_a_broken_asset_is_named_and_not_kept(imported):
    write_assets("bin/Asset.db", ASSETS | {RED: b"Linden text version 2"})
    assert f"Could not use {RED}" in imported("bin")
    assert held_assets() == USED - {RED}


def test_files_in_every_layout_and_an_older_table_behind_them(imported):
    configure(
        'LocalServiceModule = "OpenSim.Services.FSAssetService.dll:FSAssetConnector"\n'
        'BaseDirectory = "./fsassets/data"\nSpoolDirectory = "./fsassets/tmp"\n'
        'FallbackService = "OpenSim.Services.AssetService.dll:AssetService"'
    )
    write_assets("bin/Asset.db", {asset: ASSETS[asset] for asset in USED - {RED, BLUE, MESH, SCULPT_MAP}})
    store = ServerDatabase.in_file("bin/Asset.db")
    with closing(store.connection):
        store.add_file_asset(RED, ASSETS[RED], "bin/fsassets/data")
        store.add_file_asset(BLUE, ASSETS[BLUE], "bin/fsassets/data", layout=(3, 3))
        store.add_file_asset(MESH, ASSETS[MESH], "bin/fsassets/data", ending="")
        store.add_file_asset(SCULPT_MAP, ASSETS[SCULPT_MAP], "bin/fsassets/tmp", layout=(), ending=".asset")
    imported("bin")
    assert held_assets() == USED


def test_a_grid_s_service_is_asked_once_for_each_asset_in_use(imported):
    def status_of(request):
        return 200 if request.headers["Authorization"] == "Basic " + base64.b64encode(b"sim:hunter2").decode() else 401

    with serving(status_of) as (address, requests):
        configure(
            'LocalGridAssetService = "OpenSim.Services.Connectors.dll:AssetServicesConnector"\n'
            f'AssetServerURI = "{address}"\n'
            "[Network]\nAuthType = BasicHttpAuthentication\nHttpAuthUsername = sim\nHttpAuthPassword = hunter2"
        )
        assert "hunter2" not in imported("bin")
        imported("bin", "--replace")
    lacking = [WHITE] * 2  # What the service lacks may come later.
    assert sorted(requests) == sorted(f"/assets/{asset}/data" for asset in [*USED, *lacking])
    assert held_assets() == USED


def test_a_busy_service_is_asked_again_and_a_redirection_is_not_followed(imported):
    def status_of(request):
        if requests.count(request.path) == 1:
            return 503
        return 302 if RED in request.path else 200

    with serving(status_of) as (address, requests):
        assert "1 missing" in imported("bin", "--assets", f"{address}/assets/")
    assert held_assets() == USED - {RED}
    assert "/elsewhere" not in requests


def test_a_service_that_is_down_or_refuses_changes_nothing(imported, refused):
    imported("bin")
    before = contents("w")
    down = refused("bin", "--replace", "--assets", f"http://me:hunter2@127.0.0.1:{free_port()}")
    with serving(lambda request: 200 if MESH in request.path else 401) as (address, _):
        assert "it answered 401" in refused("bin", "--replace", "--assets", address)
    assert "cannot be reached" in down
    assert "hunter2" not in down
    assert contents("w") == before
