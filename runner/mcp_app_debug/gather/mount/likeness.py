"""Tells whether a view has behaved under this host just as under the lead, so that work need not repeat."""

from __future__ import annotations

import math

from mcp_app_debug.evidence.artifacts.layout import SizeLoop
from mcp_app_debug.evidence.artifacts.use import Steps
from mcp_app_debug.evidence.observation import Observation, own
from mcp_app_debug.gather.plan import MountPlan

_SIMILAR_WIDTH = 0.15
SHARED_APIS = (
    "BroadcastChannel",
    "Document.prototype.cookie",
    "Navigator.prototype.locks",
    "Navigator.prototype.serviceWorker",
    "Navigator.prototype.storage",
    "SharedWorker",
    "Worker",
    "caches",
    "cookieStore",
    "indexedDB",
    "localStorage",
    "openai",
    "sessionStorage",
)
"""Those by which one copy of a view can hear of another. A worker may use any of the rest, unseen."""


def is_like_the_lead(plan: MountPlan, seen: Observation) -> bool:
    """Sizes and colours aside, which differ under most hosts and which the picture shows."""
    if not (plan.lead and seen.screen and (usual := plan.lead.seen.screen)):
        return False
    return seen.screen.looks_like(usual) and _behaviour(seen) == _behaviour(plan.lead.seen)


def is_as_wide_as_the_lead(plan: MountPlan, seen: Observation) -> bool:
    """Roughly. In a much narrower or wider frame, the same content looks different."""
    if not (plan.lead and seen.screen and (usual := plan.lead.seen.screen)):
        return False
    return math.isclose(seen.screen.width, usual.width, rel_tol=_SIMILAR_WIDTH)


def keeps_to_itself(seen: Observation) -> bool:
    """It reached for none of `SHARED_APIS`. Only the main mount of a host that does not lead watches them."""
    return not any(it.name in SHARED_APIS for it in seen.reliances)


def _behaviour(seen: Observation) -> tuple[object, ...]:
    steps = seen.get(Steps)
    return (
        seen.handshake.connected,
        seen.lost,
        {error.message for error in own(seen.errors)},
        {(it.directive, it.blocked) for it in own(seen.violations) if not it.is_feature_test},
        {(call.upstream, call.outcome) for call in own(seen.calls)},
        {use.api for use in own(seen.api_uses)},
        seen.get(SizeLoop) is None,
        steps is not None and steps.failure is not None,
    )
