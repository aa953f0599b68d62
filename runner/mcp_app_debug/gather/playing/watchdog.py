"""Ends a mount whose view will not let it end, and tells that apart from a failure of the browser.

The memory limit covers only the view's renderer process, and a fast leak overshoots it.
"""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from mcp_app_debug.config import limits
from mcp_app_debug.errors import BrowserError
from mcp_app_debug.evidence.observation import Loss
from mcp_app_debug.gather.browser.host_page import browser_lost
from mcp_app_debug.gather.browser.renderers import Renderers
from mcp_app_debug.gather.mount.mount import Mount
from mcp_app_debug.gather.mount.page_events import STACK_MARK, is_about_our_watch
from mcp_app_debug.gather.mount.stage import ViewGoneError
from mcp_app_debug.gather.plan import LongWait
from mcp_app_debug.util.text import clip

_TICK_SECONDS = 0.25
_HEARTBEAT_SECONDS = 1
_BROWSER_SECONDS = 60
_NOTABLE_WAIT_SECONDS = 2
# A view that freezes again and again is given this many times what one freeze may last.
_FREEZES = 3
_FLOODS = {"request": "requests", "console": "console lines", "pageerror": "errors"}
_LABELS = {
    "frozen": "view stopped responding",
    "memory": "view took too much memory",
    "crashed": "view crashed",
    "flooded": "view flooded the browser",
    "tampered": "view replaced built-ins",
}


class SpoiltPageError(Exception):
    """An earlier view left the page unable to load another."""


class Watchdog:
    """Counts its own ticks, not the clock, so that a pause of this process is held against no view."""

    def __init__(self, mount: Mount, renderers: Renderers) -> None:
        self._mount, self._host, self._renderers = mount, mount.stage.host, renderers
        self._ended_before = renderers.ended
        self._pardons = 0
        self._request: str | None = None
        self._waited = 0.0
        self._events: Counter[str] = Counter()
        self._heartbeats, self._answers = self._host.heartbeats, self._host.answers
        self._silent = self._frozen = self._frozen_in_all = self._stalled = 0.0
        timeout, steps = mount.plan.settings.timeout, len(mount.plan.app.case.steps)
        self._most_frozen = max(timeout, limits.FREEZE_SECONDS.value)
        self._most_stalled = limits.REQUEST_SECONDS.value + 3 * (1 + steps) * self._most_frozen

    async def guard(self, scenario: Coroutine[Any, Any, None]) -> None:
        """Runs `scenario` until it ends or the view is lost, which the mount's record then says."""
        playing = asyncio.create_task(scenario)
        try:
            with self._counting_events():
                while not (await asyncio.wait([playing], timeout=_TICK_SECONDS))[0]:
                    if await self._is_lost():
                        return
            self._lose_to_flood()  # The verdict must not hang on when the last tick fell.
            with suppress(ViewGoneError):
                playing.result()
        except BrowserError:
            raise
        except Exception:
            if not await self._explains_failure():
                raise
        finally:
            if not playing.cancel() and not playing.cancelled():
                playing.exception()  # It only followed from the loss.

    async def _is_lost(self) -> bool:
        mount, host = self._mount, self._host
        self._renderers.sample()
        host.renderer_is_swollen = self._renderers.swollen
        if host.closed.done():
            raise host.closed.exception() or browser_lost()
        if host.crashed:
            return self._lose_to_crash()
        if self._lose_to_flood():
            return True
        self._count_tick()
        self._tell_of_wait()
        if not mount.stage.written:
            self._check_opening()
            return False
        if self._silent <= _HEARTBEAT_SECONDS and self._stalled < self._most_stalled:
            return False
        mount.wait.step_aside()
        if mount.record.seen.lost == "navigated":  # It took the proxy with it.
            host.reusable = False
            return True
        too_long = self._frozen >= self._most_frozen or self._frozen_in_all >= _FREEZES * self._most_frozen
        if not too_long and self._stalled < self._most_stalled:
            return False
        if await self._browser_was_held_up():
            self._frozen = self._frozen_in_all = 0
            return False
        return await self._lose_to_tampering(within=_HEARTBEAT_SECONDS) or self._lose("frozen")

    def _tell_of_wait(self) -> None:
        mount = self._mount
        request = mount.stage.open_request
        self._waited = self._waited + _TICK_SECONDS if request == self._request else 0
        self._request = request
        if request and self._waited >= _NOTABLE_WAIT_SECONDS:
            mount.plan.listener(LongWait(request))

    def _count_tick(self) -> None:
        host = self._host
        if host.heartbeats != self._heartbeats:
            self._silent = self._frozen = 0
        if host.answers != self._answers:
            self._stalled = 0
        self._heartbeats, self._answers = host.heartbeats, host.answers
        self._silent += _TICK_SECONDS
        self._stalled += _TICK_SECONDS
        charged = _TICK_SECONDS * self._renderers.pace
        self._frozen += charged
        if self._silent > _HEARTBEAT_SECONDS:
            self._frozen_in_all += charged

    def _check_opening(self) -> None:
        if self._host.mounts > 1 and self._silent >= self._most_frozen:
            raise SpoiltPageError
        if self._silent >= _BROWSER_SECONDS:
            raise BrowserError("The sandbox page did not load.", "Check that Chromium may reach *.localhost.")

    async def _browser_was_held_up(self) -> bool:
        """The host page has a process of its own. If it too is slow to answer, the view is not to blame."""
        asked = time.monotonic()
        try:
            async with asyncio.timeout(_FREEZES * self._most_frozen):
                await self._host.ask("theme", theme=self._host.theme)
        except TimeoutError:
            raise BrowserError("Chromium stopped responding.", browser_lost().next_step) from None
        self._pardons += 1
        return time.monotonic() - asked > _HEARTBEAT_SECONDS and self._pardons < _FREEZES

    async def _explains_failure(self) -> bool:
        if self._host.closed.done():
            return False
        if self._host.crashed:
            return self._lose_to_crash()
        return bool(
            self._mount.stage.written and self._mount.stage.instances
        ) and await self._lose_to_tampering(within=self._most_frozen)

    def _lose_to_flood(self) -> bool:
        if self._events.total() <= limits.VIEW_EVENTS.value:
            return False
        return self._lose("flooded", _FLOODS[self._events.most_common(1)[0][0]])

    def _lose_to_crash(self) -> bool:
        return self._lose("memory" if self._renderers.ended > self._ended_before else "crashed")

    async def _lose_to_tampering(self, *, within: float) -> bool:
        with suppress(TimeoutError, RuntimeError):
            async with asyncio.timeout(within):
                if replaced := await self._mount.stage.view.ask("replacedBuiltIns"):
                    return self._lose("tampered", clip(self._mount.plan.redactor.text(replaced)))
        return False

    def _lose(self, loss: Loss, to: str = "") -> bool:
        self._mount.record.lose_view(loss)
        self._mount.record.seen.lost_to = to
        self._mount.record.note(_LABELS[loss], to, level="error")
        self._host.reusable = False
        return True

    @contextmanager
    def _counting_events(self) -> Iterator[None]:
        """Requests, workers and frames of the view's own making get past the limits inside the page."""

        follows_its_stack = False

        def count(event: str, what: Any) -> None:
            """A console.error and the stack that our observer logs before it count as one line."""
            nonlocal follows_its_stack
            if event == "console" and is_about_our_watch(what):
                return
            if event == "console" and follows_its_stack:
                follows_its_stack = False
                return
            follows_its_stack |= event == "console" and what.text.startswith(STACK_MARK)
            self._events.update([event])

        def counter(event: str) -> Callable[[object], None]:
            return lambda what: count(event, what)

        listeners = {event: counter(event) for event in _FLOODS}
        for event, listener in listeners.items():
            self._host.page.on(event, listener)  # type: ignore[call-overload]
        try:
            yield
        finally:
            for event, listener in listeners.items():
                self._host.page.remove_listener(event, listener)
