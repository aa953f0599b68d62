"""The user's own steps."""

from __future__ import annotations

from mcp_app_debug.browser.gatherers.steps import Steps
from mcp_app_debug.cases import Step
from mcp_app_debug.judging.declare import Evidence, check
from mcp_app_debug.judging.outcome import Outcome, Problem, could_not_run, failed, not_applicable, passed
from mcp_app_debug.text import count


@check(
    "steps",
    "The case's steps succeed",
    fix="Mend the view, or the step if the view was meant to change.",
    needs="connection",
    only_with="steps",
    artifacts=(Steps,),
)
def steps(e: Evidence) -> Outcome:
    """Each step of a case in the config succeeds, under every profile."""
    planned = e.app.case.steps
    if not planned:
        return not_applicable("This case has no steps.", by_design=True)
    failure = e.artifact(Steps).failure
    if e.main.lost and e.main.lost_in == "use" and not failure:
        return could_not_run("The view was gone before the steps ended.", "gone")
    if failure is None:
        return passed(f"{count(len(planned), 'step')} succeeded.")
    step = planned[failure.index]
    seen = f"Step {failure.index + 1} of {len(planned)}, {_worded(e, step)}: {failure.found}."
    seen += f"\nThe view reads {e.privacy.quote(failure.page_text, 300)}"
    key = step.model_dump_json(exclude_none=True)
    problem = Problem(seen, "A user cannot complete this flow.", steps.fix, key, "step")
    return failed(problem.showing(f"At step {failure.index + 1}", failure.png))


def _worded(e: Evidence, step: Step) -> str:
    if step.tool:
        return f'expect a call of "{step.tool}"' + (
            f" with {e.privacy.json(step.arguments)}" if step.arguments else ""
        )
    element = step.selector or " ".join(filter(None, [step.role, step.name and e.privacy.quote(step.name)]))
    given = step.key or (e.privacy.quote(step.text) if step.text else "")
    return " ".join(filter(None, [step.do, given, "in" if given and element else "", element]))
