"""Runs mounts in turn, each under a watchdog, and repeats those that the machine may have spoilt."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from playwright.async_api import Error as PlaywrightError

from mcp_app_debug.errors import BrowserError
from mcp_app_debug.evidence.artifacts.lifecycle import SecondInstance
from mcp_app_debug.evidence.artifacts.use import Steps
from mcp_app_debug.evidence.observation import Observation
from mcp_app_debug.evidence.scenarios import MAIN
from mcp_app_debug.gather.browser.chromium import Chromium
from mcp_app_debug.gather.browser.cores import SpareCore
from mcp_app_debug.gather.browser.host_page import HEIGHT, browser_lost, is_driver_lost
from mcp_app_debug.gather.browser.renderers import Renderers
from mcp_app_debug.gather.browser.starvation import cpu_share
from mcp_app_debug.gather.browser.window import show_log
from mcp_app_debug.gather.gatherers.first_screen import ViewHidesItselfError
from mcp_app_debug.gather.mount.mount import Mount
from mcp_app_debug.gather.mount.waiting import UndrawnTabError
from mcp_app_debug.gather.plan import MountPlan
from mcp_app_debug.gather.playing.mount_queue import MountQueue
from mcp_app_debug.gather.playing.play import play
from mcp_app_debug.gather.playing.video import Recorder
from mcp_app_debug.gather.playing.watchdog import SpoiltPageError, Watchdog

# Whatever killed one page may have killed the next, which does not know it yet.
_PAGE_RETRIES = 3
# Shares of a core: below the first a missed deadline is tried again, and below the second it proves nothing.
_BUSY_SHARE, _STARVED_SHARE = 0.6, 0.2
_NOTABLE_LAG_MS = 1000


class MountRunner:
    def __init__(self, chromium: Chromium, jobs: int) -> None:
        self.chromium = chromium
        self.queue = MountQueue(jobs, SpareCore())
        self.open_mounts: list[Mount] = []
        """Those whose plan said that they stay open."""
        self._renderers = Renderers(chromium.browser)
        self._playing: set[Mount] = set()
        self._gpu_was_used = False

    @property
    def _has_used_gpu(self) -> bool:
        """Any view may have: one that waits for another's drawing freezes before it can say what it does."""
        return self._gpu_was_used or any(mount.record.seen.uses_gpu for mount in self._playing)

    async def observe(self, plan: MountPlan) -> Observation:
        async def attempt(plan: MountPlan, *, alone: bool) -> Observation:
            # The lead's further mounts ask for yet others, and other hosts can fill the wait for those.
            async with self.queue.take(alone=alone, early=plan.main is not None) as step_aside:
                seen = await self._mount(plan, step_aside)
                if alone and _may_have_lacked_time(seen):
                    seen.starved = cpu_share() < _STARVED_SHARE
                return seen

        seen = await attempt(plan, alone=False)
        # The system may have ended the process for reasons of its own, and all mounts share one GPU process.
        if seen.lost == "crashed" or (seen.lost == "frozen" and self._has_used_gpu):
            return await attempt(plan, alone=True)
        stalled = 0 < _overdue_ms(seen) <= seen.lag_ms
        if not plan.stays_open and (stalled or (_may_have_lacked_time(seen) and cpu_share() < _BUSY_SHARE)):
            return await attempt(replace(plan, measures_starvation=True), alone=True)
        return seen

    async def _mount(self, plan: MountPlan, step_aside: Callable[[], None]) -> Observation:
        """Takes another page if an earlier view spoilt this one, or if it is killed or draws nothing.

        A view that hides itself on a timer is mounted again with that timer stopped.
        """
        retries = 0 if plan.stays_open else _PAGE_RETRIES  # A window is closed on purpose.
        plan = replace(plan, may_change_tab=not (plan.stays_open or plan.settings.headed))
        while True:
            host = await self.chromium.take_page(plan.surroundings)
            if plan.scenario is MAIN and host.has_cached_slow_code:
                # Its handshake is timed, and must not depend on what ran in this tab before.
                await self.chromium.forget_downloads_of(host)
            try:
                return await self._play(Mount(host, plan, plan.reach_server(), step_aside))
            except SpoiltPageError:
                continue
            except UndrawnTabError:
                plan = replace(plan, may_change_tab=False)
            except ViewHidesItselfError as hiding:
                plan = replace(plan, stops_timers_from_ms=hiding.earliest_ms)
            except BrowserError:
                if not (retries and host.closed.done() and self.chromium.browser.is_connected()):
                    raise
                retries -= 1

    async def _play(self, mount: Mount) -> Observation:
        host, plan = mount.stage.host, mount.plan
        host.mounts += 1
        self._playing.add(mount)
        host.network.guard.watch(mount.stage.http_writes)
        recorder = Recorder(mount)
        try:
            await Watchdog(mount, self._renderers).guard(_dress_and_play(mount, recorder))
            await recorder.develop()
            if host.reusable and not plan.stays_open:
                await mount.put_away()
        except BaseException as error:
            host.reusable = False
            is_gone = host.closed.done() or not self.chromium.browser.is_connected()
            if is_driver_lost(error) or (is_gone and isinstance(error, PlaywrightError)):
                raise browser_lost() from error
            raise
        finally:
            self._playing.remove(mount)
            host.has_cached_slow_code |= mount.stage.events.has_fetched_slow_code
            self._gpu_was_used |= mount.record.seen.uses_gpu
            if plan.stays_open and host.reusable:
                mount.record.enter("use")
                self.open_mounts.append(mount)
            else:
                await mount.finish()
                host.network.guard.forget(mount.stage.http_writes)
                host.reusable &= not self._renderers.swollen
                await self.chromium.give_back(host)
        for failure in filter(
            None, [mount.stage.failure, *(instance.failure for instance in mount.stage.instances)]
        ):
            raise failure
        return (
            replace(mount.record.seen, log=mount.record.log.entries())
            if mount in self.open_mounts
            else mount.record.seen
        )


def _overdue_ms(seen: Observation) -> float:
    """Only the main mount is held to the deadlines."""
    return seen.handshake.overdue_ms if seen.scenario == MAIN.name else 0


def _may_have_lacked_time(seen: Observation) -> bool:
    """It missed a deadline while it was still at work. A view that sat idle had all the time it wanted."""
    steps, second = seen.get(Steps), seen.get(SecondInstance)
    if not seen.handshake.carried_on:
        loading = any(request.status is None and not request.failure for request in seen.requests)
        return loading or seen.lag_ms > _NOTABLE_LAG_MS
    return bool(
        (0 < _overdue_ms(seen) <= (math.inf if seen.requests else 2 * seen.lag_ms))
        or (seen.unsettled and seen.screen and seen.screen.may_be_unfinished)
        or (steps and steps.failure and steps.failure.needed_time)
        or (second and not second.handshake.connected)
    )


async def _dress_and_play(mount: Mount, recorder: Recorder) -> None:
    host, plan = mount.stage.host, mount.plan
    is_watched = plan.stays_open and plan.settings.headed
    host.tell("showPanel", title=plan.title if plan.video or is_watched else None)
    if recorder.streams or is_watched:
        mount.record.log.on_entry = lambda entry: show_log(host, [entry])
    await host.set_theme(plan.surroundings.theme, plan.surroundings.os_theme)
    await host.set_height(HEIGHT)
    await host.network.follow_routes(plan.settings, plan.recorded_downloads)
    await mount.stage.pending.start()
    if plan.video:
        await recorder.start()
    await play(mount, recorder)
