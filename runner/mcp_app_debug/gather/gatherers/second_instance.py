"""Mounts a second copy of the view in the same page, with a marked result."""

from __future__ import annotations

import secrets
from dataclasses import replace

from mcp_app_debug.evidence.artifacts.lifecycle import SecondInstance
from mcp_app_debug.gather.gatherers import gatherer
from mcp_app_debug.gather.mount.deliveries import input_notices, outcome_notices
from mcp_app_debug.gather.mount.likeness import is_like_the_lead, keeps_to_itself
from mcp_app_debug.gather.mount.record import Record
from mcp_app_debug.gather.mount.stage import Stage
from mcp_app_debug.gather.mount.waiting import Waiting
from mcp_app_debug.gather.plan import MountPlan
from mcp_app_debug.hosts.descriptor import Profile


@gatherer(SecondInstance, order=80, phase="second")
async def second_instance(
    plan: MountPlan, record: Record, stage: Stage, wait: Waiting
) -> SecondInstance | None:
    call = plan.app.call
    if plan.profile.max_concurrent_instances < 2 or not plan.resource.reads_twice:
        return None
    if known := _as_under_the_lead(plan, record):
        return known
    await stage.stop_drawing()
    stage.marker = secrets.token_hex(8)
    await stage.view.ask("watchFor", marker=stage.marker)
    second = await stage.open(
        input_notices(plan.profile, call) + outcome_notices(plan.profile, call, plan.scenario, stage.marker)
    )
    await wait.settle(second)
    await wait.settle(pulses=2)
    stage.host.tell("close", instance=1)
    return SecondInstance(second.bridge.handshake, tuple(dict.fromkeys(stage.leaks)))


def _as_under_the_lead(plan: MountPlan, record: Record) -> SecondInstance | None:
    """Only a clean trial is taken over, and only by a host that cannot differ for this view."""
    lead = plan.lead
    if not (lead and (trial := lead.seen.get(SecondInstance))):
        return None
    is_clean = trial.handshake.connected and not trial.leaks
    shares_alike = _channels(plan.profile) == _channels(lead.profile) or keeps_to_itself(record.seen)
    if is_clean and shares_alike and is_like_the_lead(plan, record.seen):
        return replace(trial, tried_under=lead.profile.name)
    return None


def _channels(host: Profile) -> tuple[object, ...]:
    """All that a host decides about what instances share, and about how a result reaches them."""
    return (
        not host.has_opaque_origin,
        host.window_openai,
        host.wraps_message_listeners,
        host.missing_apis,
        host.dropped_result_fields,
        host.sends_data_before_initialized,
        host.tool_info,
    )
