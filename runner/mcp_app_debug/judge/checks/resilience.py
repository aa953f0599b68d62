"""What a view makes of a call that fails, is slow or is overtaken, and whether its arguments fit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from mcp_app_debug.evidence.artifacts.trials import Failure, Trial, Trials
from mcp_app_debug.evidence.observation import own
from mcp_app_debug.evidence.paths import Visit
from mcp_app_debug.evidence.sending import FAILURE_TEXT
from mcp_app_debug.judge.declare import check
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import Outcome, Problem, not_applicable, passed
from mcp_app_debug.judge.readings.crashes import crash_line
from mcp_app_debug.judge.readings.explored import at, case_for, explored, in_use, steps_of, visit_of
from mcp_app_debug.judge.readings.sent_arguments import misfits
from mcp_app_debug.judge.readings.source_lines import pointing_at
from mcp_app_debug.judge.readings.tried_calls import Mishandling, ended_on_the_older, mishandling, went_twice
from mcp_app_debug.protocol.names import JsonObject
from mcp_app_debug.run import Status
from mcp_app_debug.util.text import clip, count

_HOW = {"is-error": "an isError result", "rpc-error": "a JSON-RPC error", "http-500": "HTTP 500"}
_NOTICE = {
    "is-error": "Look at isError: such a result resolves like any other.",
    "rpc-error": "Catch the call's rejection.",
    "http-500": "Look at response.ok: fetch does not reject for a 500.",
}
_FAILED_RESULT = {"content": [{"type": "text", "text": FAILURE_TEXT}], "isError": True}
_SEEN_WHY_FIX = {
    Mishandling.BLANK: (
        "the view goes blank",
        "One failed call costs the user the whole view.",
        "Keep the screen, and say what failed.",
    ),
    Mishandling.LIKE_SUCCESS: (
        "the view looks just as it does after a success",
        "The user believes that it was done.",
        "Say that it failed, and undo what was shown in advance.",
    ),
    Mishandling.STILL_PENDING: (
        "the view stays just as it was while it waited",
        "The user never learns that it failed.",
        "End the wait, and say that it failed.",
    ),
    Mishandling.SILENT: (
        "the view ends its wait and says nothing",
        "The user cannot tell whether it was done.",
        "Say that it failed.",
    ),
    Mishandling.ENTRY_LOST: (
        "what was typed is gone",
        "The user has to type it all again.",
        "Clear the form only after a success.",
    ),
    Mishandling.NO_RETRY: (
        "the view offers no way to try again",
        "The user has to ask for the view anew.",
        "Keep the control, and enable it again in a finally block.",
    ),
}


@check(
    "resilience",
    "Calls may fail, be slow or be overtaken",
    failing="The view mishandles one of its calls",
    fix="Show a failure, disable a control while its write is open, and ignore a stale answer.",
    needs="connection",
    only_with="profile",
    once_a_view=True,
    artifacts=(Trials,),
)
def resilience(e: Evidence) -> Outcome:
    """Calls fit their schemas. The view shows a failure, sends no write twice and drops a stale answer."""
    mount = explored(e)
    trials = mount.get(Trials) if mount else None
    tried = [trial for trial in trials.made if trial.failures] if trials else []
    problems = list(_wrong_arguments(e))
    for trial in tried:
        assert mount
        # Only an answer of ours on the way to the call makes its trial one on built data.
        visit = replace(mount.visits[trial.visit], our_data=trial.our_data)
        line = next((call.named_at for call in mount.calls if call.upstream == trial.target), None)
        found = (find(e, trial, visit) for find in (_failed, _doubled, _overtaken))
        problems += [pointing_at(problem, line) for problem in found if problem]
    if problems:
        return Outcome(every_problem=tuple(problems))
    if tried:
        return passed(f"Made {count(len(tried), 'call')} fail or wait, and found nothing amiss.")
    if own(in_use(e).calls):
        return not_applicable("Its arguments fit their schemas. No call could be tried with other answers.")
    return not_applicable("The view made no call.")


def _called(e: Evidence, trial: Trial) -> str:
    if trial.channel == "tool":
        return f'its call of "{clip(trial.target, 80)}"'
    method, _, address = trial.target.partition(" ")
    return f"its {method} to {e.privacy.url(address)}"


def _with_case(e: Evidence, trial: Trial, visit: Visit, answer: JsonObject, steps: list[JsonObject]) -> str:
    """A case can answer only a tool, and for a request `at` gives the plain path."""
    if trial.channel == "http":
        return ""
    return case_for(e, visit, answers=[{"tool": trial.target, **answer}], steps=steps)


def _failed(e: Evidence, trial: Trial, visit: Visit) -> Problem | None:
    found = [(mishandling(e, trial, visit.path, failure), failure) for failure in trial.failures]
    worst = next((kind for kind in Mishandling if any(kind is it for it, _ in found)), None)
    if worst is None:
        return None
    failures = [failure for kind, failure in found if kind is worst]
    first, (what, why, fix) = failures[0], _SEEN_WHY_FIX[worst]
    how = " or ".join(_HOW[failure.kind] for failure in failures)
    seen = f"When {_called(e, trial)}{'' if visit.path else ', made on loading,'} gets {how}, {what}."
    error = next((error for failure in failures for error in failure.errors), None)
    if error:
        seen += f" It throws {crash_line(e, error)}."
    if worst in (Mishandling.BLANK, Mishandling.LIKE_SUCCESS, Mishandling.STILL_PENDING):
        fix = " ".join([*(_NOTICE[failure.kind] for failure in failures), fix])
    steps = [*steps_of(visit.path), {"do": "screenshot", "name": "After the failure"}]
    problem = Problem(
        seen,
        why,
        fix,
        f"{trial.target} {worst.value}",
        severity=Status.FAIL if worst is Mishandling.BLANK else Status.WARN,
        paste=_with_case(e, trial, visit, _as_an_answer(first), steps),
        origin=error,
    )
    return at(e, visit, problem.showing(f"After {_HOW[first.kind]}", first.sight.screen.png))


def _as_an_answer(failure: Failure) -> JsonObject:
    return {"result": _FAILED_RESULT} if failure.kind == "is-error" else {"error": {"message": FAILURE_TEXT}}


def _doubled(e: Evidence, trial: Trial, visit: Visit) -> Problem | None:
    if not (trial.doubled and went_twice(e, trial, visit.path)):
        return None
    *before, last = steps_of(visit.path)
    if trial.doubled.instead:
        last = trial.doubled.instead.step.model_dump(exclude_defaults=True)
    is_click = last["do"] == "click"
    twice = [last | {"do": "dblclick"}] if is_click else [last, last]
    steps = [*before, *twice, {"do": "expect", "tool": trial.target, "times": 1}]
    promise = "give the tool idempotentHint: true" if trial.channel == "tool" else "send an Idempotency-Key"
    problem = Problem(
        f"On a double {'click' if is_click else 'Enter'}, the view sends {_called(e, trial)} twice.",
        "While the server is slow, an impatient user does it twice.",
        f"Disable the control until the answer is there. If a repeat does no harm, {promise}.",
        f"{trial.target} twice",
        severity=Status.WARN,
        paste=_with_case(e, trial, visit, {"result": _FAILED_RESULT, "hold": True}, steps),
    )
    return at(e, visit, problem.showing("With both calls open", trial.doubled.sight.screen.png))


def _overtaken(e: Evidence, trial: Trial, visit: Visit) -> Problem | None:
    if not (trial.overtaken and ended_on_the_older(trial)):
        return None
    found = trial.overtaken
    late = {"tool": trial.target, "arguments": found.older}
    steps = [*steps_of((*visit.path, found.second)), {"do": "release", **late}]
    steps.append({"do": "screenshot", "name": "After the late answer"})
    problem = Problem(
        f"When {_called(e, trial)} with {e.privacy.json(found.older, 80)} is answered after the later "
        f"one with {e.privacy.json(found.newer, 80)}, the older answer ends up on the screen.",
        "The user sees the answer to something that they no longer ask.",
        "Number the calls, and ignore the answer to any but the latest.",
        f"{trial.target} overtaken",
        severity=Status.WARN,
        paste=_with_case(e, trial, visit, {"arguments": found.older, "hold": True}, steps),
    )
    problem = problem.showing("With the older answer last", found.ended.screen.png)
    return at(e, visit, problem.showing("With the answers in order", found.in_order.screen.png))


def _wrong_arguments(e: Evidence) -> Iterator[Problem]:
    for call, error in misfits(e):
        where = ".".join("[]" if isinstance(part, int) else part for part in error.absolute_path)
        wrong = f"it breaks {error.validator}" if e.privacy.shapes_only else clip(error.message, 200)
        problem = Problem(
            f'The view calls "{clip(call.upstream, 80)}" with arguments that its inputSchema refuses'
            f"{f', at {clip(where, 80)}' if where else ''}: {wrong}.",
            "A server or a host that checks arguments refuses the call.",
            "Send what the schema asks for, or mend the schema.",
            f"{call.upstream} arguments {where} {error.validator}",
            severity=Status.WARN,
        )
        visit = visit_of(e, call) or Visit(artifacts=e.main.artifacts)
        yield at(e, replace(visit, our_data=call.our_data), pointing_at(problem, call.named_at))
