"""Takes a view through one scenario: delivers the tool's data, and lets each gatherer have its turn."""

from __future__ import annotations

import asyncio
import math

from mcp_app_debug.browser.deliveries import input_notices, outcome_notices
from mcp_app_debug.browser.gatherers import RESULT_SENT, USE_ENDED, VIDEO_ENDED, all_gatherers
from mcp_app_debug.browser.mount import Mount
from mcp_app_debug.browser.scenarios import MAIN
from mcp_app_debug.browser.video import Camera


async def play(mount: Mount, camera: Camera) -> None:
    plan, scenario = mount.plan, mount.plan.scenario
    late = scenario.delivery == "late"
    outcome = outcome_notices(plan.profile, plan.app.call, scenario)
    await mount.open(input_notices(plan.profile, plan.app.call, streamed=late) + ([] if late else outcome))
    await mount.settle()
    await _gather(mount, 0, RESULT_SENT)
    if late:
        mount.phase = "result"
        for notice in outcome:
            mount.view.post(notice)
        await mount.settle()
    mount.seen.settled_ms = mount.log.now_ms
    await _gather(mount, RESULT_SENT, USE_ENDED)
    plan.on_used(mount.seen)
    if scenario.full_window or (plan.settings.full_window and scenario.used):
        mount.on_idle()
        await asyncio.sleep(max(0, plan.settings.timeout - mount.log.now_ms / 1000))
        await mount.flush()
    if scenario is MAIN:
        await mount.events.explain_opaque_failures()
    await _gather(mount, USE_ENDED, VIDEO_ENDED)
    await camera.stop()
    await _gather(mount, VIDEO_ENDED, math.inf)


async def _gather(mount: Mount, start: float, end: float) -> None:
    plan = mount.plan
    for each in all_gatherers():
        wanted = each.always or (each.artifact in plan.artifacts and mount.seen.handshake.connected)
        if start <= each.order < end and wanted and each.runs_in(plan.scenario):
            if each.phase:
                mount.phase, mount.action = each.phase, ""
            if (artifact := await each.gather(mount)) is not None:
                mount.seen.artifacts[each.artifact] = artifact
