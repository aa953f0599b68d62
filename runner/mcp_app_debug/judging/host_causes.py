"""Names the knob behind a problem that a view has under one host and not under `spec`.

It changes no status. A knob is named only where the browser's own words, or an event, tie it to the problem.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from mcp_app_debug.evidence.observation import UNTOUCHED, ConsoleMessage, PageError, ViewCall, own
from mcp_app_debug.hosts.policy import declared_permissions
from mcp_app_debug.judging.declare import Evidence
from mcp_app_debug.judging.errors_seen import error_key, wording
from mcp_app_debug.judging.explored import in_use
from mcp_app_debug.judging.outcome import Blame, Outcome, Problem
from mcp_app_debug.protocol import dig
from mcp_app_debug.run import Status

_UNDEFINED_HOLDER = re.compile(r"of undefined \(reading '([\w$]+)'\)|Cannot destructure property '([\w$]+)'")
_MEMBERS_OF_FIELD = {
    "safeAreaInsets": ("top", "right", "bottom", "left"),
    "deviceCapabilities": ("touch", "hover"),
    "containerDimensions": ("width", "maxWidth", "height", "maxHeight"),
    "styles": ("variables", "css"),
    "toolInfo": ("tool", "id"),
}
_PLAIN_LISTENER = (
    'Listen with window.addEventListener("message", aFunction), and call no method of the event.'
)


class Cause(NamedTuple):
    knob: str
    fact: str
    """What the host does, as it would follow the host's name."""
    fix: str


def with_host_causes(e: Evidence, outcomes: Mapping[str, Outcome]) -> dict[str, Outcome]:
    if e.under_spec is e:
        return dict(outcomes)
    return {
        check: replace(it, every_problem=tuple(_explained(e, check, problem) for problem in it.every_problem))
        for check, it in outcomes.items()
    }


def _explained(e: Evidence, check: str, problem: Problem) -> Problem:
    if problem.status not in (Status.FAIL, Status.WARN):
        return problem
    cause = next(filter(None, (rule(e, check, problem) for rule in _RULES)), None)
    if cause is None:
        return problem
    blame = problem.blame or Blame()
    says = f"{blame.says} {e.profile.name} {cause.fact} ({cause.knob}).".lstrip()
    return replace(problem, fix=cause.fix, blame=replace(blame, says=says))


def _new_error(e: Evidence, problem: Problem) -> str:
    """The wording of the error that a problem is about, unless `spec` saw it too."""
    said, usual = problem.about, in_use(e.under_spec)
    if not isinstance(said, PageError | ConsoleMessage):
        return ""
    is_usual = error_key(said) in {*map(error_key, own(usual.errors)), *map(error_key, own(usual.console))}
    return "" if is_usual else wording(said)


def _member_of_undefined(error: str) -> str:
    return found[1] or found[2] if (found := _UNDEFINED_HOLDER.search(error)) else ""


def _wrapped_listener(e: Evidence, _check: str, problem: Problem) -> Cause | None:
    error, handshake = _new_error(e, problem), e.under_spec.main.handshake
    lacks_messages = problem.about in ("unready", "empty") and handshake.connected and not e.main.errors
    for how in (it.how for it in own(e.main.wrapped_listeners)):
        if how == "source" and lacks_messages:
            fact = "replaces window.parent, so event.source is not equal to it in window.onmessage"
        elif how == "object" and "listener is not a function" in error:
            fact = "calls each message listener as a function, and this one is a {handleEvent} object"
        elif how not in ("source", "object") and "Illegal invocation" in error:
            fact = f"hands message listeners a Proxy of the event, on which {how}() throws"
        else:
            continue
        return Cause("wrapsMessageListeners", fact, _PLAIN_LISTENER)
    return None


def _omitted_field(e: Evidence, _check: str, problem: Problem) -> Cause | None:
    error = _new_error(e, problem)
    member, html = re.escape(_member_of_undefined(error)), e.resource.html or ""
    omitted: dict[str, str] = dict.fromkeys(e.profile.omitted_context_fields, "omittedContextFields")
    for field, knob in (omitted | ({} if e.profile.tool_info else {"toolInfo": "toolInfo"})).items():
        is_its_member = member in _MEMBERS_OF_FIELD.get(field, ()) and field in html
        is_read = member and re.search(rf"\b{field}\.{member}\b", html)
        if error.startswith("TypeError") and (field in error or is_its_member or is_read):
            fix = f"Every field of hostContext is optional: read {field} with ?. and give it a default."
            return Cause(knob, f"sends no hostContext.{field}", fix)
    return None


def _withheld_permission(e: Evidence, check: str, problem: Problem) -> Cause | None:
    withheld = set(declared_permissions(e.resource.ui)) - set(e.profile.permissions)
    if check != "browser-apis" or problem.key not in withheld:
        return None
    return Cause("permissions", f"does not grant {problem.key}, though it is declared", problem.fix)


def _unlisted_tool(e: Evidence, check: str, problem: Problem) -> Cause | None:
    calls = [problem.about] if isinstance(problem.about, ViewCall) else in_use(e).calls
    refused = any(call.outcome == "not-routed" and call.upstream == problem.key for call in calls)
    if check != "tool-visibility" or not refused:
        return None
    return Cause("routesUnlistedTools", "refuses a call of an unlisted tool", problem.fix)


def _refused_fullscreen(e: Evidence, _check: str, problem: Problem) -> Cause | None:
    asked = any(
        it.method == "ui/request-display-mode" and dig(it.params, "mode") == "fullscreen"
        for it in e.main.messages
        if it.phase in UNTOUCHED
    )
    if not (asked and e.profile.fullscreen_needs_gesture and problem.about == "misfit"):
        return None
    fact = "refused its request for fullscreen, which followed no click or key press"
    return Cause("fullscreenNeedsGesture", fact, f"Make the view work inline too. {problem.fix}")


_RULES: tuple[Callable[[Evidence, str, Problem], Cause | None], ...] = (
    _wrapped_listener,
    _omitted_field,
    _withheld_permission,
    _unlisted_tool,
    _refused_fullscreen,
)
