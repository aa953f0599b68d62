"""Serves the host page and the sandbox origins on loopback, and accepts each host page's socket."""

from __future__ import annotations

import asyncio
import functools
import itertools
import logging
import re
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from http import HTTPStatus
from pathlib import Path
from weakref import WeakSet

from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

_WEB = Path(__file__).parents[1] / "web"
_HOST_FILES = ("host.css", "host.js", "frame.js", "panel.js", "webm.js")
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "txt": "text/plain"}
_POLICY = "Content-Security-Policy"
_SANDBOX_PATH = "/sandbox"
_SANDBOX_URL = re.compile(rf"http://m\d+\.\w+\.localhost:\d+{_SANDBOX_PATH}")


def is_a_sandbox(url: str) -> bool:
    return _SANDBOX_URL.fullmatch(url) is not None


@functools.cache
def _asset(name: str) -> str:
    return (_WEB / name).read_text(encoding="utf-8")


@functools.cache
def _closure(folder: str) -> str:
    parts = sorted(path.name for path in (_WEB / folder).glob("*.js"))
    return "(()=>{" + "\n".join(_asset(f"{folder}/{name}") for name in parts) + "})()"


def observer_source() -> str:
    """Its name keeps its frames out of the stacks that we show."""
    return _closure("view") + "\n//# sourceURL=mcp-app-debug:observer"


def socket_guard_source(binding: str) -> str:
    call = f'guardFrame("{binding}")'
    return "(()=>{" + _asset("sockets.js") + call + "})()\n//# sourceURL=mcp-app-debug:observer"


class Origins:
    """The host page is on 127.0.0.1. Each mount gets an origin of its own under `localhost`."""

    def __init__(self) -> None:
        self.port = 0
        self.nonce = secrets.token_hex(12)
        self._sockets: dict[str, asyncio.Future[ServerConnection]] = {}
        self._policies: dict[str, dict[str, str]] = {}
        self._parcels: list[tuple[str, str]] = []
        self._connections: WeakSet[ServerConnection] = WeakSet()
        self._mounts = 0
        self._sites = itertools.count(1)

    @property
    def host_origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def new_host_page(self) -> tuple[str, asyncio.Future[ServerConnection]]:
        """An address that no view or other program can guess, and the socket that its page will open."""
        token = secrets.token_urlsafe(16)
        self._sockets[token] = asyncio.get_running_loop().create_future()
        return f"{self.host_origin}/{token}/", self._sockets[token]

    def new_site(self) -> str:
        """Chromium gives each site a renderer of its own."""
        return f"s{next(self._sites)}"

    def new_sandbox(self, site: str, policy: str, report_only: str = "") -> str:
        """A new origin has empty storage. Mounts on one site can reuse a renderer process."""
        self._mounts += 1
        host = f"m{self._mounts}.{site}.localhost:{self.port}"
        headers = {_POLICY: policy, f"{_POLICY}-Report-Only": report_only}
        self._policies[host] = {name: value for name, value in headers.items() if value}
        return f"http://{host}{_SANDBOX_PATH}"

    @contextmanager
    def parcel(self, text: str) -> Iterator[str]:
        """A name under which a host page can fetch `text`.

        Playwright copies all that crosses a page's socket to its driver and on to Python, which is slow.
        """
        name = f"parcel-{hash(text)}"
        self._parcels.append((name, text))
        try:
            yield name
        finally:
            self._parcels.remove((name, text))

    def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        self._connections.add(connection)
        host = next(iter(request.headers.get_all("Host")), "")
        if host in self._policies and request.path == _SANDBOX_PATH:
            script = f'<script nonce="{self.nonce}">{_closure("proxy")}</script>'
            page = _response("html", f"<!doctype html><body>{script}")
            page.headers.update(self._policies[host])
            return page
        token, _, name = request.path[1:].partition("/")
        if f"http://{host}" == self.host_origin and token in self._sockets:
            if name == "socket" and not self._sockets[token].done():
                return None
            if name == "":
                return _response("html", _asset("host.html"))
            if name in (parcels := dict(self._parcels)):
                return _response("txt", parcels[name])
            if name in _HOST_FILES:
                return _response(name.rpartition(".")[2], _asset(name))
        return _response("html", "", status=HTTPStatus.NOT_FOUND)

    async def _accept(self, connection: ServerConnection) -> None:
        assert connection.request is not None
        waiting = self._sockets[connection.request.path.split("/")[1]]
        if not waiting.done():
            waiting.set_result(connection)
            await connection.wait_closed()


def _response(kind: str, text: str, *, status: HTTPStatus = HTTPStatus.OK) -> Response:
    body = text.encode(errors="replace")
    headers = Headers(Connection="close")
    headers["Content-Type"] = f"{_TYPES[kind]}; charset=utf-8"
    headers["Content-Length"] = str(len(body))
    headers["Cache-Control"] = "no-store"
    return Response(status, status.phrase, headers, body)


@asynccontextmanager
async def serving_origins() -> AsyncIterator[Origins]:
    origins = Origins()
    # A view's stray request to its own origin is a finding, not something for our stderr.
    silent = logging.Logger("origins", level=logging.CRITICAL + 1)
    server = await serve(
        origins._accept,
        "127.0.0.1",
        0,
        process_request=origins._answer,
        compression=None,
        max_size=None,
        ping_interval=None,
        open_timeout=None,
        # A plain response is a refused handshake to websockets, which drops its unsent end after this long.
        close_timeout=None,
        logger=silent,
    )
    origins.port = next(iter(server.sockets)).getsockname()[1]
    try:
        yield origins
    finally:
        server.close(close_connections=False)
        for connection in origins._connections:
            connection.transport.abort()
