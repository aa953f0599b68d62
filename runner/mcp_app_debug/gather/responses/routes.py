"""Answers a view's requests for what is not published yet, and our own probes."""

from __future__ import annotations

import asyncio
import base64
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, quote, unquote, urlsplit

import httpx2
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Route

from mcp_app_debug.config.settings import Settings
from mcp_app_debug.errors import GateError
from mcp_app_debug.evidence.privacy import origin_of
from mcp_app_debug.evidence.release import Shelf
from mcp_app_debug.gather.client.http_problems import is_loopback
from mcp_app_debug.gather.client.http_session import make_client
from mcp_app_debug.gather.responses.replay import headers_of
from mcp_app_debug.gather.responses.route_folder import find_file
from mcp_app_debug.secrets.redaction import describe_url

ROUTE_MISS_HEADER = "x-mcp-app-debug-route-miss"
"""Marks a failure that is the run's and not the app's. Holds the folder or URL, percent-encoded."""

_ANY_ORIGIN = {"Access-Control-Allow-Origin": "*"}
_FORWARD_SECONDS = 30
_NOT_PASSED_ON = ("content-encoding", "content-length", "transfer-encoding", "connection", ROUTE_MISS_HEADER)
_DATA_REQUESTS = ("XHR", "Fetch", "EventSource", "Ping")


def routes_of(settings: Settings) -> list[tuple[str, str]]:
    """Longest prefix first. The public origin and that of --host-header lead to the server under test."""
    routes = list(settings.routes)
    target = settings.target
    own = origin_of(target.url or "")
    # A server that is told another Host builds its links from that.
    as_told = target.host_header and f"{own.partition(':')[0]}://{target.host_header}"
    for other in filter(None, (target.public_url, as_told)):
        if own and origin_of(other) != own:
            routes.append((f"{origin_of(other)}/", f"{own}/"))
    return sorted(routes, key=lambda route: -len(route[0]))


def is_routed(settings: Settings, url: str) -> bool:
    return any(url.startswith(prefix) for prefix, _ in routes_of(settings))


async def answer_probe(route: Route) -> None:
    with suppress(PlaywrightError):
        await route.fulfill(status=204, headers=_ANY_ORIGIN)


class RouteReply(NamedTuple):
    status: int
    headers: Sequence[tuple[str, str]]
    body: bytes = b""


class Router:
    """It is given requests by DevTools, since Playwright's routes let the one after a redirect go by."""

    _settings: Settings
    _recorded: Shelf

    def __init__(self) -> None:
        self._prefixes: tuple[str, ...] = ()
        self._clients: dict[str, httpx2.AsyncClient] = {}

    def follow(self, settings: Settings, recorded: Shelf | None) -> None:
        self._settings, self._recorded = settings, recorded or Shelf((), {})
        routed = (prefix for prefix, _ in routes_of(settings))
        self._prefixes = (*routed, *(f"{origin}/" for origin in self._recorded.origins))

    @property
    def patterns(self) -> set[str]:
        return {re.sub(r"[*?\\]", r"\\\g<0>", prefix) + "*" for prefix in self._prefixes}

    def takes(self, url: str) -> bool:
        return url.startswith(self._prefixes)

    def failure_of(self, url: str) -> str:
        """DevTools' name for why there is no reply."""
        return "ConnectionRefused" if is_routed(self._settings, url) else "NameNotResolved"

    async def reply(self, request: dict[str, Any], kind: str) -> RouteReply | None:
        """None if the server under test cannot be reached, or the recording lacks it."""
        url, headers = request["url"], {name.lower(): value for name, value in request["headers"].items()}
        if request["method"] == "OPTIONS" and "access-control-request-method" in headers:
            return RouteReply(204, _allowing(headers))
        if not is_routed(self._settings, url):
            found = self._recorded.find(request["method"], url, request.get("postData", ""))
            sent = [*headers_of(found).items(), *_allowing(headers)] if found else []
            return RouteReply(found.status, sent, self._recorded.bodies[found.file]) if found else None
        prefix, target = next(pair for pair in routes_of(self._settings) if url.startswith(pair[0]))
        rest = url.removeprefix(prefix)
        if not target.startswith(("http://", "https://")):
            return _from_folder(Path(target), url, rest, headers.get("accept", "")) or _miss(
                404, target, headers
            )
        destination = f"{target.rstrip('/')}/{rest.lstrip('/')}" if rest else target
        server = self._settings.target
        if origin_of(destination) == origin_of(server.url or ""):
            asked = urlsplit(url)
            headers |= {"x-forwarded-host": asked.netloc, "x-forwarded-proto": asked.scheme}
            headers |= {"host": server.host_header} if server.host_header else {}
            return await self._forward(request, destination, headers, may_leave=True)
        reply = await self._forward(request, destination, headers, may_leave=not self._settings.offline)
        if reply is None or (reply.status == 404 and kind not in _DATA_REQUESTS):  # An API may answer 404.
            return _miss(404 if reply else 502, describe_url(target), headers)
        return reply

    async def _forward(
        self, request: dict[str, Any], destination: str, headers: dict[str, str], *, may_leave: bool
    ) -> RouteReply | None:
        """Goes the way that the client does: through its proxy, trusting its authorities."""
        body = b"".join(
            base64.b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ())
        )
        # With no connection kept, the clients need no closing.
        sent = {name.encode(): value.encode() for name, value in {**headers, "connection": "close"}.items()}
        try:
            url, origin = httpx2.URL(destination), origin_of(destination)
            if not (may_leave or is_loopback(url.host)):
                return None
            if origin not in self._clients:
                self._clients[origin] = make_client(url)
            async with asyncio.timeout(_FORWARD_SECONDS):
                response = await self._clients[origin].send(
                    httpx2.Request(request["method"], url, headers=sent, content=body)
                )
        except (httpx2.HTTPError, httpx2.InvalidURL, GateError, OSError, ValueError):
            return None
        kept = [pair for pair in response.headers.multi_items() if pair[0] not in _NOT_PASSED_ON]
        return RouteReply(response.status_code, kept, response.content)


def _from_folder(folder: Path, url: str, rest: str, accept: str) -> RouteReply | None:
    address, mark, query = url.partition("?")
    wants_module = "module" in parse_qs(query, keep_blank_values=True)
    found = find_file(folder, unquote(rest.partition("?")[0]), wants_module=wants_module)
    if found and found.entry:  # Its relative imports count from its own address.
        location = f"{address.removesuffix('/')}/{quote(found.entry)}{mark}{query}"
        return RouteReply(302, [("Location", location), *_ANY_ORIGIN.items()])
    with suppress(OSError):
        if found:
            kind = ("Content-Type", found.content_type(accept))
            return RouteReply(200, [kind, *_ANY_ORIGIN.items()], found.path.read_bytes())
    return None


def _miss(status: int, lacking: str, asked: dict[str, str]) -> RouteReply:
    """It passes CORS, or the browser would hide the header from us too."""
    return RouteReply(status, [(ROUTE_MISS_HEADER, quote(lacking, errors="replace")), *_allowing(asked)])


def _allowing(asked: dict[str, str]) -> list[tuple[str, str]]:
    return [
        ("Access-Control-Allow-Origin", asked.get("origin", "*")),
        ("Access-Control-Allow-Credentials", "true"),
        ("Access-Control-Allow-Methods", asked.get("access-control-request-method", "*")),
        ("Access-Control-Allow-Headers", asked.get("access-control-request-headers", "*")),
    ]
