"""One Chromium for the whole run, and the tabs that mounts take turns in."""

from __future__ import annotations

import asyncio
import os
import sys
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

from playwright.async_api import Browser, BrowserContext, Playwright
from playwright.async_api import Error as PlaywrightError

from mcp_app_debug.errors import BrowserError, SettingsError
from mcp_app_debug.gather.browser.certificates import trusting_what_the_client_does
from mcp_app_debug.gather.browser.driver import forbid_core_dumps, running_driver
from mcp_app_debug.gather.browser.find_browser import find_browser, refuse_if_too_old
from mcp_app_debug.gather.browser.flags import browser_flags
from mcp_app_debug.gather.browser.host_page import (
    HEIGHT,
    WIDTH,
    Device,
    HostPage,
    browser_lost,
    is_driver_lost,
)
from mcp_app_debug.gather.browser.interceptor import Interceptor
from mcp_app_debug.gather.browser.network_guard import network_guard
from mcp_app_debug.gather.browser.origins import Origins, serving_origins
from mcp_app_debug.hosts.surroundings import Surroundings
from mcp_app_debug.util.shared_task import shared_task

_PERMISSIONS = ["camera", "microphone", "geolocation", "clipboard-read", "clipboard-write"]
_MOUNTS_PER_RENDERER = 5
_START_SECONDS = 120
_CLOSE_SECONDS = 5


@dataclass(frozen=True, kw_only=True)
class Launch:
    path: str | None = None
    headed: bool = False
    offline: bool = False
    debugging_port: int | None = None


class Chromium:
    def __init__(
        self, browser: Browser, origins: Origins, network: Interceptor, *, headed: bool, sandboxed: bool
    ) -> None:
        self.browser = browser
        self.sandboxed = sandboxed
        self.origins = origins
        self.network = network
        self._headed = headed
        self._free: dict[Device, list[HostPage]] = defaultdict(list)

    async def _new_context(self, device: Device) -> BrowserContext:
        """Each tab has its own. Tabs that share one wait for its cache's lock and its six connections."""
        return await self.browser.new_context(
            viewport=None if self._headed else {"width": WIDTH, "height": HEIGHT},
            no_viewport=self._headed,
            locale=device.locale,
            timezone_id=device.time_zone,
            has_touch=device.touch,
            color_scheme="light",
            accept_downloads=False,
            permissions=_PERMISSIONS,
            geolocation={"latitude": 51.48, "longitude": 0},
        )

    async def take_page(self, around: Surroundings | None = None) -> HostPage:
        around = around or Surroundings()
        device = Device(around.locale.replace("_", "-"), around.time_zone, around.touch)
        while self._free[device]:
            if (host := self._free[device].pop()).reusable and not host.closed.done():
                return host
        try:
            async with asyncio.timeout(_START_SECONDS):
                context = await asyncio.shield(shared_task(self._new_context(device)))
                url, socket = self.origins.new_host_page()
                page = await context.new_page()
                devtools, _ = await asyncio.gather(
                    context.new_cdp_session(page), page.goto(url, wait_until="commit", timeout=0)
                )
                return HostPage(page, devtools, await socket, self.origins, self.network, device)
        except Exception as error:
            if "Invalid locale" in str(error):
                cause = f'Chromium refuses the locale "{around.locale}".'
                raise SettingsError(cause, "Give a language tag, such as de-DE.") from None
            if "Invalid timezone" in str(error):
                cause = f'Chromium does not know the time zone "{around.time_zone}".'
                raise SettingsError(cause, "Give an IANA name, such as Asia/Tokyo.") from None
            if isinstance(error, PlaywrightError | TimeoutError) or is_driver_lost(error):
                raise browser_lost() from error
            raise

    async def give_back(self, host: HostPage) -> None:
        host.on_event = None
        if host.mounts and host.mounts % _MOUNTS_PER_RENDERER == 0:
            host.change_renderer()
        if host.reusable and not host.closed.done():
            host.tell("close", instance=0)
            self._free[host.device].append(host)
        else:
            with suppress(Exception):  # The browser may be gone or stuck, which the next mount finds out.
                await asyncio.wait_for(host.page.context.close(), _CLOSE_SECONDS)

    async def forget_downloads(self) -> None:
        """A file that was edited must not come from the cache."""
        for host in [host for hosts in self._free.values() for host in hosts]:
            await self.forget_downloads_of(host)

    async def forget_downloads_of(self, host: HostPage) -> None:
        host.change_renderer()  # It has a cache of its own.
        host.has_cached_slow_code = False
        with suppress(PlaywrightError):
            await host.devtools.send("Network.clearBrowserCache")

    async def close_idle_pages(self) -> None:
        for hosts in self._free.values():
            while hosts:
                await hosts.pop().page.context.close()


@asynccontextmanager
async def open_chromium(launch: Launch, playwright: Playwright | None = None) -> AsyncIterator[Chromium]:
    program = await asyncio.to_thread(find_browser, launch.path, headed=launch.headed)
    async with AsyncExitStack() as stack:
        origins = await stack.enter_async_context(serving_origins())
        if playwright is None:
            driver = await stack.enter_async_context(running_driver())
            browser, sandboxed = await _launch(driver, program, launch)
        else:
            browser, sandboxed = await _launch(playwright, program, launch)
            stack.push_async_callback(browser.close)  # Otherwise it goes with its driver.
        refuse_if_too_old(program, browser.version)
        devtools = await browser.new_browser_cdp_session()
        network = Interceptor(devtools, stack.enter_context(network_guard()))
        await network.enable()
        await stack.enter_async_context(trusting_what_the_client_does(devtools))
        chromium = Chromium(browser, origins, network, headed=launch.headed, sandboxed=sandboxed)
        await chromium.give_back(await chromium.take_page())
        yield chromium


async def _launch(playwright: Playwright, program: str, launch: Launch) -> tuple[Browser, bool]:
    """The browser, and whether its own sandbox is on."""
    if sys.platform != "linux":
        return await _start(playwright, program, launch, sandboxed=True), True
    # It refuses root. For others only trying tells, since AppArmor decides by the program's path.
    if os.geteuid() != 0:
        forbid_core_dumps()  # Without a usable sandbox it aborts, in the user's working folder.
        with suppress(BrowserError):
            return await _start(playwright, program, launch, sandboxed=True), True
    return await _start(playwright, program, launch, sandboxed=False), False


async def _start(playwright: Playwright, program: str, launch: Launch, *, sandboxed: bool) -> Browser:
    flags = browser_flags(offline=launch.offline)
    if launch.headed:
        flags.append(f"--window-size={WIDTH + 120},{HEIGHT + 140}")
    if launch.debugging_port:
        flags.append(f"--remote-debugging-port={launch.debugging_port}")
    try:
        return await playwright.chromium.launch(
            executable_path=program,
            headless=not launch.headed,
            args=flags,
            chromium_sandbox=sandboxed,
            timeout=_START_SECONDS * 1000,
            handle_sigint=False,
            handle_sigterm=False,
        )
    except PlaywrightError as error:
        said = [line.partition("[err] ")[2] for line in error.message.splitlines() if "[err] " in line]
        needs_display = launch.headed and "XServer" in error.message
        step = (
            "Pass --headless."
            if needs_display
            else "Install Chromium anew, or name another with --browser-path."
        )
        output = "\n".join(list(dict.fromkeys(said))[-5:]) or error.message.splitlines()[0]
        raise BrowserError(f"The browser at {program} did not start.", step, output=output) from None
