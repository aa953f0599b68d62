"""Sends the mounted view the result of the tool's second call."""

from __future__ import annotations

from dataclasses import dataclass

from mcp_app_debug.browser.deliveries import outcome_notices
from mcp_app_debug.browser.gatherers import gatherer
from mcp_app_debug.browser.mount import Mount


@dataclass(frozen=True)
class Redelivery:
    ms: float


@gatherer(Redelivery, order=55, phase="redelivery")
async def redelivery(mount: Mount) -> Redelivery | None:
    plan, second = mount.plan, mount.plan.app.second_call
    if not (second and second.succeeded and plan.profile.redelivers_tool_result):
        return None
    started = mount.log.now_ms
    for notice in outcome_notices(plan.profile, second, plan.scenario):
        mount.view.post(notice)
        await mount.flush()
        delivered = Redelivery(mount.log.now_ms - started)
        await mount.settle(pulses=2)
        return delivered
    return None
