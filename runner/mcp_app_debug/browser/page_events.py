"""Records what Playwright sees of a mount: exceptions, console lines, requests and popups."""

from __future__ import annotations

import asyncio
import re
import secrets
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright import async_api as playwright

from mcp_app_debug.browser.log import Log
from mcp_app_debug.browser.plan import MountPlan
from mcp_app_debug.evidence.observation import ConsoleMessage, Observation, PageError, Phase, Request

_MOST_KEPT = 1000
_MOST_EXPLAINED = 5
_STREAM_KINDS = ("eventsource", "media", "websocket", "ping", "manifest")
# A body that still arrives after this long is a stream.
_BODY_SECONDS = 1.5
_SAME_REQUESTS, _SIMILAR_REQUESTS = 2, 12
_SANDBOX_URL = re.compile(r"http://m\d+\.s\d+\.localhost:\d+(/sandbox)?")


def steady_address(url: str) -> str:
    """An address on the sandbox's own origin, which differs with every mount, becomes its path."""
    own = _SANDBOX_URL.match(url)
    return "/" + url[own.end() :].removeprefix("/") if own else url


class PageEvents:
    def __init__(
        self, page: playwright.Page, plan: MountPlan, seen: Observation, log: Log, phase: Callable[[], Phase]
    ) -> None:
        self.release_mark = f"mcp-app-debug:{secrets.token_hex(8)}"
        self.network_changes = 0
        self.popups = 0
        self.changed = asyncio.Event()
        self._page, self._plan, self._seen, self._log, self._phase = page, plan, seen, log, phase
        self._data_sent = False
        self._barriers: dict[str, asyncio.Event] = {}
        self._requests: dict[playwright.Request, Request] = {}
        self._awaited: dict[playwright.Request, float | None] = {}
        self._opaque: list[tuple[str, Request]] = []
        self._times_requested: Counter[str] = Counter()
        self._listeners: dict[str, Callable[[Any], Any]] = {
            "pageerror": self._on_error,
            "console": self._on_console,
            "request": self._on_request,
            "response": self._on_response,
            "requestfinished": self._on_end,
            "requestfailed": self._on_end,
            "popup": self._on_popup,
        }
        for event, listener in self._listeners.items():
            page.on(event, listener)  # type: ignore[call-overload]

    def stop(self) -> None:
        for event, listener in self._listeners.items():
            self._page.remove_listener(event, listener)

    def barrier(self) -> tuple[str, asyncio.Event]:
        """A line for the proxy to print. When it arrives, so has every earlier event of the page."""
        line = f"{self.release_mark}:{secrets.token_hex(4)}"
        self._barriers[line] = asyncio.Event()
        return line, self._barriers[line]

    @property
    def loading(self) -> bool:
        now = time.monotonic()
        return any(answered is None or now - answered < _BODY_SECONDS for answered in self._awaited.values())

    async def explain_opaque_failures(self) -> None:
        """Chromium hides the status and type of a response that it keeps from the page, so we ask again."""
        for url, record in self._opaque[:_MOST_EXPLAINED]:
            with suppress(playwright.Error):
                response = await self._page.request.get(url, timeout=5000, max_redirects=0)
                record.status, record.content_type = response.status, response.headers.get("content-type", "")
                await response.dispose()

    def _text(self, text: str) -> str:
        plain = _SANDBOX_URL.sub(lambda found: "view" if found[1] else "", text[:20_000])
        return self._plan.redactor.text(plain)

    def _on_error(self, error: playwright.Error) -> None:
        name, message = self._text(error.name or ""), self._text(error.message)
        stack = self._text(error.stack or "")
        if len(self._seen.errors) < _MOST_KEPT:
            thrown = PageError(
                name=name, message=message, stack=stack, phase=self._phase(), after_data=self._data_sent
            )
            self._seen.errors.append(thrown)
        self._log.add(
            "browser", "exception", "uncaught", self._plan.privacy.text(stack or message, 2000), level="error"
        )

    def _on_console(self, line: playwright.ConsoleMessage) -> None:
        if line.text.startswith(self.release_mark):
            self._data_sent |= line.text == self.release_mark
            if reached := self._barriers.pop(line.text, None):
                reached.set()
            return
        text, level = self._text(line.text), {"error": "error", "warning": "warn"}.get(line.type, "info")
        if "can escape its sandboxing" in text and not line.args:
            return  # Chromium's remark on the two tokens that the specification demands.
        if level != "info" and len(self._seen.console) < _MOST_KEPT:
            said = ConsoleMessage(level=level, text=text, from_browser=not line.args, phase=self._phase())
            self._seen.console.append(said)
        if self._phase() == "probe" and not line.args:
            level = "info"  # We asked for what the browser now refuses.
        self._log.add(
            "browser", "console", f"console.{line.type}", self._plan.privacy.text(text, 2000), level=level
        )

    def _on_request(self, request: playwright.Request) -> None:
        url, kind = request.url, request.resource_type
        if url.startswith(self._page.url):
            return  # The host page's own.
        own_origin = _SANDBOX_URL.match(url)
        if (
            not url.startswith("http")
            or (own_origin and own_origin[1])
            or len(self._seen.requests) >= _MOST_KEPT
        ):
            return
        record = Request(url=self._text(url), kind=kind, phase=self._phase(), relative=bool(own_origin))
        self._seen.requests.append(record)
        self._requests[request] = record
        # A view that polls always has a request open.
        similar = url.partition("?")[0] + "?"
        self._times_requested.update([url, similar])
        polling = (
            self._times_requested[url] > _SAME_REQUESTS or self._times_requested[similar] > _SIMILAR_REQUESTS
        )
        if kind not in _STREAM_KINDS and not polling:
            self._awaited[request] = None

    def _on_response(self, response: playwright.Response) -> None:
        if not (record := self._requests.get(response.request)):
            return
        record.status, record.content_type = response.status, response.headers.get("content-type", "")
        if response.status >= 400:
            self._log_failure(record, f"HTTP {response.status}")
        if record.content_type.startswith("text/event-stream"):
            self._stop_awaiting(response.request)
        elif response.request in self._awaited and record.kind in ("fetch", "xhr", "image"):
            self._awaited[response.request] = time.monotonic()

    def _on_end(self, request: playwright.Request) -> None:
        if record := self._requests.pop(request, None):
            record.failure = request.failure
            if "ORB" in (request.failure or ""):
                self._opaque.append((request.url, record))
            if request.failure and (record.status or 0) < 400:
                self._log_failure(record, request.failure)
            self._stop_awaiting(request)

    def _stop_awaiting(self, request: playwright.Request) -> None:
        if request in self._awaited:
            del self._awaited[request]
            self.network_changes += 1
            self.changed.set()

    def _log_failure(self, record: Request, reason: str) -> None:
        payload = f"{record.kind} {self._plan.privacy.url(record.url)}: {reason}"
        self._log.add("browser", "network", "request failed", payload, level="error")

    async def _on_popup(self, popup: playwright.Page) -> None:
        self.popups += 1
        self.changed.set()
        if not self._plan.stays_open or self._phase() != "use":
            with suppress(playwright.Error):
                await popup.close()
