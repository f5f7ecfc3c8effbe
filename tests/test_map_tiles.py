"""Map tiles from a folder, and from a server on this computer that the tests start."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from game.formats import map_server
from tests.files import SAMPLES, contents, map_tile, needs_samples, picture, regions, write_r32

PLAIN_WATER = map_tile((29, 72, 96), (29, 72, 96))


@pytest.fixture(autouse=True)
def _quick_and_direct(monkeypatch):
    monkeypatch.setattr(map_server, "PAUSES", (0.01, 0.02))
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
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/maps", asked
        server.shutdown()


def test_a_server_gives_its_regions_over_few_connections(farshore):
    answers = {5: (200, map_tile()), 6: (403, b"denied"), 7: (200, PLAIN_WATER)}
    with serving(lambda col, row: answers[col]) as (address, asked):
        outcome = farshore("import", address.replace("//", "//me:secret@"), "--area", "7,19,5,10", "-o", "w")
    assert sorted(regions(farshore).values()) == [(5, row) for row in range(10, 20)]
    assert ("no region in 10 cells" in outcome.out, "10 tiles of plain water" in outcome.out) == (True, True)
    assert (len(asked), len({client for _, client in asked}) <= 4) == (30, True)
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
