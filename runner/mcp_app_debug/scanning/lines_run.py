"""Counts the lines of one app's own source that run, in all its mounts.

Also left out are a map's `ignoreList`, lines that the build drops, and inline scripts that a `<meta>` policy
allows by their hashes. Against a running server, changed lines are known only if the last release's view has
an inline script that names its map.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mcp_app_debug.evidence.ran_code import RanCode
from mcp_app_debug.evidence.scenarios import MAIN, Scenario
from mcp_app_debug.evidence.source_files import changed_lines, joined
from mcp_app_debug.evidence.survey import ViewResource
from mcp_app_debug.gather.sourcemaps.own_lines import OwnFile, OwnLines
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.readings.explored import explored
from mcp_app_debug.run import SourceFile

_MOST_NAMES = 24


class AppLines(NamedTuple):
    files: tuple[SourceFile, ...]
    fingerprints: dict[str, str]
    """By file, for a recording to keep."""


def may_run_new_lines(e: Evidence, scenario: Scenario, first: Evidence) -> bool:
    """Counting slows a mount. Where another host differs in what the view uses, a path is followed there."""
    if scenario.release == "last":
        return False
    is_another_view = e.resource.html != first.resource.html or e.profile.window_openai
    has_own_steps = any(step.only for step in e.app.case.steps)
    return e.leads or e.profile is first.profile or scenario is not MAIN or is_another_view or has_own_steps


class LineCounter:
    def __init__(self, own_lines: OwnLines) -> None:
        self._own_lines = own_lines
        self.ran: dict[str, RanCode | None] = {}
        """By a view's HTML, since a host may be given its own, and a step may open another tool's."""

    async def ran_code_of(self, view: ViewResource) -> RanCode | None:
        """What a mount is to add to. None if it need not measure."""
        html = view.html or ""
        if html not in self.ran:
            may_have_map = await self._own_lines.may_have_map(view)
            self.ran.setdefault(html, RanCode() if may_have_map else None)
        return self.ran[html]

    async def stop_without_map(self, e: Evidence) -> None:
        """After a first mount, which has shown what scripts the view loads."""
        html = e.resource.html or ""
        if (ran := self.ran.get(html)) and not await self._own_lines.has_map(html, ran):
            self.ran[html] = None

    async def count(self, lead: Evidence) -> AppLines:
        files: list[OwnFile] = []
        for html, ran in self.ran.items():
            if ran and (ran.inline or ran.loaded):
                files += await self._own_lines.files_of(html, ran)
        last = await self._last_sources(lead) if files else ()
        return AppLines(joined(_compared(file, last) for file in files), _fingerprints(files))

    async def place_calls(self, lead: Evidence) -> None:
        """Gives the view's calls their lines, in place."""
        html = lead.resource.html or ""
        if not (ran := self.ran.get(html)):
            return
        calls = [call for seen in (lead.main, explored(lead)) if seen for call in seen.calls]
        names = list(dict.fromkeys(call.name for call in calls))[:_MOST_NAMES]
        lines = {name: await self._own_lines.line_that_names(name, html, ran) for name in names}
        for call in calls:
            call.named_at = lines.get(call.name)

    async def _last_sources(self, lead: Evidence) -> Sequence[Mapping[str, str]]:
        """From the recording, or else from the maps that the last release's view brings."""
        if not (last := lead.last):
            return ()
        if not last.resource or (last.app and last.app.sources):
            return last.recorded_sources
        files = await self._own_lines.files_of(last.resource.html or "", RanCode())
        return [_fingerprints(files)] if files else ()


def _fingerprints(files: list[OwnFile]) -> dict[str, str]:
    return dict(sorted((it.lines.file, it.fingerprints) for it in files if it.fingerprints))


def _compared(file: OwnFile, last: Sequence[Mapping[str, str]]) -> SourceFile:
    if not (last and file.fingerprints):
        return file.lines
    return file.lines.model_copy(update={"changed": changed_lines(file.lines.file, file.fingerprints, last)})
