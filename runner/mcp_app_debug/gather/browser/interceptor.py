"""The one DevTools session that pauses requests. Chromium would hand them to several in no fixed order.

The guard rules on a request first. What it lets through goes to a route, or else to the network, and either
way with a real host's Origin. It works below the pages, so it also sees workers, nested frames, and beacons
that outlive their view.
"""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession

from mcp_app_debug.config.settings import Settings
from mcp_app_debug.evidence.release import Shelf
from mcp_app_debug.gather.browser.intercepted import Handling, answered_with, failed_with
from mcp_app_debug.gather.browser.network_guard import GUARDED_KINDS, NetworkGuard
from mcp_app_debug.gather.browser.presented_origins import Presenter
from mcp_app_debug.gather.plan import MountPlan
from mcp_app_debug.gather.responses.routes import Router


class Interceptor:
    def __init__(self, devtools: CDPSession, guard: NetworkGuard) -> None:
        self.guard = guard
        self._devtools = devtools
        self._router, self._presenter = Router(), Presenter()
        self._patterns: set[str] | None = None
        self._enabling = asyncio.Lock()
        devtools.on("Fetch.requestPaused", self._on_paused)

    async def follow_routes(self, settings: Settings, recorded: Shelf | None = None) -> None:
        """They hold for every page, in place of earlier ones, and get what a page's own routes let by."""
        self._router.follow(settings, recorded)
        await self.enable()

    async def present_origin(self, sandbox_url: str, plan: MountPlan, refused: list[str]) -> None:
        """Before that sandbox loads. `refused` gets each address that allows none of its host's origins."""
        self._presenter.add(sandbox_url, plan, refused)
        await self.enable()

    async def enable(self) -> None:
        """From its return on, every request that one of the three wants is paused."""
        async with self._enabling:
            wanted = self._router.patterns | self._presenter.patterns
            if wanted != self._patterns:
                patterns = [{"urlPattern": "http*", "resourceType": kind} for kind in GUARDED_KINDS]
                patterns += [{"urlPattern": pattern} for pattern in wanted]
                self._patterns = None  # In case this mount is cancelled before the answer.
                await self._devtools.send("Fetch.enable", {"patterns": patterns})
                self._patterns = wanted

    async def _on_paused(self, paused: dict[str, Any]) -> None:
        handling = await self._handling_of(paused)
        with suppress(Exception):  # The view, or the browser, may be gone.
            await self._devtools.send(handling.command, {"requestId": paused["requestId"], **handling.params})

    async def _handling_of(self, paused: dict[str, Any]) -> Handling:
        if "responseStatusCode" in paused or "responseErrorReason" in paused:
            return await self._presenter.on_response(paused)
        if stopped := await self.guard.stop(paused):
            return stopped
        if self._router.takes(paused["request"]["url"]):
            return await self._routed(paused)
        return self._presenter.on_request(paused)

    async def _routed(self, paused: dict[str, Any]) -> Handling:
        router, request = self._router, paused["request"]
        reply = await self._presenter.forward(request, lambda it: router.reply(it, paused["resourceType"]))
        if reply is None:
            return failed_with(router.failure_of(request["url"]))
        return answered_with(reply.status, reply.headers, reply.body)
