"""Mounts a second copy of the view in the same page, with a marked result."""

from __future__ import annotations

import secrets
from dataclasses import dataclass

from mcp_app_debug.browser.deliveries import input_notices, outcome_notices
from mcp_app_debug.browser.gatherers import gatherer
from mcp_app_debug.browser.mount import Mount
from mcp_app_debug.evidence.observation import Handshake


@dataclass(frozen=True)
class SecondInstance:
    handshake: Handshake
    leaks: tuple[str, ...] = ()
    """The channels by which its result reached the first instance."""


@gatherer(SecondInstance, order=80, phase="second")
async def second_instance(mount: Mount) -> SecondInstance | None:
    plan, call = mount.plan, mount.plan.app.call
    if plan.profile.max_concurrent_instances < 2 or not plan.resource.reads_twice:
        return None
    mount.marker = secrets.token_hex(8)
    await mount.view.ask("watchFor", marker=mount.marker)
    second = await mount.open(
        input_notices(plan.profile, call) + outcome_notices(plan.profile, call, plan.scenario, mount.marker)
    )
    await mount.settle(second)
    await mount.settle(pulses=2)
    mount.host.tell("close", instance=1)
    return SecondInstance(second.bridge.handshake, tuple(dict.fromkeys(mount.leaks)))
