"""Ways in which the run, and not the app, kept a view from working. What follows from them is no FAIL."""

from __future__ import annotations

from collections.abc import Iterable

from mcp_app_debug.checks.addresses import is_local
from mcp_app_debug.evidence.observation import Observation, Phase, Request, ViewCall, own
from mcp_app_debug.evidence.privacy import origin_of
from mcp_app_debug.hosts.aggregator import reveals_names
from mcp_app_debug.judging.declare import Evidence

_NO_NETWORK = (
    "NAME_NOT_RESOLVED",
    "NAME_RESOLUTION",
    "INTERNET_DISCONNECTED",
    "UNREACHABLE",
    "PROXY",
    "TUNNEL",
)
CODE_KINDS = ("script", "stylesheet")
LOOK_KINDS = ("stylesheet", "image", "media")
"""Without these a view looks wrong, and its code still runs."""
_NEEDED_KINDS = ("script", "fetch", "xhr", "eventsource", "websocket", "document", "other")


def is_cut_off(e: Evidence, request: Request) -> bool:
    """Whether the request failed for want of a network.

    With a network, a script on a host that cannot be found is the app's fault.
    """
    failure = request.failure or ""
    if not any(sign in failure for sign in _NO_NETWORK):
        return False
    if e.settings.offline or "INTERNET_DISCONNECTED" in failure:
        return True
    return request.kind not in CODE_KINDS and not is_local(request.url)


def is_our_refusal(e: Evidence, call: ViewCall) -> bool:
    if call.outcome == "timeout":
        second = e.app.second_call
        return bool(call.upstream == e.app.name and second and second.timed_out and second.withheld)
    unknowable = call.outcome == "bare" and not reveals_names(e.profile)
    return unknowable or call.outcome in ("withheld", "unrecorded")


def network_hindrance(
    e: Evidence, seen: Observation, by: Phase = "use", kinds: Iterable[str] = _NEEDED_KINDS
) -> str | None:
    """Here and below, `by` is the phase of what is to be excused. Nothing later can have caused it."""
    needed = (r for r in own(seen.requests, by) if r.kind in kinds and is_cut_off(e, r))
    if request := next(needed, None):
        blocker = "--offline blocks" if e.settings.offline else "this machine cannot reach"
        return f"the view needs {origin_of(request.url)}, which {blocker} (--route can stand in for it)"
    return None


def call_hindrance(e: Evidence, seen: Observation, by: Phase = "use") -> str | None:
    call = next((call for call in own(seen.calls, by) if is_our_refusal(e, call)), None)
    if call is None:
        return None
    if call.outcome == "bare":
        return "this host gives a view no way to learn the gateway's names for tools"
    if call.outcome == "timeout":
        return f'"{call.upstream}" is not called again, because it did not answer for a value that we made up'
    if call.outcome == "unrecorded":
        return f'there is no recorded answer to its call of "{call.upstream}"'
    return (
        f'its call of "{call.upstream}" was not sent, '
        f"because {call.detail} (--allow-tool {call.upstream} sends it)"
    )


def hindrance(e: Evidence, seen: Observation, by: Phase = "use") -> str | None:
    return network_hindrance(e, seen, by) or call_hindrance(e, seen, by)


def missing_result(e: Evidence) -> str | None:
    """Why the view got no successful result."""
    call = e.app.call
    if call.withheld:
        return f"the tool was not called, because {call.withheld}"
    if call.timed_out:
        return "the tool did not answer"
    return None if call.succeeded else "the tool answered with an error"
