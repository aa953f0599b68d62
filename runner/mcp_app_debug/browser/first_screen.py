"""Takes the picture that checks judge, and gives a view that looks unfinished the time to finish."""

from __future__ import annotations

import time

from mcp_app_debug.browser.mount import Mount
from mcp_app_debug.evidence.observation import Snapshot

_GRACE_MS = 1000


def _undrawn(shown: Snapshot) -> bool:
    return bool(shown.canvases) and not shown.drawings


async def look(mount: Mount, *, patient: bool) -> Snapshot:
    """Settling cannot see a worker, a long timer or a fade, so a bad picture is always taken again."""
    shown = await mount.photograph()
    deadline = time.monotonic() + mount.plan.settings.timeout
    while (
        patient and (shown.blank or shown.loading_texts or shown.busy or _undrawn(shown)) and shown.height > 1
    ):
        mount.on_idle()
        left_ms = (deadline - time.monotonic()) * 1000
        state = await mount.ask_view("patience", waitMs=_GRACE_MS, horizonMs=left_ms)
        await mount.settle()
        shown = await mount.photograph()
        # A spinner beside real content may be there to stay.
        empty = shown.blank or shown.loading_texts or not shown.texts
        patient = bool(empty) and state["hopeful"] and left_ms > _GRACE_MS
    for _ in range(3):
        if not shown.flat and not (shown.contrast and shown.contrast.faint_characters):
            break
        await mount.settle(pulses=8)
        earlier, shown = shown, await mount.photograph()
        if earlier.digest == shown.digest:
            break
    return shown
