"""`farshore serve`, as a browser and Sharpview meet it."""

import http.client
import json
import socket
import subprocess
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest

from farshore.exporting.site.options import SiteOptions
from farshore.serving import edition
from tests.sites.grid import SECRET_HILL
from tests.support.files import contents, write_r32
from tests.support.serving import FROM_SOURCE, own_environment, serving

INDEX = "/actions/downloadimpostor.fcgi"


def status_of_raw(client, path):
    """Return the answer to a path that is sent just as it is written."""
    with closing(http.client.HTTPConnection(client.base_url.host, client.base_url.port)) as connection:
        connection.request("GET", path)
        return connection.getresponse().status


@pytest.mark.usefixtures("own_copy")
def test_it_serves_the_site_on_loopback_and_nothing_else(farshore):
    farshore("publish", "w", "-o", "plain")
    before = contents("w")
    with serving(FROM_SOURCE, "w") as client:
        for name, content in contents("plain").items():
            response = client.get(name.as_posix())
            if name.name != "manifest.json":
                assert response.content == content
                assert ("immutable" in response.headers["Cache-Control"]) == (name.parts[0] in ("tiles", "page"))
        page = client.get("/")
        assert page.headers["Content-Type"] == "text/html; charset=utf-8"
        assert client.get("/", headers={"If-None-Match": page.headers["ETag"]}).status_code == 304
        assert [client.request(method, "/index.html").status_code for method in ("PUT", "POST", "DELETE")] == [405] * 3
        outside = [
            "/../../../../../w/index.sqlite",
            "/map/..%2f..%2fsite/index.html",
            "/tiles/",
            "/index.sqlite",
            "/%00",
        ]
        assert {status_of_raw(client, path) for path in outside} == {404}
        listening = [own.laddr for own in psutil.net_connections() if own.status == psutil.CONN_LISTEN]
        assert [own.ip for own in listening if own.port == client.base_url.port] == ["127.0.0.1"]
    assert contents("w") == before


@pytest.mark.usefixtures("own_copy")
def test_it_answers_sharpview_with_the_exported_index(farshore):
    assert farshore("export", "w", "-o", "out", "--format", "oar", "--grid", "MyGrid").code == 0
    exported = json.loads(Path("out/miniatures.json").read_bytes())
    entries = exported["impostors"]
    with serving(FROM_SOURCE, "w") as client:

        def ask(**query):
            return client.get(INDEX, params=query)

        assert ask(grid="MYGRID").json() == exported
        at_corner = ask(grid="mygrid", x=256000, y=256000).json()["impostors"]
        assert [entry["impostor_lod"] for entry in at_corner] == [0, 1, 2]
        far = entries[-1]
        assert ask(grid="mygrid", viz_group=far["viz_group"], x=256000, y=256000).json()["impostors"] == [far]
        assert ask(grid="mygrid", x=5).json() == exported
        for query in ({"grid": "mygrid", "x": 256001, "y": 256000}, {"grid": "' OR 1=1 --"}):
            assert ask(**query).json() == {"version": 1, "impostors": [], "errors": []}
        assert [ask(**query).status_code for query in ({}, {"grid": "mygrid", "viz_group": "one"})] == [500, 500]

    with serving(FROM_SOURCE, "w", "--exclude", SECRET_HILL) as client:
        reply = client.get(INDEX, params={"grid": "mygrid"})
    assert len(reply.json()["impostors"]) == len(entries) - 3
    assert SECRET_HILL not in reply.text


@pytest.mark.usefixtures("own_copy")
def test_it_answers_all_through_a_bake_and_then_shows_the_new_world(farshore):
    farshore("export", "w", "-o", "out", "--format", "oar")
    write_r32("sources/Far Isle.r32", np.full((256, 256), 90))
    with serving(FROM_SOURCE, "w") as client:
        old_tileset = client.get("/tileset.json").content
        deadline = time.monotonic() + 120
        words = ["import", "sources", "-o", "w", "--replace"]
        with subprocess.Popen([*FROM_SOURCE, *words], env=own_environment(), stdout=subprocess.DEVNULL) as importing:
            while not (errors := client.get(INDEX, params={"grid": "opensim"}).json()["errors"]):
                assert client.get("/tileset.json").json()["root"]
                assert time.monotonic() < deadline
                time.sleep(0.05)
        assert importing.returncode == 0
        assert client.get("/tileset.json").content != old_tileset
    assert errors == ["The tile of lod 0 at 258048,256000 is not on the grid as it is now. Export and upload it."]


@pytest.mark.usefixtures("own_copy")
def test_an_import_that_is_left_unbaked_shows_after_a_while(farshore, monkeypatch):
    editions = edition.Editions(Path("w"), SiteOptions(), lambda _, options: options)
    farshore("import", write_r32("Newland.r32", np.full((256, 256), 30)), "-o", "w", "--cell", "1020,1000", "--no-bake")

    def shows_it():
        editions.renew_if_changed()
        return b"Newland" in b"".join(contents(editions.current.folder).values())

    assert (shows_it(), shows_it()) == (False, False)
    monkeypatch.setattr(edition, "WAIT_FOR_BAKE_SECONDS", 0)
    assert shows_it()


def test_a_world_that_was_never_baked_is_served_and_left_as_it_is(farshore):
    farshore("import", write_r32("a.r32", np.full((256, 256), 30)), "-o", "w", "--no-bake")
    before = contents("w")
    with serving(FROM_SOURCE, "w") as client:
        (group,) = client.get("/tileset.json").json()["root"]["children"]
        assert ".glb" in client.get(group["content"]["uri"]).text
    assert contents("w") == before


def test_a_port_that_is_taken_is_named(farshore, published):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen at 127.0.0.1:{port}" in farshore("serve", published / "w", "--port", port).err
