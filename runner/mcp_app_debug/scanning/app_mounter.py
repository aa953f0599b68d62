"""Turns a column and a scenario into the plan of a mount, and has the browser carry it out."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from mcp_app_debug.evidence.app import App
from mcp_app_debug.evidence.observation import Observation
from mcp_app_debug.evidence.scenarios import BY_HAND, EXPLORE, FOLLOW, MAIN, Scenario
from mcp_app_debug.gather.plan import Endless, Lead, LongWait, MountPlan, SecondCall, ViewUsed
from mcp_app_debug.gather.sourcemaps.own_lines import OwnLines
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.readings.conditions import derived_result
from mcp_app_debug.judge.readings.explored import to_follow, walked
from mcp_app_debug.scanning.answers import MountServer, RecordedAnswers
from mcp_app_debug.scanning.events import ViewWaiting
from mcp_app_debug.scanning.lines_run import LineCounter, may_run_new_lines
from mcp_app_debug.scanning.run_context import RunContext


class AppMounter:
    def __init__(self, app: App, run: RunContext, answers: RecordedAnswers, second_call: SecondCall) -> None:
        self.second_call = second_call
        self._app, self._run, self._answers = app, run, answers
        self.artifacts = frozenset(artifact for check in run.checks for artifact in check.artifacts)
        self.clock_ms = 0
        """The time at which the views of two compared releases both start."""
        self.lines = LineCounter(OwnLines(run.settings, run.caller.redactor, run.locator))
        self._endless = Endless()
        self._waits_told: set[str] = set()

    async def observe(
        self,
        e: Evidence,
        scenario: Scenario,
        first: Evidence,
        on_used: Callable[[Observation], None] = lambda _: None,
    ) -> Observation:
        """`first` is the column that is mounted before the others. `on_used` hears of its main mount."""
        run, settings, is_main = self._run, self._run.settings, scenario is MAIN
        leads = is_main and e.profile is first.profile
        wants_video = settings.video or (settings.report_dir and not settings.no_video)
        counts_lines = not (run.for_a_test or settings.is_a_look) and may_run_new_lines(e, scenario, first)
        derived = derived_result(e, scenario.derived) if scenario.derived else None
        plan = MountPlan(
            settings=settings,
            profile=e.profile,
            survey=e.survey,
            app=e.app,
            resource=e.resource,
            reach_server=lambda: MountServer(self._answers),
            read_view=lambda tool: run.surveyor.view(tool, e.profile, twice=False),
            second_call=self.second_call,
            redactor=run.caller.redactor,
            secret_search=run.surveyor.search,
            scenario=scenario,
            leads=e.leads,
            artifacts=self.artifacts,
            main=None if is_main else e.main,
            lead=Lead(first.profile, first.main) if is_main and not leads else None,
            explored=walked(e) if scenario.walk in ("tour", "retrace") else None,
            other_hosts=tuple(it for it in run.hosts if it is not e.profile) if scenario is EXPLORE else (),
            to_follow=tuple(to_follow(e)) if scenario is FOLLOW else (),
            result=derived.result if derived else None,
            endless=self._endless,
            listener=partial(self._hear, on_used if leads else None),
            video=bool(wants_video) and is_main and settings.evidence == "full",
            stays_open=run.stays_open and scenario in (MAIN, BY_HAND),
            hurries=not run.for_a_test,
            ran_code_of=self.lines.ran_code_of if counts_lines else None,
        )
        seen = await (await run.mounts).observe(run.releases.planned(plan, e, self._answers, self.clock_ms))
        if leads:
            await self.lines.stop_without_map(e)
        return seen

    def _hear(self, on_used: Callable[[Observation], None] | None, event: ViewUsed | LongWait) -> None:
        match event:
            case ViewUsed(seen) if on_used:
                on_used(seen)
            case LongWait(what) if what not in self._waits_told:
                self._waits_told.add(what)
                self._run.listener(ViewWaiting(self._app.name, what))
