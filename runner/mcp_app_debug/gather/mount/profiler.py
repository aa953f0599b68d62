"""Has V8 say which blocks of a view's scripts ran."""

from __future__ import annotations

from contextlib import suppress

from playwright.async_api import CDPSession, Frame
from playwright.async_api import Error as PlaywrightError

from mcp_app_debug.evidence.ran_code import RanCode, with_blocks
from mcp_app_debug.gather.browser.origins import is_a_sandbox
from mcp_app_debug.gather.mount.inline_scripts import GIVEN_NAME

_MOST_GARBAGE = 24 << 20
"""In bytes."""


class Profiler:
    """A view that is lost adds nothing."""

    def __init__(self) -> None:
        self.ran: dict[str, RanCode] = {}
        """What to add to for each view, by the prefix of its inline scripts' names."""
        self._devtools: CDPSession | None = None

    @property
    def is_running(self) -> bool:
        return self._devtools is not None

    async def start(self, sandbox: Frame) -> None:
        """Before the view is written, since only code that is compiled from now on counts its blocks."""
        with suppress(PlaywrightError):
            self._devtools = await sandbox.page.context.new_cdp_session(sandbox)
            # Starting walks the heap, and keeps alive all that it finds there of earlier views.
            if (await self._devtools.send("Runtime.getHeapUsage"))["usedSize"] > _MOST_GARBAGE:
                await self._devtools.send("HeapProfiler.collectGarbage")
            await self._devtools.send("Profiler.enable")
            await self._devtools.send("Profiler.startPreciseCoverage", {"callCount": False, "detailed": True})

    async def stop(self) -> None:
        """Before the view is removed."""
        devtools, self._devtools = self._devtools, None
        ran, self.ran = self.ran, {}
        if devtools is None:
            return
        with suppress(PlaywrightError):
            for script in (await devtools.send("Profiler.takePreciseCoverage"))["result"]:
                url = script["url"]
                if (name := GIVEN_NAME.fullmatch(url)) and name["prefix"] in ran:
                    scripts, key = ran[name["prefix"]].inline, name["script"]
                elif url.startswith("http") and not is_a_sandbox(url):
                    scripts, key = next(iter(ran.values())).loaded, url
                else:
                    continue
                scripts[key] = with_blocks(scripts.get(key, b""), script["functions"])
            await devtools.detach()
