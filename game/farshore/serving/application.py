"""The server's answer to each request."""

from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound
from werkzeug.utils import send_file
from werkzeug.wrappers import Request, Response

from farshore.exporting.site.publishing import INDEX, LASTING_FOLDERS, SITE_FILE
from farshore.serving.edition import Edition
from farshore.serving.impostor_index import BadQueryError

INDEX_PROGRAM = "downloadimpostor.fcgi"  # It answers in any folder, since each grid keeps maptools in its own.

_METHODS = ["GET", "HEAD"]
_FOR_EVER = "public, max-age=31536000, immutable"
# A system's own table of types may be wrong, and a browser runs no script of a wrong type.
_TYPES = {
    ".css": "text/css",
    ".glb": "model/gltf-binary",
    ".html": "text/html",
    ".jpg": "image/jpeg",
    ".js": "text/javascript",
    ".json": "application/json",
    ".png": "image/png",
}


class Application:
    """A WSGI application that gives out whichever edition is current."""

    def __init__(self, current: Callable[[], Edition]) -> None:
        self._current = current

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        request = Request(environ)
        try:
            response: Any = self._respond(request)
        except HTTPException as refusal:
            response = refusal.get_response(environ)
        response.headers["X-Content-Type-Options"] = "nosniff"
        body: Iterable[bytes] = response(environ, start_response)
        return body

    def _respond(self, request: Request) -> Response:
        if request.method not in _METHODS:
            raise MethodNotAllowed(_METHODS)
        edition = self._current()
        name = request.path.removeprefix("/") or INDEX
        if name.rpartition("/")[2] != INDEX_PROGRAM:
            return _file_of(edition, name, request)
        try:
            return Response(edition.impostor_index.answer(request.args), mimetype="application/json")
        except BadQueryError as error:
            return Response(str(error), status=500, mimetype="text/plain")  # as maptools answers


def _file_of(edition: Edition, name: str, request: Request) -> Response:
    """Return a file of the site. Its name must have one of the site's forms, none of which can lead out of it."""
    kind = _TYPES.get(PurePosixPath(name).suffix)
    if not (kind and SITE_FILE.fullmatch(name)):
        raise NotFound
    try:
        response = send_file(edition.folder / name, request.environ, mimetype=kind)
    except FileNotFoundError:
        raise NotFound from None
    response.headers["Cache-Control"] = _FOR_EVER if name.startswith(LASTING_FOLDERS) else "no-cache"
    return response
