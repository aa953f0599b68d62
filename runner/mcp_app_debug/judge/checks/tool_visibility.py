"""Whether a view may call the tools that it calls.

Under `tools.listChanged`, a tool that is listed later in the run counts as listed.
"""

from __future__ import annotations

from mcp_app_debug.errors import suggest
from mcp_app_debug.evidence.observation import own
from mcp_app_debug.evidence.paths import made_up_in
from mcp_app_debug.evidence.survey import is_visible_to
from mcp_app_debug.judge.declare import check
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import (
    Outcome,
    Problem,
    not_applicable,
    worst,
)
from mcp_app_debug.judge.readings.explored import at, in_use, visit_of
from mcp_app_debug.judge.readings.failed_calls import MEND_THE_CALL, goes_unnoticed, how_it_ended
from mcp_app_debug.tooldefs.annotations import says_it_only_reads
from mcp_app_debug.util.text import clip, count

_CALL = "tools/call"


@check(
    "tool-visibility",
    "The view's tools are listed and visible to it",
    failing="The view calls a tool that it may not",
    fix='List every tool that the view calls, with "app" in _meta.ui.visibility.',
    needs="connection",
)
def tool_visibility(e: Evidence) -> Outcome:
    """Every tool that the view calls is in tools/list, and its visibility includes `app`."""
    calls = own(in_use(e).calls)
    tools = e.survey.tools_by_name | {call.upstream: call.announced for call in calls if call.announced}
    if not calls:
        return not_applicable("The view made no call.")
    accepted = {call.upstream for call in calls if call.outcome == "ok"}
    failures: list[Problem] = []
    warnings: list[Problem] = []
    for call in calls:
        name, visit = clip(call.upstream), visit_of(e, call)
        if call.upstream not in tools:
            near = suggest(call.upstream, tools)
            fix = 'List it, with _meta.ui.visibility ["app"] if the model should not see it.'
            seen = f'The view calls "{name}", which is not in tools/list.'
            seen += f" {near}" if near.startswith("Did") else ""
            why = "Hosts that route only listed tools refuse the call."
            problem = Problem(seen, why, fix, name, concerns=name)
            problem = at(e, visit, problem) if visit else problem
            routed = e.profile.routes_unlisted_tools and not call.failed_at_server
            (warnings if routed or goes_unnoticed(e, call) else failures).append(problem)
        elif not is_visible_to(tools[call.upstream], "app"):
            seen = f'The view calls "{name}", whose visibility lacks "app".'
            problem = Problem(
                seen,
                "A host must refuse that call.",
                'Add "app" to its _meta.ui.visibility.',
                name,
                concerns=name,
            )
            failures.append(at(e, visit, problem) if visit else problem)
        elif call.failed_at_server and not call.canned:
            seen, fix = how_it_ended(e, call), MEND_THE_CALL
            if visit and made_up_in(visit.path):
                # A search may find nothing for our words, and a tool that took another call has its reasons.
                if says_it_only_reads(tools[call.upstream]) or call.upstream in accepted:
                    continue
                seen += " We made up what was entered."
                fix += " If the entry is to blame, give the tool a case whose steps fill in the form."
            why = "Whatever the view wanted from it is missing."
            warnings.append(Problem(seen, why, fix, name, call, concerns=name))
    return worst(
        failures, warnings, f"{count(len(calls), 'call')}, each to a tool that apps may call."
    ).citing(_CALL)
