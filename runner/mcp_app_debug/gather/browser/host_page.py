"""One tab with the host page in it. It is reused for mount after mount."""

from __future__ import annotations

import asyncio
import itertools
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from playwright.async_api import CDPSession, Page
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from mcp_app_debug.errors import BrowserError
from mcp_app_debug.gather.browser.interceptor import Interceptor
from mcp_app_debug.gather.browser.origins import Origins
from mcp_app_debug.hosts.surroundings import Theme
from mcp_app_debug.protocol.names import JsonObject

WIDTH, HEIGHT = 1280, 800


def browser_lost() -> BrowserError:
    return BrowserError(
        "Chromium closed or crashed during the run.",
        "Check that the machine has memory to spare, or lower --jobs.",
    )


def is_driver_lost(error: object) -> bool:
    """Playwright has no type for this."""
    return "Connection closed while reading from the driver" in str(error)


class Device(NamedTuple):
    """What Chromium fixes for the life of a tab."""

    locale: str
    time_zone: str
    touch: bool


class HostPage:
    def __init__(
        self,
        page: Page,
        devtools: CDPSession,
        socket: ServerConnection,
        origins: Origins,
        network: Interceptor,
        device: Device,
    ) -> None:
        self.page = page
        self.devtools = devtools
        self.origins = origins
        self.network = network
        self.device = device
        self.site = origins.new_site()
        self.renderer_is_swollen = False
        self.has_cached_slow_code = False
        self.on_event: Callable[[JsonObject], None] | None = None
        self.on_switch: Callable[[JsonObject], None] = lambda chosen: None
        self.on_socket: Callable[[JsonObject], JsonObject] | None = None
        self.guards_sockets = False
        self.reusable = True
        self.crashed = False
        self.mounts = 0
        self.answers = 0
        self.heartbeats = 0
        self.theme: Theme = "light"
        self._os_theme: Theme = "light"
        self._socket = socket
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._outbox: asyncio.Queue[str] = asyncio.Queue()
        self.closed = asyncio.create_task(self._relay())
        page.on("crash", self._on_crash)

    def change_renderer(self) -> None:
        """From the next sandbox on. A warm one mounts faster, but keeps the garbage of each view."""
        self.site, self.renderer_is_swollen = self.origins.new_site(), False

    def tell(self, op: str, **args: Any) -> None:
        self._outbox.put_nowait(json.dumps({"op": op, **args}))

    async def ask(self, op: str, **args: Any) -> Any:
        if self.closed.done():
            raise self.closed.exception() or browser_lost()
        number = next(self._ids)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        self.tell(op, id=number, **args)
        try:
            return await self._waiting[number]
        finally:
            del self._waiting[number]

    async def set_theme(self, theme: Theme, os_theme: Theme | None = None) -> None:
        if theme != self.theme:
            self.theme = theme
            self.tell("theme", theme=theme)
        if (os_theme := os_theme or theme) != self._os_theme:
            self._os_theme = os_theme
            await self.page.emulate_media(color_scheme=os_theme)

    async def set_height(self, height: int) -> bool:
        """Whether that changed the viewport."""
        if self.page.viewport_size in (None, {"width": WIDTH, "height": height}):
            return False
        await self.page.set_viewport_size({"width": WIDTH, "height": height})
        return True

    def _on_crash(self, _page: Page) -> None:
        """Playwright gives up the whole page when the process of any of its frames ends."""
        self.crashed, self.reusable = True, False

    async def _relay(self) -> None:
        sender = asyncio.create_task(self._send())
        failure: Exception = browser_lost()
        try:
            with suppress(ConnectionClosed):
                async for text in self._socket:
                    self._receive(json.loads(text))
        except Exception as bug:
            failure = bug
            raise
        finally:
            sender.cancel()
            for waiting in self._waiting.values():
                if not waiting.done():
                    waiting.set_exception(failure)

    async def _send(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                await self._socket.send(await self._outbox.get())

    def _receive(self, message: JsonObject) -> None:
        if "switch" in message:
            self.on_switch(message["switch"])
        elif "event" in message:
            self.heartbeats += message["event"]["type"] in ("written", "pulse")
            if self.on_event:
                self.on_event(message)
        elif (waiting := self._waiting.get(message["id"])) and not waiting.done():
            self.answers += 1
            if "error" in message:
                waiting.set_exception(RuntimeError(f"in the host page: {message['error']}"))
            else:
                waiting.set_result(message.get("value"))
