"""Finds out which revision a server speaks on one transport, or holds it to a forced one."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from typing import Any, Literal

from mcp_app_debug import limits
from mcp_app_debug.client.channel import CLIENT_CAPABILITIES, META_PREFIX, Channel
from mcp_app_debug.client.transport import DeniedError, Transport, UnavailableError, UnreachableError
from mcp_app_debug.errors import LimitError, ServerError, ServerTimeoutError
from mcp_app_debug.evidence.server import Negotiation, Reply
from mcp_app_debug.protocol import HANDSHAKE_REVISION, STATELESS_REVISION, JsonObject, dig
from mcp_app_debug.redaction import Redactor
from mcp_app_debug.target import Target
from mcp_app_debug.text import clip, compact_json

Outcome = Reply | ServerError


class RevisionError(ServerError):
    """The server speaks MCP, but not the revision that is wanted."""


class Negotiator:
    def __init__(
        self, channel: Channel, new_transport: Callable[[], Transport], target: Target, redactor: Redactor
    ) -> None:
        self._channel = channel
        self._new_transport = new_transport
        self._target = target
        self._redactor = redactor
        self._probed: Outcome | None = None
        self._started = self._opened = time.monotonic()

    @property
    def probe_met_outage(self) -> bool:
        return isinstance(self._probed, UnavailableError)

    async def negotiate(self) -> Negotiation:
        await self._reopen()
        self._opened = time.monotonic()
        if self._target.protocol == STATELESS_REVISION:
            return await self._force_stateless()
        if self._target.protocol == HANDSHAKE_REVISION:
            return await self._force_handshake()
        return await self._detect()

    async def _detect(self) -> Negotiation:
        # HTTP+SSE is older than the stateless revision.
        greeting = await (self._initialize() if self._channel.transport.kind == "sse" else self._probe())
        if greeting is None:
            return self._discovered()
        if _revision(greeting):
            return await self._finish_handshake(greeting)
        if isinstance(greeting, ServerTimeoutError) or self._is_broken(greeting):
            raise self._failure(greeting)
        if isinstance(self._probed, ServerTimeoutError):
            # It answers now, so it was only slow to start.
            self._probed = await self._ask("server/discover", timeout=limits.PROBE_SECONDS.value)
            if _is_discovery(self._probed):
                return self._discovered()
        if _result(listed := await self._ask("tools/list", timeout=limits.PROBE_SECONDS.value)) is not None:
            return self._half_migrated(listed)
        raise self._failure(greeting)

    async def _probe(self) -> Outcome | None:
        """None if `server/discover` settles the matter, else the outcome of `initialize`."""
        patience = limits.PROBE_SECONDS.value
        probe = asyncio.create_task(self._ask("server/discover"))
        try:
            await asyncio.wait([probe], timeout=patience)
            if not probe.done():
                return await self._outwait(probe)
        finally:
            probe.cancel()
            await asyncio.gather(probe, return_exceptions=True)
        self._probed = probe.result()
        if _is_discovery(self._probed):
            return None
        self._channel.note(f"server/discover {self._describe(self._probed)}; trying initialize.")
        if self._is_broken(self._probed):
            await self._reopen()
            return await self._initialize()
        greeting = await self._initialize()
        if self._is_broken(greeting):
            # Some servers refuse the probe and only then die of it.
            await self._reopen()
            return await self._initialize()
        return greeting

    async def _outwait(self, probe: asyncio.Task[Outcome]) -> Outcome | None:
        """A silent server ignores the probe, hangs on it, or is still starting. `initialize` tells which."""
        patience = limits.PROBE_SECONDS.value
        self._channel.note(f"server/discover got no answer within {patience} s; trying initialize.")
        self._probed = self._channel.timed_out("server/discover", patience)
        is_process = self._channel.transport.kind == "stdio"
        greeting = await self._initialize(max(2 * patience, self._target.wait) if is_process else None)
        if isinstance(greeting, Reply):
            await asyncio.wait([probe], timeout=patience / 10)
        if probe.done() and isinstance(probe.result(), Reply):
            self._probed = probe.result()
        if _is_discovery(self._probed):
            if _revision(greeting):
                await self._reopen()  # The handshake may have tied this connection to the older revision.
            return None
        if self._is_broken(greeting):
            await self._reopen()
            return await self._initialize()
        return greeting

    async def _force_stateless(self) -> Negotiation:
        self._probed = await self._ask("server/discover", timeout=self._first_answer_seconds())
        if _is_discovery(self._probed):
            return self._discovered()
        listed: Outcome | None = None
        if self._is_broken(self._probed):
            await self._reopen()
        else:
            listed = await self._ask("tools/list", timeout=limits.PROBE_SECONDS.value)
        # Older servers may list their tools without a handshake, but do not mark the result.
        if listed and dig(_result(listed), "resultType"):
            return self._half_migrated(listed)
        greeting = await self._initialize()
        if revision := _revision(greeting):
            raise self._not_offered([revision])
        if listed and _result(listed) is not None:
            return self._half_migrated(listed)
        raise self._failure(greeting)

    async def _force_handshake(self) -> Negotiation:
        greeting = await self._initialize(self._first_answer_seconds())
        if revision := _revision(greeting):
            if revision != HANDSHAKE_REVISION:
                raise self._not_offered([revision])
            return await self._finish_handshake(greeting)
        if not isinstance(greeting, ServerTimeoutError) and not self._is_broken(greeting):
            patience = limits.PROBE_SECONDS.value
            self._probed = await self._ask("server/discover", timeout=patience)
            if not _offered(self._probed) and _result(await self._ask("tools/list", timeout=patience)):
                raise self._not_offered([STATELESS_REVISION])
        raise self._failure(greeting)

    def _first_answer_seconds(self) -> float:
        return max(limits.REQUEST_SECONDS.value, self._target.wait)

    async def _reopen(self) -> None:
        await self._channel.open(self._new_transport())

    def _is_broken(self, outcome: Outcome) -> bool:
        """Whether the server's process is dead or stuck, so that only a new one can help."""
        return isinstance(outcome, ServerError) and self._channel.transport.kind == "stdio"

    async def _initialize(self, timeout: float | None = None) -> Outcome:
        params = {
            "protocolVersion": HANDSHAKE_REVISION,
            "capabilities": CLIENT_CAPABILITIES,
            "clientInfo": self._channel.client_info,
        }
        return await self._ask("initialize", params, timeout=timeout)

    async def _ask(
        self, method: str, params: JsonObject | None = None, *, timeout: float | None = None
    ) -> Outcome:
        """Raises only the failures that no other way of asking would avoid."""
        try:
            return await self._channel.request(
                method, params, stateless=method != "initialize", timeout=timeout
            )
        except (UnreachableError, DeniedError, LimitError):
            raise
        except ServerError as error:
            return error

    async def _finish_handshake(self, greeting: Outcome) -> Negotiation:
        revision = _revision(greeting) or HANDSHAKE_REVISION
        self._channel.handshake_headers = {"MCP-Protocol-Version": revision}
        await self._channel.send("notifications/initialized", {"method": "notifications/initialized"})
        return self._conclusion(revision, "initialize", _result(greeting) or {})

    def _discovered(self) -> Negotiation:
        return self._conclusion(STATELESS_REVISION, "discover", _result(self._probed) or {})

    def _half_migrated(self, listed: Outcome) -> Negotiation:
        return self._conclusion(
            STATELESS_REVISION, "stateless-request", {"_meta": dig(_result(listed), "_meta")}
        )

    def _conclusion(
        self, revision: str, via: Literal["discover", "initialize", "stateless-request"], result: JsonObject
    ) -> Negotiation:
        result = self._redactor.json(result)
        server_info = dig(result, "_meta", f"{META_PREFIX}serverInfo") or result.get("serverInfo")
        capabilities, instructions = result.get("capabilities"), result.get("instructions")
        return Negotiation(
            revision=revision,
            transport=self._channel.transport.kind,
            via=via,
            forced=self._target.protocol != "auto",
            server_info=server_info if isinstance(server_info, dict) else {},
            capabilities=capabilities if isinstance(capabilities, dict) else None,
            instructions=instructions if isinstance(instructions, str) else None,
            discover_result=result if via == "discover" else None,
            discover_problem=self._describe(self._probed) if self._probed and via != "discover" else None,
            connect_ms=(self._opened - self._started) * 1000,
            negotiate_ms=(time.monotonic() - self._opened) * 1000,
        )

    def _describe(self, outcome: Outcome) -> str:
        if isinstance(outcome, ServerTimeoutError):
            return "got no answer"
        if isinstance(outcome, ServerError):
            return f"failed ({self._redactor.text(outcome.cause).rstrip('.')})"
        if outcome.error is not None:
            said = f"returned {outcome.error.get('code')} {outcome.error.get('message')}"
        elif offered := _offered(outcome):
            said = f"offered only {', '.join(offered)}"
        else:
            said = f"returned a result that names no revision: {compact_json(outcome.result)}"
        return clip(self._redactor.text(said))

    def _failure(self, greeting: Outcome) -> ServerError:
        offered = _offered(self._probed) or _offered(greeting)
        wanted = {HANDSHAKE_REVISION, STATELESS_REVISION} if self._target.protocol == "auto" else set()
        if offered and not {self._target.protocol, *wanted}.intersection(offered):
            return self._not_offered(offered)
        if isinstance(greeting, ServerError):
            return greeting
        probed = f", and server/discover {self._describe(self._probed)}" if self._probed else ""
        return ServerError(
            f"The server agreed to no MCP revision: initialize {self._describe(greeting)}{probed}.",
            "Check that this is an MCP server, and look in its log for why it refused.",
            output=self._channel.transport.clues(),
        )

    def _not_offered(self, offered: list[str]) -> RevisionError:
        offers = clip(", ".join(offered))
        if self._target.protocol == "auto":
            return RevisionError(
                f"The server offers only MCP {offers}, not {STATELESS_REVISION} or {HANDSHAKE_REVISION}.",
                "Look for a newer mcp-app-debug, or have the server accept one of those.",
            )
        return RevisionError(
            f"The server does not support MCP {self._target.protocol}; it offers {offers}.",
            "Leave out --protocol to use what it offers.",
        )


def _result(outcome: Outcome | None) -> JsonObject | None:
    return outcome.result if isinstance(outcome, Reply) and isinstance(outcome.result, dict) else None


def _revision(greeting: Outcome) -> str | None:
    revision: Any = dig(_result(greeting), "protocolVersion")
    usable = isinstance(revision, str) and revision.isascii() and revision.isprintable()
    return revision.strip() if usable else None


def _offered(outcome: Outcome | None) -> list[str]:
    if not isinstance(outcome, Reply):
        return []
    versions = dig(outcome.result, "supportedVersions") or dig(outcome.error, "data", "supported")
    return [str(version) for version in versions] if isinstance(versions, list) else []


def _is_discovery(outcome: Outcome | None) -> bool:
    return _result(outcome) is not None and STATELESS_REVISION in _offered(outcome)
