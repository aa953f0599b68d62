"""Whether the view copes with every order and outcome that a host may hand it.

A view that keeps loading after a cancellation is an INFO. So is one that needs `structuredContent` or
`_meta`, or that draws an empty result in place of the real one.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from mcp_app_debug.evidence.artifacts.lifecycle import EmptyResult, Teardown
from mcp_app_debug.evidence.artifacts.results import BeforeResult
from mcp_app_debug.evidence.observation import Observation, own
from mcp_app_debug.evidence.scenarios import (
    AT_ONCE_AGAIN,
    ERROR_RESULT,
    LATE,
    LATE_AGAIN,
    NO_META,
    NO_STRUCTURED,
)
from mcp_app_debug.judge.declare import check
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import Fact, Outcome, Problem, Symptom, could_not_run, failed, worst
from mcp_app_debug.judge.readings.crashes import crash_line, new_crashes
from mcp_app_debug.judge.readings.deliveries import MISHAPS, problem_in, trouble_after
from mcp_app_debug.judge.readings.errors_seen import is_about_device, is_about_permission
from mcp_app_debug.judge.readings.refusals import missing_result
from mcp_app_debug.judge.readings.result_values import own_meta
from mcp_app_debug.judge.readings.two_routes import EMPTY_RESULT, LATE_RESULT, where_routes_part
from mcp_app_debug.judge.readings.unfinished import unfinished

_LEGAL = "A host may do just that, so the view will fail for some users and not for others."
_BY_OPENAI = "Expect window.openai.toolOutput to be null, and draw again on each openai:set_globals event."


@check(
    "delivery",
    "The view copes with any legal delivery",
    failing="The view mishandles an error, a cancellation or a late result",
    fix="Register every handler before connecting, and draw from whatever has arrived so far.",
    needs="connection",
    watches_the_view=True,
    only_with="profile",
    once_a_view=True,
    artifacts=(BeforeResult, EmptyResult, Teardown),
)
def delivery(e: Evidence) -> Outcome:
    """The view survives a result at once or late, partial input, teardown, errors and cancellation."""
    if lack := missing_result(e):
        return could_not_run(f"There was no result to deliver: {lack}.", Symptom.NO_RESULT)
    thrown = [
        error for error in own(e.main.errors) if not (is_about_device(error) or is_about_permission(error))
    ]
    if e.main.screen is None or e.main.lost_in in ("load", "use") or thrown:
        return could_not_run("The view already fails in ordinary use.", Symptom.BROKEN)
    if unfinished(e, e.screen):
        return _only_when_late(e)
    result = e.app.call.result or {}
    pointless = {NO_META: not own_meta(result), NO_STRUCTURED: "structuredContent" not in result}
    if e.main.handshake.by_openai:  # It has no cancellation, and no text to fall back on.
        pointless = {scenario: scenario is not ERROR_RESULT for scenario in MISHAPS}
    mishaps = [scenario for scenario in MISHAPS if not pointless.get(scenario)]
    tried = ", ".join(MISHAPS[scenario][0] for scenario in mishaps)
    fine = f"It copes with a result at once, a late one after partial input, {tried}."
    failures = list(_failures(e))
    warnings = [problem for scenario in mishaps if (problem := trouble_after(e, scenario))]
    if not failures:
        warnings += where_routes_part(e, LATE_RESULT, EMPTY_RESULT)
    return worst(failures, warnings, fine)


def _only_when_late(e: Evidence) -> Outcome:
    late = e.mount(LATE)
    if late and late.screen and not unfinished(e, late.screen):
        again = e.mount(AT_ONCE_AGAIN)
        if again and again.screen and unfinished(e, again.screen):
            seen = "The view draws a late result, and twice missed one that came right after the handshake."
            problem = Problem(
                seen,
                _LEGAL,
                "Register the result handler before connecting.",
                "at once",
                again,
                establishes=Fact.MISSES_AN_EARLY_RESULT,
            )
            return failed(problem.showing("With the result at once", e.main.picture))
    return could_not_run("The view does not draw its result in any order.", Symptom.BROKEN)


def _failures(e: Evidence) -> Iterator[Problem]:
    """Only what went wrong twice in a row."""
    if _late_trouble(e, e.mount(LATE)) and (problem := _late_trouble(e, e.mount(LATE_AGAIN))):
        yield replace(problem, fix=_BY_OPENAI) if e.main.handshake.by_openai else problem
    again = e.mount(AT_ONCE_AGAIN) if new_crashes(e, e.main, "teardown") else None
    if again and (errors := new_crashes(e, again, "teardown")):
        seen = f"On teardown the view throws {crash_line(e, errors[0])}."
        why = "What it meant to save or stop is left undone, and the host may wait for its reply."
        yield problem_in(again, seen, why, "Mend the handler of ui/resource-teardown.", "teardown", errors[0])


def _late_trouble(e: Evidence, late: Observation | None) -> Problem | None:
    if not (late and late.handshake.connected):
        return None
    if errors := new_crashes(e, late, "load"):
        fix = "Expect any field of partial input to be absent or cut short, and the result to take its time."
        seen = f"Given partial input and no result yet, the view throws {crash_line(e, errors[0])}."
        return problem_in(late, seen, _LEGAL, fix, "partial input", errors[0])
    if errors := new_crashes(e, late, "result"):
        seen = f"Given a late result, the view throws {crash_line(e, errors[0])}."
        return problem_in(late, seen, _LEGAL, delivery.fix, "a late result", errors[0])
    if state := unfinished(e, late.screen) if late.screen else "stops responding":
        fix = "Draw when the result arrives, however long that takes."
        return problem_in(late, f"Given a late result, the view {state}.", _LEGAL, fix, "a late result")
    return None
