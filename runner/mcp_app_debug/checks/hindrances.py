"""Ways in which the run, and not the app, kept a view from working. What follows from them is no FAIL."""

from __future__ import annotations

from mcp_app_debug.checks.addresses import is_local
from mcp_app_debug.checks.declare import Evidence
from mcp_app_debug.evidence.observation import Observation, Request, ViewCall, own
from mcp_app_debug.evidence.privacy import origin_of
from mcp_app_debug.hosts.aggregator import reveals_names

_NO_NETWORK = (
    "NAME_NOT_RESOLVED",
    "NAME_RESOLUTION",
    "INTERNET_DISCONNECTED",
    "UNREACHABLE",
    "PROXY",
    "TUNNEL",
)
CODE_KINDS = ("script", "stylesheet")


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
    unknowable = call.outcome == "bare" and not reveals_names(e.profile)
    return unknowable or call.outcome in ("withheld", "unrecorded")


def network_hindrance(e: Evidence, seen: Observation) -> str | None:
    needed = (r for r in own(seen.requests) if r.kind not in ("image", "font", "media") and is_cut_off(e, r))
    if request := next(needed, None):
        blocker = "--offline blocks" if e.settings.offline else "this machine cannot reach"
        return f"the view needs {origin_of(request.url)}, which {blocker} (--route can stand in for it)"
    return None


def call_hindrance(e: Evidence, seen: Observation) -> str | None:
    call = next((call for call in own(seen.calls) if is_our_refusal(e, call)), None)
    if call is None:
        return None
    if call.outcome == "bare":
        return "this host gives a view no way to learn the gateway's names for tools"
    if call.outcome == "unrecorded":
        return f'there is no recorded answer to its call of "{call.upstream}"'
    return (
        f'its call of "{call.upstream}" was not sent, '
        f"because {call.detail} (--allow-tool {call.upstream} sends it)"
    )


def hindrance(e: Evidence, seen: Observation) -> str | None:
    return network_hindrance(e, seen) or call_hindrance(e, seen)


def missing_result(e: Evidence) -> str | None:
    """Why the view got no successful result."""
    call = e.app.call
    if call.withheld:
        return f"the tool was not called, because {call.withheld}"
    if call.timed_out:
        return "the tool did not answer"
    return None if call.succeeded else "the tool answered with an error"
