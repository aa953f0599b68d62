"""Runs mounts in turn, and ends the ones whose view has stopped responding."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import Error as PlaywrightError

from mcp_app_debug.errors import BrowserError
from mcp_app_debug.evidence.observation import Observation
from mcp_app_debug.stage.browser import Stage
from mcp_app_debug.stage.host_page import HEIGHT, browser_lost
from mcp_app_debug.stage.mount import Mount, ViewGoneError
from mcp_app_debug.stage.plan import MountPlan
from mcp_app_debug.stage.routes import add_routes, routes_of
from mcp_app_debug.stage.scenarios import play
from mcp_app_debug.stage.turns import Turns
from mcp_app_debug.stage.video import Camera
from mcp_app_debug.stage.window import show_log

_WATCH_SECONDS = 0.5
_LEAST_FROZEN_SECONDS = 10
_OPENING_SECONDS = 60


class Director:
    def __init__(self, stage: Stage, jobs: int) -> None:
        self.stage = stage
        self.turns = Turns(jobs)
        self.open_mounts: list[Mount] = []
        """Those whose plan said that they stay open."""

    async def observe(self, plan: MountPlan) -> Observation:
        async with self.turns.take() as step_aside:
            seen = await self._mount(plan, step_aside)
        if 0 < seen.handshake.overdue_ms <= seen.lag_ms and not plan.stays_open:
            async with self.turns.take(alone=True) as step_aside:
                return await self._mount(replace(plan, measures_starvation=True), step_aside)
        return seen

    async def _mount(self, plan: MountPlan, step_aside: Callable[[], None]) -> Observation:
        host = await self.stage.take_page()
        mount = Mount(self.stage.origins, host, plan, step_aside)
        camera = Camera(host)
        try:
            await self._dress(mount, camera)
            await _watched(mount, camera)
            await camera.develop(mount.seen)
            if routes_of(plan.settings) and host.reusable and not plan.stays_open:
                await host.page.unroute_all(behavior="ignoreErrors")
        except BaseException as error:
            host.reusable = False
            if isinstance(error, PlaywrightError) and (
                host.closed.done() or not self.stage.browser.is_connected()
            ):
                raise browser_lost() from error
            raise
        finally:
            if plan.stays_open and host.reusable:
                mount.phase = "use"
                self.open_mounts.append(mount)
            else:
                await mount.finish()
                await self.stage.give_back(host)
        for instance in mount.instances:
            if instance.failure:
                raise instance.failure
        return replace(mount.seen, log=mount.log.entries()) if mount in self.open_mounts else mount.seen

    async def _dress(self, mount: Mount, camera: Camera) -> None:
        host, plan = mount.host, mount.plan
        has_panel = plan.video or (plan.stays_open and plan.settings.headed)
        host.tell("showPanel", title=plan.title if has_panel else None)
        if has_panel:
            mount.log.on_entry = lambda entry: show_log(host, [entry])
        await host.set_theme("dark" if plan.scenario == "dark" else "light")
        await host.set_height(HEIGHT)
        await add_routes(host.page, plan.settings)
        if plan.video:
            await camera.start()


async def _watched(mount: Mount, camera: Camera) -> None:
    """Counts its own waits, not the clock, so that a pause of this process is not taken for a frozen view."""
    playing = asyncio.create_task(play(mount, camera))
    silent_for, signs = 0.0, 0
    try:
        while not (await asyncio.wait([playing], timeout=_WATCH_SECONDS))[0]:
            if mount.host.closed.done():
                raise mount.host.closed.exception() or browser_lost()
            silent_for = silent_for + _WATCH_SECONDS if signs == mount.signs_of_life else 0
            signs = mount.signs_of_life
            if mount.written and silent_for >= max(mount.plan.settings.timeout, _LEAST_FROZEN_SECONDS):
                mount.seen.lost, mount.seen.lost_in = "frozen", mount.phase
                mount.note("view stopped responding", level="error")
                mount.host.reusable = False
                return
            if not mount.written and silent_for >= _OPENING_SECONDS:
                raise BrowserError(
                    "The sandbox page did not load.", "Check that Chromium may reach *.localhost."
                )
        with suppress(ViewGoneError):
            playing.result()
    finally:
        playing.cancel()
