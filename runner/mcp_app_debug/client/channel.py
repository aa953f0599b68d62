"""JSON-RPC over one transport at a time: ids, deadlines, each revision's envelope, and the trace."""

from __future__ import annotations

import asyncio
import itertools
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

from mcp_app_debug import limits
from mcp_app_debug.client.mirrored_headers import mirrored_headers
from mcp_app_debug.client.transport import Transport
from mcp_app_debug.errors import GateError, ServerTimeoutError
from mcp_app_debug.evidence.server import Reply, WireMessage
from mcp_app_debug.protocol import (
    APPS_EXTENSION,
    APPS_MIME_TYPE,
    INTERNAL_ERROR,
    META_PREFIX,
    METHOD_NOT_FOUND,
    STATELESS_REVISION,
    JsonObject,
)
from mcp_app_debug.redaction import Redactor
from mcp_app_debug.text import clip

CLIENT_CAPABILITIES: JsonObject = {"extensions": {APPS_EXTENSION: {"mimeTypes": [APPS_MIME_TYPE]}}}
ANSWERS: dict[str, JsonObject] = {
    "ping": {},
    "roots/list": {"roots": []},
    "elicitation/create": {"action": "decline"},
}
"""What we tell a server that asks: there is no user here, and no model."""

_LACKED_ABILITIES = ("elicitation", "sampling")
_MOST_UNSENT = 100


class Channel:
    transport: Transport

    def __init__(
        self, client_info: JsonObject, redactor: Redactor, on_message: Callable[[WireMessage], None] | None
    ) -> None:
        self.client_info = client_info
        self.handshake_headers: dict[str, str] = {}
        self._redactor = redactor
        self._on_message = on_message
        self._ids = itertools.count(1)
        self._started = time.monotonic()
        self._unasked_left = limits.LOG_ENTRIES.value
        self._sending: set[asyncio.Task[None]] = set()
        self._open = False
        self.last_declined: tuple[float, str] | None = None
        """When the server last asked for what only a user or a model can give, and what that was."""

    async def open(self, transport: Transport) -> None:
        """Replaces the transport in use, if there is one."""
        await self.close()
        self.transport, self._open, self.handshake_headers = transport, True, {}
        await transport.open()

    async def close(self) -> None:
        if not self._open:
            return
        self._open = False
        try:
            if self._sending:
                await asyncio.wait(self._sending, timeout=0.5)
        finally:
            for task in self._sending:
                task.cancel()
            await self.transport.close()

    async def request(
        self,
        method: str,
        params: JsonObject | None = None,
        *,
        stateless: bool,
        timeout: float | None = None,
        tool: JsonObject | None = None,
    ) -> Reply:
        """The reply as it came, not yet redacted."""
        headers = self.handshake_headers
        if stateless:
            params = self._enveloped(params or {})
            headers = mirrored_headers(method, params, tool)
        request_id = next(self._ids)
        request = {"jsonrpc": "2.0", "id": request_id, "method": method}
        if params is not None:
            request["params"] = params
        seconds = limits.REQUEST_SECONDS.value if timeout is None else timeout
        self._trace("sent", method, request)
        started = time.monotonic()
        try:
            async with asyncio.timeout(seconds):
                response = await self.transport.exchange(request, headers)
        except TimeoutError:
            self._cancel(request, stateless)
            raise self.timed_out(method, seconds) from None
        except asyncio.CancelledError:
            self._cancel(request, stateless)
            raise
        ms = (time.monotonic() - started) * 1000
        self._trace("received", method, response)
        if (error := response.get("error")) is None:
            return Reply(id=request_id, result=response["result"], ms=ms)
        if not isinstance(error, dict):
            error = {"code": INTERNAL_ERROR, "message": str(error)}
        return Reply(id=request_id, error=error, ms=ms)

    def timed_out(self, method: str, seconds: float) -> ServerTimeoutError:
        return ServerTimeoutError(
            f"The server did not answer {method} within {seconds:g} s.",
            f"Look for a handler that hangs. If it is only slow, raise {limits.REQUEST_SECONDS.setting}.",
            output=self.transport.clues(),
        )

    async def send(self, label: str, message: JsonObject) -> None:
        """Sends a notification or a response. A failure is only noted: the next request will meet it."""
        message = {"jsonrpc": "2.0", **message}
        self._trace("sent", label, message)
        with suppress(TimeoutError):
            async with asyncio.timeout(limits.PROBE_SECONDS.value):
                try:
                    await self.transport.send(message, self.handshake_headers)
                except GateError as error:
                    self.note(f"{label} was not delivered: {error.cause}")

    def heard(self, message: JsonObject) -> None:
        method = message.get("method")
        label = method if isinstance(method, str) else "(a response to no open request)"
        if self._may_trace_unasked():
            self._trace("received", label, message)
        if isinstance(method, str) and message.get("id") is not None:
            self.note_question(method)
            refusal = {"code": METHOD_NOT_FOUND, "message": f"mcp-app-debug does not offer {clip(method)}"}
            answer = {"result": ANSWERS[method]} if method in ANSWERS else {"error": refusal}
            self._send_later(method, {"id": message["id"], **answer})

    def note_question(self, method: str) -> None:
        if (ability := method.partition("/")[0]) in _LACKED_ABILITIES:
            self.last_declined = (time.monotonic(), ability)

    def note(self, text: str) -> None:
        if self._may_trace_unasked():
            self._trace("note", text)

    def _enveloped(self, params: JsonObject) -> JsonObject:
        given = params.get("_meta")
        meta = {
            **(given if isinstance(given, dict) else {}),
            f"{META_PREFIX}protocolVersion": STATELESS_REVISION,
            f"{META_PREFIX}clientCapabilities": CLIENT_CAPABILITIES,
            f"{META_PREFIX}clientInfo": self.client_info,
        }
        return {**params, "_meta": meta}

    def _cancel(self, request: JsonObject, stateless: bool) -> None:
        closing_cancels = stateless and self.transport.kind == "http"
        if not closing_cancels and request["method"] not in ("initialize", "server/discover"):
            method = "notifications/cancelled"
            self._send_later(method, {"method": method, "params": {"requestId": request["id"]}})

    def _send_later(self, label: str, message: JsonObject) -> None:
        if self._open and len(self._sending) < _MOST_UNSENT:
            task = asyncio.create_task(self.send(label, message))
            self._sending.add(task)
            task.add_done_callback(self._sending.discard)

    def _may_trace_unasked(self) -> bool:
        self._unasked_left -= 1
        if self._unasked_left == -1:
            self._trace("note", f"Further unasked messages are not shown ({limits.LOG_ENTRIES.setting}).")
        return self._unasked_left >= 0

    def _trace(self, direction: Literal["sent", "received", "note"], label: str, message: Any = None) -> None:
        if self._on_message:
            self._on_message(
                WireMessage(
                    at_ms=(time.monotonic() - self._started) * 1000,
                    direction=direction,
                    label=self._redactor.text(label),
                    message=self._redactor.json(message),
                )
            )
