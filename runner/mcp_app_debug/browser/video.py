"""Films the debug window. Nothing that goes wrong here may change a verdict."""

from __future__ import annotations

import asyncio
import base64
import itertools
import json
import time
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from mcp_app_debug.browser.host_page import HEIGHT, HostPage
from mcp_app_debug.evidence.observation import Observation
from mcp_app_debug.protocol import JsonObject

_SIZE = {"width": 960, "height": 600}
_FRAME_SECONDS, _SPARE_FRAME_SECONDS = 0.2, 0.6
_MOST_FRAMES = 150
# A mount is over in a moment, so each frame is shown long enough to be seen.
_SHORTEST_MS, _LONGEST_MS = 250, 1500
_ENCODE_SECONDS = 60


class Recorder:
    def __init__(self, host: HostPage, *, is_spare: bool) -> None:
        """A spare film is kept only if the view does something new, so it gets fewer frames."""
        self._host = host
        self._frame_seconds = _SPARE_FRAME_SECONDS if is_spare else _FRAME_SECONDS
        self._frames: list[tuple[float, str]] = []
        self._filming = False

    async def start(self) -> None:
        self._filming = True
        self._host.devtools.on("Page.screencastFrame", self._on_frame)
        options = {"format": "jpeg", "quality": 70, "maxWidth": _SIZE["width"], "maxHeight": _SIZE["height"]}
        with suppress(PlaywrightError):
            await self._host.devtools.send("Page.startScreencast", options)

    async def stop(self) -> None:
        if not self._filming:
            return
        self._filming = False
        self._host.devtools.remove_listener("Page.screencastFrame", self._on_frame)
        with suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(_ENCODE_SECONDS):
                await self._host.devtools.send("Page.stopScreencast")
                if self._host.reusable:
                    await self._host.set_height(HEIGHT)
                    last = await self._host.devtools.send(
                        "Page.captureScreenshot", {"format": "jpeg", "quality": 70}
                    )
                    self._frames.append((time.monotonic(), last["data"]))

    async def develop(self, seen: Observation) -> None:
        await self.stop()
        if not self._frames:
            return
        gaps = [
            round((later - earlier) * 1000) for (earlier, _), (later, _) in itertools.pairwise(self._frames)
        ]
        lengths = [min(max(gap, _SHORTEST_MS), _LONGEST_MS) for gap in [*gaps, _LONGEST_MS]]
        frames = [(ms, jpeg) for ms, (_, jpeg) in zip(lengths, self._frames, strict=True)]
        webm = None
        with suppress(RuntimeError, TimeoutError):
            async with asyncio.timeout(_ENCODE_SECONDS):
                with self._host.origins.parcel(json.dumps(frames)) as parcel:
                    webm = await self._host.ask("encodeWebm", parcels={"frames": parcel}, **_SIZE)
        if webm:
            seen.webm = base64.b64decode(webm)
        else:
            seen.frames = [(ms, base64.b64decode(jpeg)) for ms, jpeg in frames]

    async def _on_frame(self, frame: JsonObject) -> None:
        # The window is stretched for a moment to photograph a tall view.
        stretched = self._host.page.viewport_size and frame["metadata"]["deviceHeight"] > HEIGHT
        if len(self._frames) < _MOST_FRAMES and not stretched:
            self._frames.append((time.monotonic(), frame["data"]))
        await asyncio.sleep(self._frame_seconds)  # Chromium sends the next when this one is acknowledged.
        with suppress(PlaywrightError):
            await self._host.devtools.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})
