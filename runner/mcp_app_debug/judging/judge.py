"""Runs the checks over one app's evidence under one profile, and settles which failure is the root."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mcp_app_debug.checks.hindrances import network_hindrance
from mcp_app_debug.evidence.observation import Scenario
from mcp_app_debug.judging.declare import Check, Evidence
from mcp_app_debug.judging.outcome import Outcome, Problem, could_not_run
from mcp_app_debug.run import Status


class Judge:
    """A check is judged when it is first asked for, so it may ask whether another has failed."""

    def __init__(
        self, checks: Sequence[Check], evidence: Evidence, known: Mapping[str, Outcome] | None = None
    ) -> None:
        self._checks = {check.id: check for check in checks}
        self._evidence = replace(evidence, failed=self._failed)
        self._outcomes = dict(known or {})
        self._open: set[str] = set()

    def outcomes(self) -> dict[str, Outcome]:
        outcomes = {id: self._with_first_cause(self.outcome(id)) for id in self._checks}
        for symptom in [outcomes[id] for id in ("ui-ready", "paints") if id in outcomes]:
            if (root := symptom.caused_by) and root not in _ALWAYS_DISABLING:
                outcomes[root] = replace(outcomes[root], disables_view=True)
        return outcomes

    def wanted_scenarios(self) -> list[Scenario]:
        if not self._evidence.main.handshake.connected:
            return []
        wanted = (scenario for check in self._checks.values() for scenario in check.scenarios(self._evidence))
        return [scenario for scenario in dict.fromkeys(wanted) if scenario not in self._evidence.further]

    def outcome(self, id: str) -> Outcome:
        if id not in self._outcomes:
            self._open.add(id)
            check = self._checks[id]
            self._outcomes[id] = self._at_its_level(check, self._unmet(check) or check.judge(self._evidence))
            self._open.remove(id)
        return self._outcomes[id]

    def _failed(self, id: str) -> bool:
        """Only a failure of its own counts: one that --require made of a SKIP explains nothing."""
        if id not in self._checks or id in self._open:
            return False
        outcome = self.outcome(id)
        return outcome.status is Status.FAIL and not outcome.promoted

    def _unmet(self, check: Check) -> Outcome | None:
        e = self._evidence
        if check.needs != "survey" and not e.resource.mountable:
            return could_not_run("There was no view to mount.", root=e.root_among("resource-uri"))
        if check.needs == "connection" and not e.main.handshake.connected:
            because = network_hindrance(e, e.main)
            return could_not_run(
                f"The view never connected{f': {because}' if because else ''}.", root=_AWAITS_ROOT
            )
        return None

    def _at_its_level(self, check: Check, outcome: Outcome) -> Outcome:
        level = self._evidence.settings.levels.get(check.id)
        if level == "warn" and outcome.status is Status.FAIL:
            return replace(outcome, status=Status.WARN, host_limit=False)
        if level == "require" and outcome.status in (Status.WARN, Status.SKIP) and not outcome.by_design:
            why = f"{check.id} is required, so it must run and pass."
            problems = outcome.problems or (
                Problem(outcome.detail, why, f"Let it run, or drop --require {check.id}.", "required"),
            )
            return replace(outcome, status=Status.FAIL, skip=None, problems=problems, promoted=True)
        return outcome

    def _with_first_cause(self, outcome: Outcome) -> Outcome:
        root = outcome.caused_by
        if root == _AWAITS_ROOT:
            root = self._evidence.root_among("ui-initialize", "ui-ready")
        visited = set()
        while root in self._checks and root not in visited and self._failed(root):
            visited.add(root)
            root = self.outcome(root).caused_by or root
        return outcome.because_of(root if root in self._checks else None)


# The handshake's checks ask the others for their cause, so a SKIP that follows from them is resolved last.
_AWAITS_ROOT = "the handshake"
_ALWAYS_DISABLING = ("resource-uri", "ui-initialize", "ui-ready", "delivery")
