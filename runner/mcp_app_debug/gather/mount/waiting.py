"""Waits for a view to finish what it is doing, and for no longer than that.

Timers and CSS animations are run early only while no request is open. A view that hides itself on a timer of
over 2 s is judged as it was before that. A request that outlasts --timeout, such as a long poll, is waited
for only once, and a view that has drawn without a call's late answer is not given it. A blank view with a
nested frame gets --timeout to fill it.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

from mcp_app_debug.config import limits
from mcp_app_debug.gather.mount.instance import Instance
from mcp_app_debug.gather.mount.record import Record
from mcp_app_debug.gather.mount.stage import Stage

MOST_EARLY_TIMERS = 10
_LONGEST_ANIMATION_MS = 1500
_BUSY_WITH_A_WORKER = "a worker"  # As web/view/activity.js says it.


class UndrawnTabError(Exception):
    """On a busy machine, Chromium now and then draws no frame of a view, which looks blank and unsized."""


class Waiting:
    def __init__(self, stage: Stage, record: Record, step_aside: Callable[[], None]) -> None:
        self.step_aside = step_aside
        """Lets another mount start, since this one is only waiting."""
        self._stage, self._record, self._plan = stage, record, record.plan

    async def settle(self, instance: Instance | None = None, *, pulses: int = 3) -> str | None:
        """Returns when the view has nothing left to do, or with what it is busy when --timeout is spent."""
        endless, left_ms = self._plan.endless, self._plan.settings.timeout * 1000
        server_ms = (limits.REQUEST_SECONDS.value + 1) * 1000
        while True:
            changes = self._stage.events.network_changes
            line, arrived = self._stage.events.barrier()
            state = await (instance or self._stage.view).ask(
                "settle",
                capMs=left_ms,
                serverMs=server_ms,
                pulses=pulses,
                barrier=line,
                workers=not endless.worker,
            )
            await arrived.wait()
            if state["undrawn"] and not instance and self._plan.may_change_tab:
                raise UndrawnTabError
            left_ms -= state["spentMs"]
            left_ms -= await self._wait_for_network(left_ms)
            busy: str | None = state["busy"] or self._stage.events.loading
            if busy == _BUSY_WITH_A_WORKER:
                endless.worker = True
            if busy and self._record.phase in ("load", "result"):
                self._record.seen.unsettled = busy
            if busy or left_ms <= 0 or changes == self._stage.events.network_changes:
                return busy

    async def run_timers_early(self) -> None:
        """Runs the one-shot timers that are due within --timeout."""
        for _ in range(MOST_EARLY_TIMERS):
            if not await self.run_next_timer():
                return

    async def next_timer_ms(self) -> float | None:
        """The delay of the timer that `run_next_timer` would run."""
        if not self._may_hurry:
            return None
        found = await self._stage.ask_view("nextTimer", horizonMs=self._plan.settings.timeout * 1000)
        delay_ms: float | None = found["delayMs"]
        return delay_ms

    async def run_next_timer(self) -> bool:
        """Whether there was one."""
        horizon_ms = self._plan.settings.timeout * 1000
        if not (
            self._may_hurry and (await self._stage.ask_view("runNextTimer", horizonMs=horizon_ms))["ran"]
        ):
            return False
        await self.settle(pulses=2)
        return True

    @property
    def _may_hurry(self) -> bool:
        """While a request is open, any timer may be its time limit."""
        is_asking = self._stage.open_request or self._stage.events.has_unanswered_request
        return self._plan.hurries and not is_asking

    async def let_animations_end(self) -> None:
        if self._plan.endless.animation:
            return
        state = await self._stage.ask_view("stillness", waitMs=_LONGEST_ANIMATION_MS)
        if not state["still"]:
            self._plan.endless.animation = True
        elif state["moved"]:
            await self.settle(pulses=2)

    async def _wait_for_network(self, left_ms: float) -> float:
        started = time.monotonic()
        while self._stage.events.loading and (time.monotonic() - started) * 1000 < left_ms:
            self._stage.events.changed.clear()
            try:
                await asyncio.wait_for(self._stage.events.changed.wait(), 0.4)
            except TimeoutError:
                self.step_aside()
        return (time.monotonic() - started) * 1000
