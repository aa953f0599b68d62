"""One app from its survey to its findings."""

from __future__ import annotations

import asyncio
import time
from dataclasses import replace

from mcp_app_debug.config.cases import Case
from mcp_app_debug.errors import ServerError
from mcp_app_debug.evidence.app import App
from mcp_app_debug.evidence.artifacts.lifecycle import SecondInstance
from mcp_app_debug.evidence.scenarios import BY_HAND
from mcp_app_debug.evidence.survey import AppSurvey, ModelCall
from mcp_app_debug.gather.plan import MountPlan
from mcp_app_debug.hosts.descriptor import Profile
from mcp_app_debug.judge.checks.tool_result_redelivery import tool_result_redelivery
from mcp_app_debug.judge.evidence import Columns, Evidence
from mcp_app_debug.protocol.names import view_uri
from mcp_app_debug.run import AppRun
from mcp_app_debug.scanning.answers import RecordedAnswers
from mcp_app_debug.scanning.app_mounter import AppMounter
from mcp_app_debug.scanning.display_modes import as_opened, case_under
from mcp_app_debug.scanning.events import AppGathered
from mcp_app_debug.scanning.finish_app import finish_app
from mcp_app_debug.scanning.model_calls import ModelCalls
from mcp_app_debug.scanning.planner import Planner
from mcp_app_debug.scanning.rounds.kept_mounts import KeptMounts
from mcp_app_debug.scanning.rounds.memory import Opening
from mcp_app_debug.scanning.run_context import RunContext
from mcp_app_debug.scanning.shared_views import TriedInFull
from mcp_app_debug.util.shared_task import shared_task


class NoDataYetError(Exception):
    """The app's tool had nothing to give, and the use of other views may change that."""

    def __init__(self, *, can_be_used: bool) -> None:
        self.can_be_used = can_be_used
        """It got an empty list, and not a refusal, so its own view may be the one that makes records."""


class AppRunner:
    def __init__(self, app: App, run: RunContext, *, waits_for_data: bool = False) -> None:
        self._waits_for_data = waits_for_data
        self.answers = RecordedAnswers(app, run.caller)
        self._app, self._run, self._settings = app, run, run.settings
        self._mounter = AppMounter(app, run, self.answers, self._second_call)
        self._calls = ModelCalls(app, run.caller)
        # Other checks read the second result too, but only this one may ask for the call.
        self._calls_again = any(check.id == tool_result_redelivery.id for check in run.checks)
        self._second: asyncio.Future[ModelCall | None] | None = None
        self._resumed: AppSurvey | None = None
        self._tool_is_free = asyncio.Event()
        self._columns = Columns()
        self._leader = 0
        self.is_unchanged = False
        """Its mounts are those of an earlier round of --watch."""

    async def run(self) -> AppRun:
        try:
            await self._survey()
            self._columns = await self._kept_columns() or await self._mounted_columns()
        finally:
            self._tool_is_free.set()
            if self._second:
                self._second.cancel()
            if not self._run.stays_open:
                self.answers.close()
        self._run.listener(AppGathered(self._columns, self._run.caller.redactor))
        await self._mounter.lines.place_calls(self._columns.lead)
        lines = await self._mounter.lines.count(self._columns.lead)
        return await finish_app(self._app, self._columns, lines, self._run)

    def has_mounted(self, plan: MountPlan) -> bool:
        return any(plan.app.call is e.app.call for e in self._columns)

    async def open_window(self, host: Profile, case: Case) -> None:
        """One more mount, with the result that the run got, for the user to try by hand."""
        first, resource = self._columns[0], await self._run.surveyor.view(self._app.tool, host, twice=False)
        if not resource.mountable:
            raise ServerError(f"{host.name} finds no view that it can mount.", "Choose another host.")
        app = replace(first.app, case=case_under(case, host))
        column = replace(first, profile=host, app=app, resource=resource)
        await self._mounter.observe(column, BY_HAND, self._columns[self._leader])

    async def _kept_columns(self) -> Columns | None:
        rounds = self._run.rounds
        kept = rounds.mounts.get((self._app.name, self._app.case_name)) if rounds else None
        if not (rounds and kept and await kept.still_hold(self._columns, self.answers, self._second_call)):
            return None
        rounds.unchanged += 1
        self.is_unchanged, self._mounter.lines.ran = True, kept.ran_code
        return kept.judged_with(self._columns)

    async def _mounted_columns(self) -> Columns:
        columns = await Planner(self._app, self._run, self.answers, self._mounter, self._columns).gather()
        if rounds := self._run.rounds:
            kept = KeptMounts(columns, self.answers, self._mounter.lines.ran)
            rounds.mounts[self._app.name, self._app.case_name] = kept
        return columns

    async def _call_tool(self) -> AppSurvey:
        app, rounds = self._app, self._run.rounds
        is_limited = not self._settings.disposable
        if rounds and is_limited and (earlier := rounds.to_resume(app)):
            self.answers.resume(earlier.answers)
            surveyed = self._resumed = replace(earlier.surveyed, tool=app.tool)
        else:
            if rounds:
                rounds.about_to_open(app, self.answers)
            surveyed = await self._calls.first()
        self.answers.opened_with(surveyed.call)
        if rounds:
            rounds.opened(app, Opening(surveyed, self.answers))
        return surveyed

    def _second_call(self) -> asyncio.Future[ModelCall | None]:
        self._second = self._second or shared_task(self._call_tool_again())
        return self._second

    async def _call_tool_again(self) -> ModelCall | None:
        if self._resumed:
            second = self._resumed.second_call
        else:
            second = await self._calls.second() if self._calls_again else None
        self._tool_is_free.set()
        if rounds := self._run.rounds:
            surveyed = replace(self._columns.lead.app, case=self._app.case, second_call=second)
            rounds.opened(self._app, Opening(surveyed, self.answers))
        return second

    async def _wait_for_earlier_cases(self) -> None:
        """Their second call must not come between this case's first call and its view."""
        if self._calls_again and self._app.case.result is None:
            earlier = self._run.tool_is_free.get(self._app.name)
            self._run.tool_is_free[self._app.name] = self._tool_is_free
            if earlier:
                await earlier.wait()

    async def _survey(self) -> None:
        run, app = self._run, self._app
        uri = ascii([view_uri(app.tool), view_uri(app.tool, openai_first=True)])
        earlier, known = run.tried_in_full.get(uri), asyncio.get_running_loop().create_future()
        run.tried_in_full[uri] = known
        tried = TriedInFull()
        try:
            await self._wait_for_earlier_cases()
            twice = SecondInstance in self._mounter.artifacts
            resources = [await run.surveyor.view(app.tool, host, twice=twice) for host in run.hosts]
            surveyed = await self._call_tool()
            tried, call = await asyncio.shield(earlier) if earlier else tried, surveyed.call
            is_rereadable = run.caller.policy.rereads_after_writes(app.name) and not call.canned
            if self._waits_for_data and is_rereadable and not call.has_data:
                raise NoDataYetError(can_be_used=call.succeeded and not call.nothing)
            tried_with, tried = tried.standing_in_for(call), tried.after(app.name, call)
        finally:
            known.set_result(tried)
        is_the_users = app.name in self._settings.cases or surveyed.call.origin in ("user", "entry-point")
        self._columns = Columns(
            Evidence(
                settings=self._settings,
                survey=run.caller.survey,
                baseline=run.baseline,
                profile=host,
                app=replace(surveyed, case=case_under(as_opened(app, resource), host)),
                resource=resource,
                tried_with=tried_with if self._settings.profiles and not is_the_users else None,
            )
            for host, resource in zip(run.hosts, resources, strict=True)
        )
        self._leader = run.hosts.index(self._columns.lead.profile)
        self._columns = await run.releases.with_last(app, self._columns)
        if last := self._columns.lead.last:
            self.answers.last_release = last.app
        self._mounter.clock_ms = round(time.time()) * 1000
