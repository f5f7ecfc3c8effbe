"""Map tiles from a folder, and from a server on this computer that the tests start."""

import gc
import os
import select
import signal
import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest

from farshore.formats import map_server
from tests.support.files import SAMPLES, contents, map_tile, needs_samples, picture, regions, write_r32
from tests.support.web_servers import web_server

PLAIN_WATER = map_tile((29, 72, 96), (29, 72, 96))


@pytest.fixture(autouse=True)
def _quick_and_direct(monkeypatch):
    monkeypatch.setattr(map_server, "PAUSES", (0.01, 0.02))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@contextmanager
def serving(answer):
    """answer: from a column and row to a status and a body. Yields the address, and the requests so far."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            cell = tuple(map(int, self.path.removeprefix("/maps/map-1-").split("-")[:2]))
            asked.append((cell, self.client_address))
            status, body = answer(*cell)
            if status is None:  # the body is the pieces of the whole reply
                self.close_connection = True
                with suppress(ConnectionError):
                    for piece in body:
                        self.wfile.write(piece)
                return
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with web_server(Handler) as address:
        yield f"{address}/maps", asked


def test_a_server_gives_its_regions_over_few_connections(farshore):
    answers = {5: (200, map_tile()), 6: (403, b"denied"), 7: (200, PLAIN_WATER)}
    with serving(lambda col, row: answers[col]) as (address, asked):
        outcome = farshore("import", address.replace("//", "//me:secret@"), "--area", "7,19,5,10", "-o", "w")
    assert sorted(regions(farshore).values()) == [(5, row) for row in range(10, 20)]
    assert ("no region in 10 cells" in outcome.out, "10 tiles of plain water" in outcome.out) == (True, True)
    assert len(asked) == 30 + 10 + 2  # each 403 is asked again, between two tiles that exist
    assert len({client for _, client in asked}) <= 4
    assert "secret" not in outcome.out + outcome.err


def test_a_busy_server_is_asked_again_and_a_fetch_resumes(farshore):
    refusals = [503] * 4

    def answer(col, row):
        return (refusals.pop(), b"") if col == 8 and refusals else (200, map_tile())

    with serving(answer) as (address, asked):
        words = "import", address, "--area", "5,5,8,5", "-o", "w"
        assert ("answered 503" in farshore(*words).err, Path("w").exists()) == (True, False)
        asked.clear()
        assert farshore(*words).code == 0
        assert [cell for cell, _ in asked] == [(8, 5)] * 2
        farshore(*words, "--replace")
        assert len(asked) == 6  # what has been imported is not kept


@pytest.mark.parametrize(
    ("reply", "words", "cause"),
    [
        ((200, b"<html>Log in</html>"), ["--area", "1,1,1,1"], "no picture"),
        ((403, b""), ["--area", "1,1,2,2"], "no map tile shows a region"),
        ((302, b""), ["--area", "1,1,1,1"], "points to /elsewhere"),
        ((200, b""), [], "--area"),
        ((200, b""), ["--area", "0,0,9999,9999"], "limit"),
    ],
)
def test_a_fetch_that_cannot_work_says_why(farshore, reply, words, cause):
    with serving(lambda *_: reply) as (address, _):
        assert cause in farshore("import", address, *words, "-o", "w").err


@pytest.mark.parametrize("refusal", [(403, b"denied"), (404, b""), (200, b"<html>Log in</html>")])
def test_a_server_that_begins_to_refuse_fails_the_import_and_no_refusal_is_remembered(farshore, refusal):
    allowance = iter(range(6))

    def answer(col, row):
        if next(allowance, None) is None:
            return refusal
        return (403, b"") if col == 3 else (200, map_tile())

    with serving(answer) as (address, asked):
        words = "import", address, "--area", "1,1,100,1", "-o", "w", "--no-bake"
        outcome = farshore(*words)
        assert (outcome.code, "begun to refuse" in outcome.err, Path("w").exists()) == (1, True, False)
        assert len(asked) < 100
        allowance = iter(range(1000))
        assert "no region in 1 cell" in farshore(*words).out
    assert len(regions(farshore)) == 99


def test_a_spell_of_refusals_loses_no_region(farshore):
    with serving(lambda *_: (403, b"") if 6 <= len(asked) <= 12 else (200, map_tile())) as (address, asked):
        assert farshore("import", address, "--area", "1,1,20,1", "-o", "w", "--no-bake").code == 0
    assert len(regions(farshore)) == 20


@pytest.mark.parametrize(
    "reply",
    [
        (200, map_tile()[:700]),
        (200, b""),
        (500, b""),
        (None, [b"HTTP/1.1 200 OK\r\nContent-Length: 9000\r\n\r\n", map_tile()[:700]]),
    ],
    ids=["truncated", "empty", "unreadable", "cut off"],
)
def test_one_damaged_tile_is_named_and_the_rest_are_imported(farshore, reply):
    with serving(lambda col, _: reply if col == 1 else (200, map_tile())) as (address, _):
        said = farshore("import", address, "--area", "1,1,3,1", "-o", "w", "--no-bake").out
    assert ("map-1-1-1-objects.jpg" in said, "no region" in said) == (True, False)
    assert sorted(regions(farshore).values()) == [(2, 1), (3, 1)]


@contextmanager
def dripping(start):
    """A server whose replies never end. Yields its address, and an event that is set once it has been asked."""
    began, over = threading.Event(), threading.Event()

    def pieces():
        yield start
        began.set()
        while not over.wait(0.02):
            yield b"x"

    with serving(lambda *_: (None, pieces())) as (address, _):
        try:
            yield address, began
        finally:
            over.set()


DRIPS = [b"HTTP/1.1 200 OK\r\nContent-Length: 900000\r\n\r\n", b"HTTP/1.1 200 OK\r\nServer: "]


@pytest.mark.parametrize("start", DRIPS, ids=["body", "header"])
def test_a_server_that_drips_meets_a_deadline(farshore, monkeypatch, start):
    monkeypatch.setattr(map_server, "DEADLINE", 0.2)
    with dripping(start) as (address, _):
        assert "no whole answer came" in farshore("import", address, "--area", "1,1,9,9", "-o", "w").err


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process there")
def test_ctrl_c_ends_a_fetch_from_a_server_that_drips(tmp_path):
    code = (
        "import signal, sys, pathlib; from farshore.formats import map_server; map_server.DEADLINE = 9999;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "map_server.fetch_tiles(sys.argv[1], [(1, 1)], pathlib.Path(sys.argv[2]))"
    )
    with dripping(DRIPS[0]) as (address, began):
        words = [sys.executable, "-c", code, address, tmp_path]
        with subprocess.Popen(words, cwd=Path(__file__).parents[2], stderr=subprocess.PIPE) as child:
            try:
                assert began.wait(60)
                child.send_signal(signal.SIGINT)
                assert b"KeyboardInterrupt" in child.communicate(timeout=30)[1]
            finally:
                child.kill()


@contextmanager
def socks_proxy():
    """A SOCKS 5 proxy to ports of 127.0.0.1. Yields its address, and the ports that it was asked for."""
    ports = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            if self.request.recv(256) != b"\x05\x01\x00":  # a client that wants no password
                self.request.sendall(b"\x05\xff")
                return
            self.request.sendall(b"\x05\x00")
            request = self.request.recv(256)
            ports.append(int.from_bytes(request[-2:]))
            with socket.create_connection(("127.0.0.1", ports[-1])) as server, suppress(ConnectionError):
                self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
                other = {server: self.request, self.request: server}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{proxy.server_address[1]}", ports
        finally:
            proxy.shutdown()


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # httpcore leaves a refused connection to the collector
def test_a_socks_proxy_is_used_and_named_when_it_fails(farshore, monkeypatch):
    monkeypatch.delenv("NO_PROXY")
    with serving(lambda *_: (200, map_tile())) as (address, _), socks_proxy() as (proxy, ports):
        words = "import", address, "--area", "1,1,2,1", "--no-bake", "-o"
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy}")
        assert farshore(*words, "w").code == 0
        assert {f"http://127.0.0.1:{port}/maps" for port in ports} == {address}
        monkeypatch.setenv("ALL_PROXY", f"socks5://me:secret@{proxy}")  # which this proxy does not take
        said = farshore(*words, "other").err
    gc.collect()
    assert (f"the proxy socks5://{proxy}" in said, "secret" in said) == (True, False)


@pytest.mark.parametrize(
    "setting", ["socks4://me:secret@127.0.0.1:1", "http://127.0.0.1:secret", "socks5://", "127.0.0.1:99999"]
)
def test_a_proxy_setting_that_cannot_work_is_named_only_if_it_applies(farshore, monkeypatch, setting):
    monkeypatch.setenv("ALL_PROXY", setting)
    with serving(lambda *_: (200, map_tile())) as (address, _):
        words = "import", address, "--area", "1,1,1,1", "--no-bake", "-o"
        assert farshore(*words, "w").code == 0
        monkeypatch.delenv("NO_PROXY")
        said = farshore(*words, "other").err
    assert ("ALL_PROXY cannot be used" in said, "secret" in said) == (True, False)


def tiles(*cells):
    Path("maps").mkdir(exist_ok=True)
    for col, row in cells:
        Path(f"maps/map-1-{col}-{row}-objects.jpg").write_bytes(map_tile())
    return "maps"


@pytest.mark.parametrize("count", [1, 6])
def test_a_tile_alone_lies_flat_and_its_water_is_sea(farshore, count):
    farshore("import", tiles(*[(4, 4 + n) for n in range(count)]), "-o", "w")
    assert farshore("info", "w", "--json").json["impostors"]["tile"] >= count
    colours, distances = picture(farshore, (1152, 1152, 200), (0, -90), "--time", "07:30")
    land, its_sea, open_sea = (
        colours[60, 60],
        colours[130:160, 45:70].mean(axis=(0, 1)),
        colours[130:160, :22].mean(axis=(0, 1)),
    )
    assert land[0] > 2 * land[2]
    assert its_sea == pytest.approx(open_sea, abs=5)
    assert distances[60, 60] == pytest.approx(180 * np.hypot(1, 0.395 * 2**0.5), abs=0.3)


def test_a_tile_is_draped_on_heights_in_either_order(farshore):
    land = [write_r32("a.r32", np.full((2048, 256), 70)), "--samples", "256x2048", "--cell", "4,4"]
    for world, steps in (("w", [[tiles((4, 4), (5, 4))], land]), ("other", [land, ["maps"]])):
        assert [farshore("import", *words, "-o", world).code for words in steps] == [0, 0]
    assert contents("w/assets") == contents("other/assets")
    assert len(regions(farshore)) == 9
    near, far = picture(farshore, (1088, 1216, 90), (0, -90)), picture(farshore, (1088, 3216, 1070), (180, -26.57))
    for (colours, distances), away in ((near, 20), (far, 2236)):
        assert (colours[100, 100, 0] > 1.5 * colours[100, 100, 2], distances[100, 100]) == (
            True,
            pytest.approx(away, rel=0.02),
        )
    assert "unchanged" in farshore("import", "maps", "-o", "w").out
    Path("maps/map-1-4-4-objects.jpg").write_bytes(map_tile((1, 2, 3)))
    assert "--replace" in farshore("import", "maps", "-o", "w").err


@needs_samples
def test_real_tiles(farshore):
    assert "49 map tiles, 7 x 7 cells from 8998,8998" in farshore("import", SAMPLES / "maptiles", "-o", "w").out
