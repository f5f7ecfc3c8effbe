"""Headless Chromium, which reaches only loopback, and is given the page's libraries from npm's packages."""

import io
import shutil
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from tests.support.web_servers import web_server

PACKAGES = Path(sys.prefix, "npm")  # scripts/test unpacks them here.
CHROMIUM = shutil.which("chromium")
IS_AT_HAND = bool(CHROMIUM) and PACKAGES.is_dir()

_PUBLIC_LIBRARY = "https://cdn.jsdelivr.net/npm/"
_ARGUMENTS = [
    "--enable-unsafe-swiftshader",
    "--use-angle=swiftshader",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_WAITING_MILLISECONDS = 120_000
_WITHOUT_CONTROLS = "header, nav, footer { visibility: hidden }"


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def hosting(folder):
    """Serve a folder as any web host would, and give its address."""
    with web_server(partial(_QuietHandler, directory=folder)) as address:
        yield f"{address}/"


@contextmanager
def running_chromium():
    """Give Playwright's handle on the browser."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_ARGUMENTS)


class Visit:
    """One tab. `errors` collects what its console shows, and `sizes` the bytes of each file that it has been sent."""

    def __init__(self, browser, size=(640, 360), **device):
        width, height = size
        self.context = browser.new_context(viewport={"width": width, "height": height}, **device)
        self.context.set_default_timeout(_WAITING_MILLISECONDS)
        self.context.route(f"{_PUBLIC_LIBRARY}**", _from_packages)
        self.errors = []
        self.sizes = {}
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("response", self._note_size)

    def open(self, address):
        """Go to an address, and wait until the page has all that it needs."""
        self.page.goto(address)
        return self.settle()

    def settle(self):
        """Wait until the page has acted on what was just done, and has loaded all that it needs or has failed."""
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.page.wait_for_function("['settled', 'failed'].includes(document.body.dataset.state)", polling=50)
        return self

    def picture(self, with_controls=False):
        """Return the window as (height, width, 3) RGB."""
        content = self.page.screenshot(style=None if with_controls else _WITHOUT_CONTROLS)
        return np.asarray(Image.open(io.BytesIO(content)).convert("RGB"))

    def tile_bytes(self):
        """Return the size of all the tiles and tilesets that it has been sent."""
        return sum(size for address, size in self.sizes.items() if "/tiles/" in address)

    def _note_size(self, response):
        self.sizes[response.url] = int(response.headers.get("content-length", 0))


def _from_packages(route):
    path = PACKAGES / route.request.url.removeprefix(_PUBLIC_LIBRARY).partition("?")[0]
    route.fulfill(path=path, headers={"Access-Control-Allow-Origin": "*"})
