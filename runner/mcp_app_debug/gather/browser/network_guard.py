"""Stops every HTTP request that may write, in the whole browser, until its mount has decided on it."""

from __future__ import annotations

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Protocol

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from mcp_app_debug.evidence.sending import READING_METHODS
from mcp_app_debug.gather.browser.intercepted import HOLD, Handling, InterceptedRequest

# The only kinds of request that can have another method than GET.
GUARDED_KINDS = ("XHR", "Fetch", "Ping", "Document", "CSPViolationReport", "Other")


class Guarded(Protocol):
    """One mount."""

    page: Page
    origins: set[str]
    """Those of its sandboxes."""

    @property
    def is_used_by_hand(self) -> bool: ...

    def has_built_value(self, url: str) -> bool: ...

    async def handle(self, request: InterceptedRequest) -> Handling: ...


class NetworkGuard:
    def __init__(self, nowhere: str) -> None:
        self._nowhere = nowhere
        self._mounts: list[Guarded] = []

    def watch(self, mount: Guarded) -> None:
        self._mounts.append(mount)

    def forget(self, mount: Guarded) -> None:
        self._mounts.remove(mount)

    async def stop(self, paused: dict[str, Any]) -> Handling | None:
        """What holds or answers a paused request. None if it may be sent."""
        if paused["request"]["url"].startswith(self._nowhere):
            return Handling()
        handling = await self._handling_of(paused)
        if handling is HOLD:  # A paused request would go on its way when DevTools lets go.
            return Handling(params={"url": self._nowhere})
        return None if handling == Handling() else handling

    async def _handling_of(self, paused: dict[str, Any]) -> Handling:
        if paused["request"]["method"] not in READING_METHODS:
            return await self._handle(InterceptedRequest.of(paused))
        is_watched = paused["resourceType"] in GUARDED_KINDS
        if is_watched and any(mount.has_built_value(paused["request"]["url"]) for mount in self._mounts):
            return await self._handle_read(InterceptedRequest.of(paused))
        return Handling()

    async def _handle(self, request: InterceptedRequest) -> Handling:
        if mount := await self._mount_of(request):
            return await mount.handle(request)
        # It comes from a view that is gone, or from a window that a view has opened.
        return Handling() if any(it.is_used_by_hand for it in self._mounts) else HOLD

    async def _handle_read(self, request: InterceptedRequest) -> Handling:
        """It may be another mount's, to which the value is a real one."""
        mount = await self._mount_of(request)
        return await mount.handle(request) if mount and mount.has_built_value(request.url) else Handling()

    async def _mount_of(self, request: InterceptedRequest) -> Guarded | None:
        mount = next((it for it in self._mounts if request.origin in it.origins), None)
        return mount or await self._mount_with_frame(request.frame_id)

    async def _mount_with_frame(self, frame_id: str) -> Guarded | None:
        """A nested frame has an origin of its own, and a strict sandbox has none."""
        for mount in list(self._mounts):
            if frame_id in await _frame_ids(mount.page):
                return mount
        return None


async def _frame_ids(page: Page) -> set[str]:
    ids: set[str] = set()
    for frame in page.frames[1:]:
        with suppress(PlaywrightError):  # Only the first frame of each process has a session.
            session = await page.context.new_cdp_session(frame)
            trees = [(await session.send("Page.getFrameTree"))["frameTree"]]
            await session.detach()
            for tree in trees:
                ids.add(tree["frame"]["id"])
                trees += tree.get("childFrames", ())
    return ids


@contextmanager
def network_guard() -> Iterator[NetworkGuard]:
    with socket.create_server(("127.0.0.1", 0)) as never_answers:
        yield NetworkGuard(f"http://127.0.0.1:{never_answers.getsockname()[1]}/")
