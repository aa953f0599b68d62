"""Runs mounts in turn, each under a watchdog, and repeats those that the machine may have spoilt."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from playwright.async_api import Error as PlaywrightError

from mcp_app_debug.browser.chromium import Chromium
from mcp_app_debug.browser.host_page import HEIGHT, HostPage, browser_lost, is_driver_lost
from mcp_app_debug.browser.mount import Mount
from mcp_app_debug.browser.mount_queue import MountQueue
from mcp_app_debug.browser.plan import MountPlan
from mcp_app_debug.browser.renderers import Renderers
from mcp_app_debug.browser.routes import add_routes, routes_of
from mcp_app_debug.browser.scenarios import play
from mcp_app_debug.browser.video import Camera
from mcp_app_debug.browser.watchdog import SpoiltPageError, Watchdog
from mcp_app_debug.browser.window import show_log
from mcp_app_debug.errors import BrowserError
from mcp_app_debug.evidence.observation import Observation

# Whatever killed one page may have killed the next, which does not know it yet.
_PAGE_RETRIES = 3


class MountRunner:
    def __init__(self, chromium: Chromium, jobs: int) -> None:
        self.chromium = chromium
        self.queue = MountQueue(jobs)
        self.open_mounts: list[Mount] = []
        """Those whose plan said that they stay open."""
        self._renderers = Renderers(chromium.browser)

    async def observe(self, plan: MountPlan) -> Observation:
        async with self.queue.take() as step_aside:
            seen = await self._mount(plan, step_aside)
        if 0 < seen.handshake.overdue_ms <= seen.lag_ms and not plan.stays_open:
            async with self.queue.take(alone=True) as step_aside:
                return await self._mount(replace(plan, measures_starvation=True), step_aside)
        if seen.lost == "crashed":  # The system may have ended the process for reasons of its own.
            async with self.queue.take(alone=True) as step_aside:
                return await self._mount(plan, step_aside)
        return seen

    async def _mount(self, plan: MountPlan, step_aside: Callable[[], None]) -> Observation:
        """Takes another page if an earlier view spoilt this one, or if the page itself is killed."""
        retries = 0 if plan.stays_open else _PAGE_RETRIES  # A window is closed on purpose.
        while True:
            host = await self.chromium.take_page()
            try:
                return await self._mount_in(host, plan, step_aside)
            except SpoiltPageError:
                continue
            except BrowserError:
                if not (retries and host.closed.done() and self.chromium.browser.is_connected()):
                    raise
                retries -= 1

    async def _mount_in(self, host: HostPage, plan: MountPlan, step_aside: Callable[[], None]) -> Observation:
        host.mounts += 1
        mount = Mount(host, plan, step_aside)
        camera = Camera(host)
        try:
            await Watchdog(mount, self._renderers).guard(_dress_and_play(mount, camera))
            await camera.develop(mount.seen)
            if routes_of(plan.settings) and host.reusable and not plan.stays_open:
                await host.page.unroute_all(behavior="ignoreErrors")
        except BaseException as error:
            host.reusable = False
            is_gone = host.closed.done() or not self.chromium.browser.is_connected()
            if is_driver_lost(error) or (is_gone and isinstance(error, PlaywrightError)):
                raise browser_lost() from error
            raise
        finally:
            if plan.stays_open and host.reusable:
                mount.phase = "use"
                self.open_mounts.append(mount)
            else:
                await mount.finish()
                host.reusable &= not self._renderers.swollen
                await self.chromium.give_back(host)
        for instance in mount.instances:
            if instance.failure:
                raise instance.failure
        return replace(mount.seen, log=mount.log.entries()) if mount in self.open_mounts else mount.seen


async def _dress_and_play(mount: Mount, camera: Camera) -> None:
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
    await play(mount, camera)
