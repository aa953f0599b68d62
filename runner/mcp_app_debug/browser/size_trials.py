"""Finds out whether a view's size reports are caused by the resizing that they ask for."""

from __future__ import annotations

import math

from mcp_app_debug.browser.deliveries import notices
from mcp_app_debug.browser.mount import Mount
from mcp_app_debug.evidence.observation import NARROW_WIDTH, SizeLoop
from mcp_app_debug.hosts.context import container_dimensions, frame_width
from mcp_app_debug.hosts.params import SIZE_CHANGED
from mcp_app_debug.protocol import dig

_TRIALS = 4
_TALLEST = 100_000


def reported_heights(mount: Mount) -> list[float]:
    reports = [
        m for m in mount.seen.messages if m.method == SIZE_CHANGED and m.framing == "ok" and not m.problem
    ]
    return [height for report in reports if (height := dig(report.params, "height")) is not None]


async def find_size_loop(mount: Mount) -> SizeLoop | None:
    """A loop answers every resize with another report in the same direction, and is silent between them.

    An animation or a growing list also reports while the frame is left alone.
    """
    if mount.plan.profile.container.height or not (heights := reported_heights(mount)):
        return None
    last = heights[-_TRIALS:]
    in_a_run = len(set(last)) == _TRIALS and last in (sorted(last), sorted(last, reverse=True))
    if not in_a_run and math.ceil(heights[-1]) == (await mount.view.ask("place"))["height"]:
        return None
    applied = await mount.view.ask("hold")
    looping = await _every_resize_provokes(mount, applied)
    heights = reported_heights(mount)
    if not looping:
        await mount.view.ask("refit", room={"stopsRuns": False})
    else:
        await mount.view.ask("hold", height=applied)
    await mount.settle()
    start = mount.plan.profile.container.initial_height
    return (
        SizeLoop(start=start, end=round(heights[-1]), steps=len(heights), grows=heights[-1] > applied)
        if looping
        else None
    )


async def _every_resize_provokes(mount: Mount, applied: float) -> bool:
    await mount.settle()
    grows = reported_heights(mount)[-1] > applied
    for _ in range(_TRIALS):
        wanted = reported_heights(mount)[-1]
        await mount.view.ask("hold", height=min(max(wanted, 0), _TALLEST))
        await mount.settle()
        provoked = reported_heights(mount)[-1]
        if not (provoked > wanted if grows else provoked < wanted):
            return False
        await mount.settle()
        if reported_heights(mount)[-1] != provoked:
            return False
    return True


async def try_narrow(mount: Mount) -> None:
    await _set_width(mount, NARROW_WIDTH)
    narrow = await mount.describe()
    if narrow.scroll_width > narrow.width:
        await mount.settle(pulses=12)  # Charts redraw a little after a resize.
        narrow = await mount.photograph()
    mount.seen.narrow = narrow
    if mount.plan.stays_open:
        await _set_width(mount, frame_width(mount.plan.profile))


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
