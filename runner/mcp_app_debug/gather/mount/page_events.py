"""Records what Playwright sees of a mount: exceptions, console lines, requests and popups."""

from __future__ import annotations

import asyncio
import re
import secrets
import time
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from playwright import async_api as playwright

from mcp_app_debug.evidence.observation import (
    CodeDownload,
    ConsoleMessage,
    PageError,
    Request,
    Violation,
)
from mcp_app_debug.evidence.sending import READING_METHODS, Withhold
from mcp_app_debug.evidence.stack_frames import UNNAMED, StackFrame, frames_in
from mcp_app_debug.gather.browser.certificates import failure_of
from mcp_app_debug.gather.mount.inline_scripts import GIVEN_NAME
from mcp_app_debug.gather.mount.record import Record
from mcp_app_debug.gather.responses.answer_reader import AnswerReader
from mcp_app_debug.gather.responses.bundle_reader import BundleReader
from mcp_app_debug.gather.responses.download_reader import DownloadReader, body_of
from mcp_app_debug.gather.responses.routes import ROUTE_MISS_HEADER

_MOST_KEPT = 1000
_MOST_EXPLAINED = 5
_MOST_WORKERS = _MOST_WORKER_VIOLATIONS = 8
_NTH_VIOLATION = """(index) => new Promise((resolve) => {
  const reports = [];
  const observer = new ReportingObserver((more) => {
    if (reports.push(...more.filter(({ body }) => body.disposition === "enforce")) <= index) return;
    const { effectiveDirective, blockedURL, sample } = reports[index].body;
    observer.disconnect();
    resolve([effectiveDirective, blockedURL ?? "", sample ?? ""]);
  }, { types: ["csp-violation"], buffered: true });
  observer.observe();
})"""
# A blocked form takes its document with it, often before that document hears of the violation.
_BLOCKED_FORM = re.compile(r"Sending form data to '(.*?)' violates")
_REPORT_ONLY = re.compile(r"^\[Report Only\]|(policy is|delivered in( a)?) report-only")
_STREAM_KINDS = ("eventsource", "media", "websocket", "ping", "manifest")
# A body that still arrives after this long is a stream.
_BODY_SECONDS = 1.5
_CLAIM_SECONDS = 2
_SLOW_CODE_MS = 500
_SAME_REQUESTS, _SIMILAR_REQUESTS = 2, 12
STACK_MARK = "mcp-app-debug:stack\n"
_THROWN_MARK = "mcp-app-debug:thrown\n"
_SANDBOX_URL = re.compile(r"http://m\d+\.s\d+\.localhost:\d+(/sandbox)?")


def epoch_ms() -> float:
    """The clock that the page and this process share."""
    return time.time() * 1000


def steady_address(url: str) -> str:
    """An address on the sandbox's own origin, which differs with every mount, becomes its path."""
    own = _SANDBOX_URL.match(url)
    return "/" + url[own.end() :].removeprefix("/") if own else url


def is_about_our_watch(line: playwright.ConsoleMessage) -> bool:
    """The browser's word on the policy with which we watch a view for other hosts."""
    return not line.args and bool(_REPORT_ONLY.search(line.text))


class PageEvents:
    def __init__(self, page: playwright.Page, record: Record) -> None:
        plan = record.plan
        self.release_mark = f"mcp-app-debug:{secrets.token_hex(8)}"
        self.network_changes = 0
        self.popups = 0
        self.reused_answers = 0
        self.bundles = BundleReader(plan.secret_search)
        self.downloads = DownloadReader(plan.files)
        self._answers = AnswerReader(plan.redactor)
        self.changed = asyncio.Event()
        self._page, self._plan = page, plan
        self._seen, self._log, self._moment = record.seen, record.log, record.moment
        self._record = record
        self._thrown_value = ""
        self._logged_from: tuple[StackFrame, ...] = ()
        self._data_sent = False
        self._began_ms = epoch_ms()
        self._browser_said: deque[tuple[float, str]] = deque(maxlen=_MOST_KEPT)
        self._barriers: dict[str, asyncio.Event] = {}
        self._requests: dict[playwright.Request, Request] = {}
        self._awaited: dict[playwright.Request, float] = {}
        """Until when each open request holds the mount."""
        self._code_started: dict[playwright.Request, float] = {}
        """When each script or stylesheet that is on its way was asked for, by `epoch_ms`."""
        self._code_ended: list[CodeDownload] = []
        self._unclaimed: list[playwright.Request] = []
        """Those that may write or have a built value, until the network guard has paused them."""
        self._requested = asyncio.Event()
        self._worker_watches: list[asyncio.Task[None]] = []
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
            "websocket": self._on_websocket,
            "worker": self._on_worker,
        }
        for event, listener in self._listeners.items():
            page.on(event, listener)  # type: ignore[call-overload]

    def stop(self) -> None:
        while self._listeners:
            self._page.remove_listener(*self._listeners.popitem())
        for watch in self._worker_watches:
            watch.cancel()
        self.bundles.stop()
        self.downloads.stop()
        self._answers.stop()

    def barrier(self) -> tuple[str, asyncio.Event]:
        """A line for the proxy to print. When it arrives, so has every earlier event of the page."""
        line = f"{self.release_mark}:{secrets.token_hex(4)}"
        self._barriers[line] = asyncio.Event()
        return line, self._barriers[line]

    @property
    def loading(self) -> str | None:
        """A request that the view is waiting for."""
        now = time.monotonic()
        for request, until in list(self._awaited.items()):
            if now < until:
                return f"its request for {self._plan.privacy.url(self._address_of(request))}"
            del self._awaited[request]
            if self._requests[request].status is None:
                self._plan.endless.addresses.add(self._address_of(request))
        return None

    def code_downloads(self, since_ms: float, *, with_unfinished: bool) -> list[CodeDownload]:
        """Those that had not ended at `since_ms`, with times that count from then."""
        found = [it for it in self._code_ended if it.end_ms > since_ms]
        if with_unfinished:
            found += map(self._download_so_far, self._code_started)
        return [replace(it, start_ms=it.start_ms - since_ms, end_ms=it.end_ms - since_ms) for it in found]

    @property
    def has_fetched_slow_code(self) -> bool:
        return any(it.end_ms - it.start_ms > _SLOW_CODE_MS for it in self._code_ended)

    @property
    def has_unanswered_request(self) -> bool:
        """Also one that no longer holds the mount, such as a poll."""
        asked = (it for it in self._requests.values() if it.kind in ("fetch", "xhr"))
        return any(it.status is None and not it.held for it in asked)

    def _download_so_far(self, request: playwright.Request) -> CodeDownload:
        start_ms = self._code_started[request]
        return CodeDownload(url=self._address_of(request), start_ms=start_ms, end_ms=epoch_ms())

    def _address_of(self, request: playwright.Request) -> str:
        return self._text(request.url.partition("?")[0])

    def forget_polling(self) -> None:
        """After an action or a remount, a request that was made before is news again."""
        self._times_requested.clear()

    def forget_view(self) -> None:
        self._unclaimed.clear()
        self._requests.clear()
        self._awaited.clear()
        self._code_started.clear()
        self.forget_polling()

    async def claim_request(self, method: str, url: str, body: str) -> playwright.Request | None:
        """The request that DevTools has paused, of which Playwright may hear a moment later."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_CLAIM_SECONDS):
                while not (same := [it for it in self._unclaimed if (it.method, it.url) == (method, url)]):
                    self._requested.clear()
                    await self._requested.wait()
                found = min(same, key=lambda request: body_of(request) != body)
                self._unclaimed.remove(found)
                return found
        return None

    def note_withheld(self, request: playwright.Request, withheld: Withhold) -> None:
        if record := self._requests.get(request):
            self._note_held(record, withheld)
        self.stop_awaiting(request)

    def note_withheld_message(self, url: str, withheld: Withhold) -> None:
        if len(self._seen.requests) < _MOST_KEPT:
            record = Request(url=self._text(url), kind="websocket", method="message", **self._moment())
            self._seen.requests.append(record)
            self._note_held(record, withheld)

    def _note_held(self, record: Request, withheld: Withhold) -> None:
        record.held, record.why_held = record.method, withheld.why
        record.permit, record.is_loop = withheld.permit, withheld.is_loop
        self._seen.held_on_load |= record.phase in ("load", "result") and record.kind != "ping"
        self._log.add("harness", "event", "not sent", f"{record.method} {self._plan.privacy.url(record.url)}")

    def stop_awaiting(self, request: playwright.Request) -> None:
        if request in self._awaited:
            del self._awaited[request]
            self.network_changes += 1
            self.changed.set()

    async def explain_opaque_failures(self) -> None:
        """Chromium hides the status and type of a response that it keeps from the page, so we ask again."""
        for url, record in self._opaque[:_MOST_EXPLAINED]:
            with suppress(playwright.Error):
                response = await self._page.request.get(url, timeout=5000, max_redirects=0)
                record.status, record.content_type = response.status, response.headers.get("content-type", "")
                await response.dispose()

    def _text(self, text: str) -> str:
        """Scripts lose the names that we gave them, since a logged stack is part of a fingerprint."""
        name = "about:srcdoc" if self._plan.profile.has_opaque_origin else UNNAMED
        return GIVEN_NAME.sub(name, self._steady(text))

    def _steady(self, text: str) -> str:
        plain = _SANDBOX_URL.sub(lambda found: "view" if found[1] else "", text[:20_000])
        return self._plan.redactor.text(plain)

    def _on_error(self, error: playwright.Error) -> None:
        name, message = self._text(error.name or ""), self._text(error.message)
        stack = self._text(error.stack or "")
        value, self._thrown_value = "" if stack else self._thrown_value, ""
        if len(self._seen.errors) < _MOST_KEPT:
            thrown = PageError(
                name=name, message=message, stack=stack, **self._moment(), after_data=self._data_sent
            )
            thrown.value, thrown.trace = value, frames_in(self._steady(error.stack or ""))
            self._seen.errors.append(thrown)
        said = self._plan.privacy.text(stack or value or message, 2000)
        self._log.add("browser", "exception", "uncaught", said, level="error")

    def _on_console(self, line: playwright.ConsoleMessage) -> None:
        if line.text.startswith(self.release_mark):
            self._data_sent |= line.text == self.release_mark
            if reached := self._barriers.pop(line.text, None):
                reached.set()
            return
        if is_about_our_watch(line):
            return
        if line.timestamp < self._began_ms:
            return  # A reused renderer repeats what it said of earlier views.
        if not line.args:
            if (line.timestamp, line.text) in self._browser_said:
                return  # Chromium says it all again when another frame joins the renderer.
            self._browser_said.append((line.timestamp, line.text))
        if line.text.startswith(STACK_MARK):  # The observer says this just before a console.error.
            self._logged_from = frames_in(self._steady(line.text))
            return
        if line.text.startswith(_THROWN_MARK):  # And this just before an uncaught object.
            self._thrown_value = self._text(line.text.removeprefix(_THROWN_MARK))
            return
        text, level = self._text(line.text), {"error": "error", "warning": "warn"}.get(line.type, "info")
        if "can escape its sandboxing" in text and not line.args:
            return  # Chromium's remark on the two tokens that the specification demands.
        if not line.args and (form := _BLOCKED_FORM.match(self._steady(line.text))):
            self.add_violation("form-action", form[1], "", "page")
        if level != "info" and len(self._seen.console) < _MOST_KEPT:
            said = ConsoleMessage(level=level, text=text, from_browser=not line.args, **self._moment())
            if level == "error" and line.args:
                said.trace, self._logged_from = self._logged_from, ()
            self._seen.console.append(said)
        if self._moment()["phase"] == "probe" and not line.args:
            level = "info"  # We asked for what the browser now refuses.
        self._log.add(
            "browser", "console", f"console.{line.type}", self._plan.privacy.text(text, 2000), level=level
        )

    def _on_request(self, request: playwright.Request) -> None:
        url, kind = request.url, request.resource_type
        if url.startswith(self._page.url):
            return  # The host page's own.
        if request.method not in READING_METHODS or self._record.built_values.are_in_url(url):
            self._unclaimed.append(request)
            self._requested.set()
        own_origin = _SANDBOX_URL.match(url)
        if (
            not url.startswith("http")
            or (own_origin and own_origin[1])
            or len(self._seen.requests) >= _MOST_KEPT
        ):
            return
        record = Request(url=self._text(url), kind=kind, **self._moment(), relative=bool(own_origin))
        record.method, record.sent = request.method, self._text(body_of(request)) if self._plan.files else ""
        self._seen.requests.append(record)
        self._requests[request] = record
        if kind in ("script", "stylesheet"):
            self._code_started[request] = epoch_ms()
        # A view that polls always has a request open.
        similar = url.partition("?")[0] + "?"
        self._times_requested.update([url, similar])
        polling = (
            self._times_requested[url] > _SAME_REQUESTS or self._times_requested[similar] > _SIMILAR_REQUESTS
        )
        is_endless = self._address_of(request) in self._plan.endless.addresses
        if kind not in _STREAM_KINDS and not polling and not is_endless:
            self._awaited[request] = time.monotonic() + self._plan.settings.timeout

    def _on_response(self, response: playwright.Response) -> None:
        if not (record := self._requests.get(response.request)):
            return
        record.status, record.content_type = response.status, response.headers.get("content-type", "")
        record.missed_route = self._text(unquote(response.headers.get(ROUTE_MISS_HEADER, "")))
        if response.status >= 400:
            self._log_failure(record, f"HTTP {response.status}")
        if record.content_type.startswith("text/event-stream"):
            self.stop_awaiting(response.request)
        elif response.request in self._awaited and record.kind in ("fetch", "xhr", "image"):
            self._awaited[response.request] = time.monotonic() + _BODY_SECONDS

    def _on_end(self, request: playwright.Request) -> None:
        if request in self._unclaimed:
            self._unclaimed.remove(request)
        if request in self._code_started:
            self._code_ended.append(self._download_so_far(request))
            del self._code_started[request]
        if record := self._requests.pop(request, None):
            record.failure = failure_of(request)
            self.bundles.read(request, record)
            self.downloads.read(request, record)
            self._answers.read(request, record)
            if "ORB" in (request.failure or ""):
                self._opaque.append((request.url, record))
            if request.failure and (record.status or 0) < 400:
                self._log_failure(record, request.failure)
            self.stop_awaiting(request)

    def _on_websocket(self, socket: playwright.WebSocket) -> None:
        if len(self._seen.requests) >= _MOST_KEPT or socket.url.startswith(f"ws{self._page.url[4:]}"):
            return
        record = Request(url=self._text(socket.url), kind="websocket", **self._moment())
        self._seen.requests.append(record)

        def fail(reason: str) -> None:
            record.failure = self._text(reason)
            self._log_failure(record, record.failure)

        socket.on("socketerror", fail)

    def _on_worker(self, worker: playwright.Worker) -> None:
        if len(self._worker_watches) < _MOST_WORKERS:
            self._worker_watches.append(asyncio.create_task(self._watch(worker)))

    async def await_workers(self) -> None:
        """Until each has done all that it was given before, unless it is too busy."""
        for worker in self._page.workers[:_MOST_WORKERS]:
            with suppress(playwright.Error, TimeoutError):
                await asyncio.wait_for(worker.evaluate("0"), _BODY_SECONDS)

    async def _watch(self, worker: playwright.Worker) -> None:
        """What the policy blocks in a worker is told to that worker alone."""
        with suppress(Exception):  # It ends when the worker, the page or the driver does.
            for index in range(_MOST_WORKER_VIOLATIONS):
                directive, blocked, sample = map(self._text, await worker.evaluate(_NTH_VIOLATION, index))
                self.add_violation(directive, steady_address(blocked), sample, "worker")

    def add_violation(self, directive: str, blocked: str, sample: str, source: Any, stack: str = "") -> None:
        if len(self._seen.violations) >= _MOST_KEPT:
            return
        violation = Violation(
            directive=directive, blocked=blocked, sample=sample, source=source, **self._moment()
        )
        violation.trace = frames_in(self._steady(stack))
        self._seen.violations.append(violation)
        privacy, harmless = self._plan.privacy, violation.is_feature_test
        said = f"blocked {privacy.url(blocked)}" + (f" {privacy.quote(sample)}" if sample else "")
        said = "a test of whether eval is allowed" if harmless else said
        self._log.add("browser", "violation", directive, said, level="info" if harmless else "error")

    def _log_failure(self, record: Request, reason: str) -> None:
        payload = f"{record.kind} {self._plan.privacy.url(record.url)}: {reason}"
        self._log.add("browser", "network", "request failed", payload, level="error")

    async def _on_popup(self, popup: playwright.Page) -> None:
        self.popups += 1
        self.changed.set()
        if not self._plan.stays_open or self._moment()["phase"] != "use":
            with suppress(playwright.Error):
                await popup.close()
