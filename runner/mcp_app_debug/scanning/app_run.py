"""One app from its survey to its findings: a main mount under each profile, then whatever checks ask for."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from mcp_app_debug.baseline import Baseline
from mcp_app_debug.browser.mount_runner import MountRunner
from mcp_app_debug.browser.plan import MountPlan, window_title
from mcp_app_debug.browser.window import photograph_window, show_findings
from mcp_app_debug.checks.resource import was_drawn
from mcp_app_debug.evidence.observation import Extra, Observation, Scenario
from mcp_app_debug.evidence.survey import AppSurvey, Survey, ViewResource
from mcp_app_debug.hosts.descriptor import Profile
from mcp_app_debug.judging.declare import Check, Evidence
from mcp_app_debug.judging.judge import Judge
from mcp_app_debug.judging.outcome import Outcome
from mcp_app_debug.run import AppRun, Finding, MountRecord
from mcp_app_debug.scanning.answers import MountServer, RecordedAnswers, ToolCaller
from mcp_app_debug.scanning.apps import App
from mcp_app_debug.scanning.model_calls import survey_app
from mcp_app_debug.scanning.records import Recorder
from mcp_app_debug.scanning.surveyor import Surveyor
from mcp_app_debug.settings import Settings
from mcp_app_debug.text import clip

_Value = TypeVar("_Value")


@dataclass(frozen=True, kw_only=True)
class Shared:
    """What all apps of a run have in common."""

    settings: Settings
    hosts: tuple[Profile, ...]
    checks: tuple[Check, ...]
    baseline: Baseline | None
    surveyor: Surveyor
    caller: ToolCaller
    mounts: Awaitable[MountRunner]
    full_survey: Awaitable[Survey]
    """The survey with its slower parts, which no mount needs."""
    stays_open: bool
    media: dict[str, bytes] = field(default_factory=dict)
    server_outcomes: dict[str, Outcome] = field(default_factory=dict)


async def together(work: Iterable[Awaitable[_Value]]) -> list[_Value]:
    """Like `gather`, but a failure ends the rest before it is raised."""
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        return list(await asyncio.gather(*tasks))
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class AppRunner:
    def __init__(self, app: App, shared: Shared) -> None:
        self.book = RecordedAnswers(app, shared.caller)
        self._app, self._shared, self._settings = app, shared, shared.settings
        self._extras: frozenset[Extra] = frozenset(extra for check in shared.checks for extra in check.extras)
        self._keeps_media = self._settings.evidence == "full"
        self._further: dict[Scenario, Observation] = {}

    async def run(self) -> AppRun:
        shared, twice = self._shared, "second" in self._extras
        resources = [await shared.surveyor.view(self._app.tool, host, twice=twice) for host in shared.hosts]
        surveyed = await survey_app(self._app, shared.caller, redelivery="redelivery" in self._extras)
        try:
            columns = await together(
                self._column(host, surveyed, resource)
                for host, resource in zip(shared.hosts, resources, strict=True)
            )
        finally:
            if not shared.stays_open:
                self.book.close()
        return await self._recorded(columns)

    async def _column(self, host: Profile, app: AppSurvey, resource: ViewResource) -> Evidence:
        shared = self._shared
        evidence = Evidence(
            settings=self._settings,
            survey=shared.caller.survey,
            baseline=shared.baseline,
            profile=host,
            app=app,
            resource=resource,
            further=self._further,
        )
        if resource.mountable:
            evidence = replace(evidence, main=await self._observe(evidence, "main"))
        while (
            evidence.is_spec
            and self._settings.profiles
            and (wanted := Judge(shared.checks, evidence).wanted_scenarios())
        ):
            seen = await together(self._observe(evidence, scenario) for scenario in wanted)
            self._further.update(zip(wanted, seen, strict=True))
        return evidence

    async def _observe(self, e: Evidence, scenario: Scenario) -> Observation:
        settings, is_main = self._settings, scenario == "main"
        wants_video = settings.video or (settings.report_dir and not settings.no_video)
        plan = MountPlan(
            settings=settings,
            profile=e.profile,
            survey=e.survey,
            app=e.app,
            resource=e.resource,
            server=MountServer(self.book),
            redactor=self._shared.caller.redactor,
            scenario=scenario,
            extras=self._extras if e.is_spec else self._extras - {"teardown"},
            video=bool(wants_video) and is_main and self._keeps_media,
            stays_open=self._shared.stays_open and is_main,
        )
        return await (await self._shared.mounts).observe(plan)

    async def _recorded(self, columns: list[Evidence]) -> AppRun:
        shared, app, spec = self._shared, self._app, columns[0]
        survey = await shared.full_survey
        recorder = Recorder(app, shared.media, shared.caller.redactor, keeps_media=self._keeps_media)
        findings: list[Finding] = []
        records: list[MountRecord] = []
        for e in columns:
            outcomes = Judge(shared.checks, replace(e, survey=survey), shared.server_outcomes).outcomes()
            shared.server_outcomes.update(
                {c.id: outcomes[c.id] for c in shared.checks if c.scope == "server"}
            )
            column = [
                recorder.finding(id, e.profile.name, outcome, e.main) for id, outcome in outcomes.items()
            ]
            findings += column
            window = await self._window(e, column)
            if e.resource.mountable or window:
                records.append(recorder.mount(e.profile.name, e.main, window))
        records += [recorder.mount(spec.profile.name, seen) for seen in self._further.values()]
        return AppRun(
            tool=app.name or None,
            case=app.case_name,
            description=clip(str(app.tool.get("description", "")), 1000),
            resource_uri=spec.resource.uri if isinstance(spec.resource.uri, str) else None,
            arguments=spec.privacy.value(spec.app.call.arguments),
            canned=spec.app.call.canned or self.book.used_canned,
            drawn=was_drawn(spec),
            position=app.position,
            findings=tuple(findings),
            mounts=tuple(records),
        )

    async def _window(self, e: Evidence, findings: list[Finding]) -> bytes | None:
        """Puts the chips on a window that stays open, and photographs one where that was asked for."""
        mounts = await self._shared.mounts
        for mount in mounts.open_mounts:
            if mount.plan.app is e.app and mount.plan.profile is e.profile:
                show_findings(mount.host, findings)
        if not (self._settings.screenshot and self._keeps_media):
            return None
        title = window_title(self._app.name, e.profile.name)
        async with mounts.queue.take():
            return await photograph_window(mounts.chromium, title, e.main.picture, e.main.log, findings)
