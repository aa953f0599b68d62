"""The view in a frame as narrow as a phone."""

from __future__ import annotations

from dataclasses import dataclass

from mcp_app_debug.browser.deliveries import notices
from mcp_app_debug.browser.gatherers import gatherer
from mcp_app_debug.browser.gatherers.size_loop import SizeLoop
from mcp_app_debug.browser.mount import Mount
from mcp_app_debug.evidence.screen import Screen
from mcp_app_debug.hosts.context import container_dimensions, frame_width

NARROW_WIDTH = 320


@dataclass(frozen=True)
class Narrow:
    screen: Screen


@gatherer(Narrow, order=70, phase="resize")
async def narrow(mount: Mount) -> Narrow | None:
    if mount.seen.get(SizeLoop):
        return None
    await _set_width(mount, NARROW_WIDTH)
    screen = await mount.describe()
    if screen.scroll_width > screen.width:
        await mount.settle(pulses=12)  # Charts redraw a little after a resize.
        screen = await mount.photograph()
    if mount.plan.stays_open:
        await _set_width(mount, frame_width(mount.plan.profile))
    return Narrow(screen)


async def _set_width(mount: Mount, width: int) -> None:
    profile = mount.plan.profile
    room = {
        key: width if key.lower().endswith("width") else size
        for key, size in container_dimensions(profile).items()
    }
    await mount.view.ask("refit", room={"width": width})
    for notice in notices(profile, "host-context-changed", {"containerDimensions": room}):
        mount.view.post(notice)
    await mount.settle(pulses=2)
