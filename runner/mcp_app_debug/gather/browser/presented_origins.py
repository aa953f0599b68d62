"""Shows an app's servers the Origin that a real host's sandbox has, and reads their CORS headers for it.

The view stays under `localhost`. Each request leaves with the real origin in place of that one, and where
the answer allows the real one, the browser is told that it allows ours.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

import httpx2

from mcp_app_debug.config.settings import Settings
from mcp_app_debug.errors import GateError
from mcp_app_debug.evidence.privacy import origin_of
from mcp_app_debug.gather.browser.intercepted import Handling, header_entries, response_head
from mcp_app_debug.gather.client.http_problems import is_loopback
from mcp_app_debug.gather.client.http_session import make_client
from mcp_app_debug.gather.plan import MountPlan
from mcp_app_debug.gather.responses.routes import RouteReply, is_routed, routes_of
from mcp_app_debug.hosts.policy import directives
from mcp_app_debug.hosts.sandbox_origins import LOCAL, sandbox_origins
from mcp_app_debug.hosts.sources import parse_source
from mcp_app_debug.secrets.redaction import Redactor

_ALLOW = "access-control-allow-origin"
_READS = ("GET", "HEAD")
_ASKING_SECONDS = 5
_MOST_ASKED = 50
_MOST_KEPT = 1000

_Headers = dict[str, str]
_Request = dict[str, Any]
_Sender = Callable[[_Request], Awaitable[RouteReply | None]]


def _patterns(plan: MountPlan) -> set[str]:
    """The policy lets no other request leave, so most views need no interception at all."""
    listed = (text for sources in directives(plan.profile, plan.resource.csp).values() for text in sources)
    sources = [parse_source(text) for text in listed]
    anywhere = any(it.kind == "star" or (it.kind == "scheme-only" and "http" in it.scheme) for it in sources)
    return {"http*"} if anywhere else {f"http*://{it.host}{_port(it.port)}*" for it in sources if it.host}


def _port(port: str) -> str:
    """The host page shares its address with a local API, and its requests need not wait for us."""
    return f":{port}/" if port not in ("", "80", "443") else ""


@dataclass(frozen=True)
class _Sandbox:
    own_origin: str
    origins: tuple[str, ...]
    settings: Settings
    redactor: Redactor
    refused: list[str]


class Presenter:
    def __init__(self) -> None:
        self.patterns: set[str] = set()
        self._sandboxes: dict[str, _Sandbox] = {}
        self._open: dict[str, _Sandbox] = {}
        self._allowed: dict[tuple[object, ...], str] = {}
        """The origin that each server has been found to allow, of a list of them."""
        self._asked: dict[tuple[str, ...], asyncio.Task[_Headers | None]] = {}

    def add(self, sandbox_url: str, plan: MountPlan, refused: list[str]) -> None:
        origins = sandbox_origins(plan.profile, plan.settings.target, plan.resource.ui)
        if origins != (LOCAL,) and (patterns := _patterns(plan)):
            own = origin_of(sandbox_url)
            self._sandboxes[own] = _Sandbox(own, origins, plan.settings, plan.redactor, refused)
            self.patterns |= patterns

    async def forward(self, request: _Request, send: _Sender) -> RouteReply | None:
        """For a request that a route answers."""
        if not (sandbox := self._sandbox_of(request)):
            return await send(request)
        is_open_question = (
            len(sandbox.origins) > 1 and (origin_of(request["url"]), sandbox.origins) not in self._allowed
        )
        writes = request["method"] not in (*_READS, "OPTIONS")
        if is_open_question and writes and is_routed(sandbox.settings, request["url"]):
            # A route answers the preflight itself, and a write can be sent only once.
            await self._find_allowed(request, sandbox, sandbox.origins)
        request = self._presented(request, sandbox)
        reply = await send(request)
        return reply and await self._as_ours(request, sandbox, reply)

    def on_request(self, paused: dict[str, Any]) -> Handling:
        """For one that goes to the network."""
        request = paused["request"]
        sandbox = self._sandbox_of(request)
        if not sandbox or origin_of(request["url"]) == sandbox.own_origin:
            return Handling()
        self._open[paused["requestId"]] = sandbox
        changes: dict[str, Any] = {"interceptResponse": True}
        if (presented := self._presented(request, sandbox)) is not request:
            changes["headers"] = header_entries(presented["headers"].items())
        return Handling(params=changes)

    async def on_response(self, paused: dict[str, Any]) -> Handling:
        sandbox = self._open.pop(paused["requestId"], None)
        if not sandbox or "responseStatusCode" not in paused:
            return Handling()
        headers = [(it["name"], it["value"]) for it in paused.get("responseHeaders", ())]
        given = RouteReply(paused["responseStatusCode"], headers)
        reply = await self._as_ours(paused["request"], sandbox, given)
        if reply is given:
            return Handling()
        command = "Fetch.continueResponse" if reply.status == given.status else "Fetch.fulfillRequest"
        return Handling(command, response_head(reply.status, reply.headers))

    def _sandbox_of(self, request: _Request) -> _Sandbox | None:
        return self._sandboxes.get(_headers_of(request).get("origin", ""))

    def _presented(self, request: _Request, sandbox: _Sandbox) -> _Request:
        origin = self._allowed.get((origin_of(request["url"]), sandbox.origins), sandbox.origins[0])
        return (
            request if origin == LOCAL else request | {"headers": _headers_of(request) | {"origin": origin}}
        )

    async def _as_ours(self, request: _Request, sandbox: _Sandbox, reply: RouteReply) -> RouteReply:
        """The reply as the browser must see it, to allow our origin just where a real one is allowed."""
        sent, cors = _headers_of(request)["origin"], {_ALLOW: sandbox.own_origin}
        allows = [value for name, value in reply.headers if name.lower() == _ALLOW]
        if allows in (["*"], [sandbox.own_origin]):
            return reply
        if allows != [sent]:
            untried = sandbox.origins[sandbox.origins.index(sent) + 1 if sent in sandbox.origins else 1 :]
            if not (allowing := await self._find_allowed(request, sandbox, untried)):
                if len(sandbox.refused) < _MOST_KEPT:
                    sandbox.refused.append(sandbox.redactor.text(request["url"]).partition("?")[0])
                return reply
            cors = {
                name: value for name, value in allowing.items() if name.startswith("access-control-")
            } | cors
            if "access-control-request-method" in _headers_of(request):
                return RouteReply(204, [*cors.items()])
            if request["method"] in _READS and reply.status >= 400:  # It may have answered a stranger so.
                return RouteReply(307, [*cors.items(), ("location", request["url"])])
        kept = (pair for pair in reply.headers if pair[0].lower() not in cors)
        return reply._replace(headers=[*kept, *cors.items()])

    async def _find_allowed(
        self, request: _Request, sandbox: _Sandbox, origins: Sequence[str]
    ) -> _Headers | None:
        """Asks the server about each origin, and gives its answer for the first that it allows."""
        for origin in origins:
            asked = sandbox.own_origin if origin == LOCAL else origin
            key = (request["method"], request["url"].partition("?")[0], origin)
            if key not in self._asked and len(self._asked) < _MOST_ASKED:
                self._asked[key] = asyncio.create_task(_ask(request, asked, sandbox.settings))
            if key in self._asked and (answer := await self._asked[key]):
                self._allowed[origin_of(request["url"]), sandbox.origins] = origin
                return answer
        return None


async def _ask(request: _Request, origin: str, settings: Settings) -> _Headers | None:
    """The headers of the server's answer, if it allows that origin. Of a write, only a preflight is sent."""
    url, method, headers = request["url"], request["method"], _headers_of(request) | {"origin": origin}
    if method not in (*_READS, "OPTIONS"):
        method, headers = "OPTIONS", {"origin": origin, "access-control-request-method": method}
    if route := next((it for it in routes_of(settings) if url.startswith(it[0])), None):
        url = f"{route[1].rstrip('/')}/{url.removeprefix(route[0]).lstrip('/')}"
    try:
        address = httpx2.URL(url)
        if not address.host or (settings.offline and not is_loopback(address.host)):
            return None
        async with (
            asyncio.timeout(_ASKING_SECONDS),
            make_client(address) as client,
            client.stream(method, address, headers=headers) as response,
        ):
            return dict(response.headers) if response.headers.get(_ALLOW) == origin else None
    except (httpx2.HTTPError, httpx2.InvalidURL, GateError, OSError, ValueError):
        return None


def _headers_of(request: _Request) -> _Headers:
    return {name.lower(): value for name, value in request["headers"].items()}
