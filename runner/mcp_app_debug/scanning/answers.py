"""Answers a view's requests to the server. Each goes live once, and all other mounts get the same answer."""

from __future__ import annotations

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from mcp_app_debug.cases import includes
from mcp_app_debug.client.connection import Connection
from mcp_app_debug.errors import ServerTimeoutError
from mcp_app_debug.evidence.observation import ViewCall
from mcp_app_debug.evidence.server import Reply
from mcp_app_debug.evidence.survey import Survey, text_of
from mcp_app_debug.protocol import INTERNAL_ERROR, JsonObject
from mcp_app_debug.redaction import Redactor
from mcp_app_debug.scanning.apps import App
from mcp_app_debug.scanning.safety import is_named, is_read_only, why_it_may_write
from mcp_app_debug.settings import Settings
from mcp_app_debug.shared_task import shared_task

_Key = tuple[str, str, int]


@dataclass(frozen=True)
class ToolCaller:
    """The run's one way to call a tool. A tool that timed out is not called again."""

    settings: Settings
    survey: Survey
    connection: Connection
    redactor: Redactor
    stand_in: Callable[[str, JsonObject | None], JsonObject | None] = lambda name, arguments: None
    """Gives the result that takes the place of a failure, if any."""
    timed_out: dict[str, ServerTimeoutError] = field(default_factory=dict)

    async def call(self, name: str, arguments: JsonObject | None, meta: JsonObject | None = None) -> Reply:
        if name in self.timed_out:
            raise self.timed_out[name]
        try:
            reply = await self.connection.call_tool(name, arguments, meta=meta)
        except ServerTimeoutError as error:
            self.timed_out[name] = error
            raise
        result = None if reply.succeeded else self.stand_in(name, self.redactor.json(arguments))
        return reply if result is None else Reply(id=reply.id, result=result, stands_in=True)


class RecordedAnswers:
    """What the server has answered to one app's views."""

    def __init__(self, app: App, caller: ToolCaller) -> None:
        self.app = app
        self.caller = caller
        self.by_hand = False
        """Once the checks are done and someone uses the view, every call is their own."""
        self._replies: dict[_Key, asyncio.Task[Reply]] = {}

    def once(self, key: _Key, ask: Callable[[], Coroutine[Any, Any, Reply]]) -> asyncio.Future[Reply]:
        if key not in self._replies or self.by_hand:
            self._replies[key] = shared_task(ask())
        return asyncio.shield(self._replies[key])

    def recorded(self, key: _Key, *, exactly: bool = False) -> asyncio.Future[Reply] | None:
        """The same call, else one with the same arguments, else any of that tool."""
        lengths = (3,) if exactly else (3, 2, 1)
        nearest = (known for length in lengths for known in self._replies if known[:length] == key[:length])
        found = next(nearest, None)
        return asyncio.shield(self._replies[found]) if found else None

    def close(self) -> None:
        for task in self._replies.values():
            task.cancel()


class MountServer:
    """The server as one mount reaches it."""

    def __init__(self, answers: RecordedAnswers, *, leads: bool, is_repeat: bool) -> None:
        """Each attempt at a mount needs one of its own, or its first call would count as a second."""
        self._answers, self._leads, self._is_repeat = answers, leads, is_repeat
        self.replays_writes = False
        self._times: Counter[tuple[str, str]] = Counter()

    async def request(self, method: str, params: JsonObject) -> JsonObject:
        asked = {key: value for key, value in params.items() if key != "_meta"}
        key = (f" {method}", json.dumps(asked, sort_keys=True), 0)
        try:
            return _envelope(
                await self._answers.once(key, lambda: self._answers.caller.connection.request(method, asked))
            )
        except ServerTimeoutError as error:
            return _ours(error.cause)

    async def call_without_writing(self, call: ViewCall, meta: JsonObject | None) -> JsonObject:
        answers, caller, name = self._answers, self._answers.caller, call.upstream
        if canned := self._canned(call):
            return canned
        writes = why_it_may_write(caller.survey, name, view_of=answers.app.name)
        key = (*_same(call, writes=bool(writes)), 1)
        if is_read_only(caller.survey, name):
            return await _awaited(
                call, answers.once(key, lambda: caller.call(name, call.arguments, _kept(meta)))
            )
        if reply := answers.recorded(key, exactly=call.visit is not None):
            return await _awaited(call, reply)
        call.outcome, call.detail = "held", "it is not marked read-only"
        return _ours(f'"{name}" was not called, because {call.detail}')

    def _canned(self, call: ViewCall) -> JsonObject | None:
        app, hide = self._answers.app, self._answers.caller.redactor.json
        results = [
            answer.result
            for answer in app.case.answers
            if answer.tool == call.upstream and includes(call.arguments or {}, hide(answer.arguments) or {})
        ]
        if call.upstream == app.name and app.case.result is not None:
            results.append(app.case.result)
        call.canned = bool(results)
        return _ended(call, Reply(result=hide(results[0]))) if results else None

    async def call_tool(self, call: ViewCall, meta: JsonObject | None, *, live: bool) -> JsonObject:
        answers, caller, name = self._answers, self._answers.caller, call.upstream
        if canned := self._canned(call):
            return canned
        writes = why_it_may_write(caller.survey, name, view_of=answers.app.name)
        if writes and not is_named(caller.settings, name, answers.app.case):
            call.outcome, call.detail = "withheld", writes
            return _ours(f'"{name}" was not called, because {writes}')
        same = _same(call, writes=bool(writes))
        if writes and self.replays_writes and (earlier := answers.recorded((*same, self._times[same]))):
            return await _awaited(call, earlier)
        self._times[same] += 1
        key = (*same, self._times[same])
        reads = is_read_only(caller.survey, name)
        # Only the first mount decides how often a write happens, and a retry adds no call that may be one.
        adds_a_write = self._times[same] > 1 and not self._leads if writes else self._is_repeat and not reads
        reply = answers.recorded(key) if adds_a_write or not live else None
        if reply is None and (live or reads):
            reply = answers.once(key, lambda: caller.call(name, call.arguments, _kept(meta)))
        if reply is None:
            call.outcome = "unrecorded"
            return _ours(f'there is no recorded answer of "{name}"')
        return await _awaited(call, reply)


def _same(call: ViewCall, *, writes: bool) -> tuple[str, str]:
    """A write may carry a fresh id or time under each profile, and must still happen only once."""
    return call.upstream, "" if writes else json.dumps(call.arguments or {}, sort_keys=True)


def _kept(meta: JsonObject | None) -> JsonObject:
    """Progress has no way back to the view, and two views may pick the same token."""
    return {field: value for field, value in (meta or {}).items() if field != "progressToken"}


async def _awaited(call: ViewCall, reply: Awaitable[Reply]) -> JsonObject:
    try:
        return _ended(call, await reply)
    except ServerTimeoutError as error:
        call.outcome, call.detail = "timeout", error.cause
        return _ours(error.cause)


def _ended(call: ViewCall, reply: Reply) -> JsonObject:
    if reply.needs_client:
        call.outcome, call.detail = "needs-client", reply.needs_client
    elif reply.error is not None:
        call.outcome, call.detail = "rpc-error", f"{reply.error.get('code')} {reply.error.get('message')}"
    elif reply.succeeded:
        call.outcome, call.result, call.stood_in = "ok", reply.result, reply.stands_in
    else:
        call.outcome, call.detail = "is-error", text_of(reply.result)
    return _envelope(reply)


def _envelope(reply: Reply) -> JsonObject:
    return {"result": reply.result} if reply.error is None else {"error": reply.error}


def _ours(reason: str) -> JsonObject:
    return {"error": {"code": INTERNAL_ERROR, "message": f"mcp-app-debug: {reason}"}}
