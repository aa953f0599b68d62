"""Leaves a view's requests unanswered: those that may write, and in a control mount those that had failed."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, Request, Route

from mcp_app_debug.browser.page_events import digest_of
from mcp_app_debug.browser.plan import MountPlan
from mcp_app_debug.evidence.observation import Observation, own
from mcp_app_debug.evidence.privacy import origin_of

# A page does not run on while it waits for one of these.
_NEVER_HELD = ("stylesheet", "font", "document")
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_LAST_SECONDS = 5


def _tried_before(plan: MountPlan) -> Observation:
    is_control = plan.scenario.refusals == "left-pending"
    return (is_control and (plan.explored if plan.scenario.walk else plan.main)) or Observation()


def blocked_origins(plan: MountPlan) -> list[str]:
    """The origins that the policy must let through, so that their requests can be held."""
    origins = (origin_of(violation.blocked) for violation in own(_tried_before(plan).violations))
    return [origin for origin in dict.fromkeys(origins) if re.fullmatch(r"https?://[\w.:-]+", origin)]


class RequestHolder:
    def __init__(self, page: Page, plan: MountPlan, on_held: Callable[[Request, bool], None]) -> None:
        """`on_held` is also told whether that is because the request may write."""
        self._replay, self._hide = plan.replay, plan.redactor.text
        self.holds_writes = bool(self._replay)
        self._page, self._on_held = page, on_held
        requests = own(_tried_before(plan).requests)
        self._failed = {r.url.partition("?")[0] for r in requests if r.failure or (r.status or 0) >= 400}
        self._blocked, self._html = blocked_origins(plan), plan.resource.html or ""
        self._held: list[Route] = []
        self._usual = {r.digest for r in own(plan.main.requests, "result") if r.digest} if plan.main else ()
        self._has_our_data = plan.result is not None
        self.is_routing = self._is_ending = False

    async def start(self) -> None:
        if self._failed or self._blocked or self._has_our_data or self._replay:
            await self._route()

    async def hold_writes(self) -> None:
        self.holds_writes = True
        await self._route()

    async def _route(self) -> None:
        if not self.is_routing:
            self.is_routing = True
            await self._page.route("**/*", self._decide)

    async def _decide(self, route: Route) -> None:
        if self._replay and await self._replay.answer(route, self._hide):
            return
        request, address = route.request, route.request.url.partition("?")[0]
        is_blocked = origin_of(address) in self._blocked
        refused = is_blocked or address in self._failed
        in_markup = refused and re.search(rf"""(src=|from|import)\s*["']?{re.escape(address)}""", self._html)
        writes = self._must_not_leave(request)
        holds = writes or (refused and not in_markup and request.resource_type not in _NEVER_HELD)
        if holds and not self._is_ending:
            self._held.append(route)
            self._on_held(request, writes)
            return
        with suppress(PlaywrightError):  # The view may be gone.
            await (route.abort() if holds or is_blocked else route.fallback())

    def _must_not_leave(self, request: Request) -> bool:
        """A view may save what it is given, so with our data it sends only what it sent with the real."""
        if request.method in _SAFE_METHODS:
            return False
        return self.holds_writes or (self._has_our_data and digest_of(request) not in self._usual)

    async def drop_held(self) -> None:
        """Only once the view is gone, or it might try again."""
        await self._abort_held()
        self.holds_writes = bool(self._replay)

    async def abandon(self) -> None:
        """Before a page is closed with its view in it, which would let what is held go on its way."""
        self._is_ending = True
        with suppress(Exception):  # The browser may be gone or stuck.
            await asyncio.wait_for(self._abort_held(), _LAST_SECONDS)

    async def _abort_held(self) -> None:
        while self._held:
            with suppress(PlaywrightError):
                await self._held.pop().abort()

    async def stop(self) -> None:
        await self.drop_held()  # Without its route, a request would go on its way.
        await self._page.unroute_all(behavior="ignoreErrors")
