"""The tools that a view calls."""

from __future__ import annotations

from mcp_app_debug.checks.handshake import never_connected
from mcp_app_debug.checks.hindrances import call_hindrance, hindrance, is_our_refusal, missing_result
from mcp_app_debug.errors import suggest
from mcp_app_debug.evidence.observation import ViewCall, own
from mcp_app_debug.evidence.survey import is_visible_to
from mcp_app_debug.hosts.aggregator import advertised_name, reveals_names
from mcp_app_debug.judging.declare import Evidence, check
from mcp_app_debug.judging.outcome import (
    Outcome,
    Problem,
    could_not_run,
    failed,
    not_applicable,
    passed,
    warned,
    worst,
)
from mcp_app_debug.text import clip, count

_CALL = "tools/call"
_DEAD = "The view looks alive, and its controls do nothing."
_SERVER_ERRORS = ("is-error", "rpc-error", "timeout")


def _judged(e: Evidence, calls: list[ViewCall]) -> list[ViewCall]:
    """Without the calls that we refused, and the server's errors after one: it may lack what was not sent."""
    judged, refused = [], False
    for call in calls:
        ours = is_our_refusal(e, call)
        refused |= ours
        if not (ours or call.outcome == "pending" or (refused and call.outcome in _SERVER_ERRORS)):
            judged.append(call)
    return judged


def _root_of(e: Evidence, call: ViewCall) -> str | None:
    if call.outcome == "bare":
        return e.root_among("aggregator-safe-tool-names")
    if call.outcome == "hidden" or call.upstream not in e.survey.tools_by_name:
        return e.root_among("tool-visibility")
    return e.root_among("tool-result") if call.upstream == e.app.name and not e.app.call.succeeded else None


def _how_it_ended(e: Evidence, call: ViewCall) -> str:
    if call.outcome in ("is-error", "rpc-error"):
        kind = "isError" if call.outcome == "is-error" else "the error"
        ending = f"returned {kind} {e.privacy.quote(call.detail)}"
    else:
        ending = "got no answer" if call.outcome == "timeout" else f"was refused with {clip(call.detail)}"
    return f'The view\'s call of "{clip(call.name)}" {ending}.'


@check(
    "tool-call",
    "App-initiated tools/call",
    fix="Mend the tool, or the name and arguments that the view sends.",
    needs="mount",
)
def tool_call(e: Evidence) -> Outcome:
    """If the view calls tools, on loading or on a click, at least one call succeeds."""
    calls = own(e.main.calls)
    if good := [call for call in calls if call.outcome == "ok"]:
        answer = "a canned result" if good[0].canned else "a result"
        return passed(
            f'The view called "{clip(good[0].name)}" and got {answer} ({count(len(calls), "call")}).'
        ).citing(_CALL)
    if e.main.handshake.ready_ms is None and not e.main.handshake.by_openai:
        problem = Problem(
            "The view never connected, so it can call no tool.", _DEAD, "Mend the handshake.", "never"
        )
        return never_connected(e, problem, "ui-ready")
    if not calls:
        return _no_calls(e)
    bad = _judged(e, calls)
    if not bad:
        return could_not_run(f"Not judged: {call_hindrance(e, e.main) or 'no call had ended yet'}.").citing(
            _CALL
        )
    made_up = e.app.call.origin == "invented" or e.app.call.withheld
    if made_up and not e.app.call.succeeded and all(call.outcome in _SERVER_ERRORS for call in bad):
        return could_not_run(
            f"{_how_it_ended(e, bad[0])} It had no real data to work from: {missing_result(e)}."
        )
    refused_our_click = all(call.phase == "use" and call.outcome in ("is-error", "rpc-error") for call in bad)
    if refused_our_click and e.main.clicked_unfilled and not e.settings.click:
        why = "We clicked with a field left empty, which a tool may rightly refuse."
        fix = "Give the tool a case whose steps fill in the form."
        return warned(Problem(_how_it_ended(e, bad[0]), why, fix)).citing(_CALL)
    unsupported = "Look at hostCapabilities.serverTools before calling, and show something without it."
    problems = [
        Problem(
            _how_it_ended(e, call),
            _DEAD,
            unsupported if call.outcome == "unsupported" else tool_call.fix,
            f"{call.upstream} {call.outcome}",
        )
        for call in bad
    ]
    roots = [_root_of(e, call) for call in bad]
    return failed(*problems).because_of(roots[0] if all(roots) else None).citing(_CALL)


def _no_calls(e: Evidence) -> Outcome:
    wanted, clicked = e.settings.click, e.main.clicked
    if not (wanted and e.settings.interact) or e.main.steps_run:
        after = f", not even after a click on {e.privacy.quote(clicked)}" if clicked is not None else ""
        return not_applicable(f"The view made no call{after}. A view need not make any.")
    if excuse := hindrance(e, e.main) or missing_result(e):
        return could_not_run(f"The click provoked no call, but {excuse}.")
    if clicked is None:
        fix = "Give --click the text of a visible control, and --tool the view that has it."
        problem = Problem(
            f'Nothing in the view reads "{wanted}".', "There was nothing to click.", fix, "not found"
        )
    else:
        fix = "Check the control's handler, or name another with --click."
        problem = Problem(f"A click on {e.privacy.quote(clicked)} provoked no call.", _DEAD, fix, "no call")
    return failed(problem).because_of(e.root_among("no-crash", "paints"))


@check(
    "tool-visibility",
    "The view's tools are listed and visible to it",
    fix='List every tool that the view calls, with "app" in _meta.ui.visibility.',
    needs="connection",
)
def tool_visibility(e: Evidence) -> Outcome:
    """Every tool that the view calls is in tools/list, and its visibility includes `app`."""
    calls, tools = own(e.main.calls), e.survey.tools_by_name
    if not calls:
        return not_applicable("The view made no call.")
    failures, warnings = [], []
    judged = {id(call) for call in _judged(e, calls)}
    for call in calls:
        name = clip(call.upstream)
        if call.upstream not in tools:
            near = suggest(call.upstream, tools)
            fix = 'List it, with _meta.ui.visibility ["app"] if the model should not see it.'
            fix += f" {near}" if near.startswith("Did") else ""
            why = "Hosts that route only listed tools refuse the call."
            failures.append(Problem(f'The view calls "{name}", which is not in tools/list.', why, fix, name))
        elif not is_visible_to(tools[call.upstream], "app"):
            seen = f'The view calls "{name}", whose visibility lacks "app".'
            failures.append(
                Problem(seen, "A host must refuse that call.", 'Add "app" to its _meta.ui.visibility.', name)
            )
        elif call.outcome in _SERVER_ERRORS and id(call) in judged:
            why = "Whatever the view wanted from it is missing."
            warnings.append(Problem(_how_it_ended(e, call), why, tool_call.fix, name))
    return worst(
        failures, warnings, f"{count(len(calls), 'call')}, each to a tool that apps may call."
    ).citing(_CALL)


@check(
    "aggregator-safe-tool-names",
    "Aggregator-safe tool names",
    fix=(
        "Take the name from hostContext.toolInfo.tool.name, or from tools/list. "
        "Do not write it into the view."
    ),
    spec_url="https://github.com/modelcontextprotocol/ext-apps/issues/745",
    needs="connection",
    only_with="rewrite",
)
def aggregator_safe_tool_names(e: Evidence) -> Outcome:
    """Behind a gateway that renames tools, the view calls them by the names that the host advertises."""
    if not e.profile.tool_name_rewrite:
        return not_applicable("This host renames no tools.", by_design=True)
    if not reveals_names(e.profile):
        return not_applicable(
            "This host offers neither toolInfo nor tools/list, so a view cannot know the name.",
            by_design=True,
        )
    calls = own(e.main.calls)
    if not calls:
        return not_applicable("The view made no call.")
    why = "A gateway answers -32043 for the bare name, so every call fails while the model's still work."
    if bare := [call.name for call in calls if advertised_name(e.profile, call.name) != call.name]:
        problems = [
            Problem(
                (
                    f'The view called "{clip(name)}", '
                    f'which the host advertises as "{clip(advertised_name(e.profile, name))}".'
                ),
                why,
                aggregator_safe_tool_names.fix,
                name,
            )
            for name in bare
        ]
        return failed(*problems).citing(_CALL)
    listed = any(message.method == "tools/list" for message in own(e.main.messages))
    source = "tools/list" if listed else "hostContext.toolInfo"
    return passed(
        f'The view called "{clip(calls[0].name)}", as {source} has it ({count(len(calls), "call")}, 0 bare).'
    )
