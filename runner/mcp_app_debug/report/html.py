"""A run as one web page. This arranges what the page shows; report_templates/scan/ draws it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from mcp_app_debug.hosts.descriptor import NOT_KNOBS, Profile
from mcp_app_debug.report import commands, lines_run, wording
from mcp_app_debug.report.digest import Digest
from mcp_app_debug.report.grouping import FindingGroup, GroupedFindings
from mcp_app_debug.report.html_log import PageLog
from mcp_app_debug.report.html_media import PageMedia
from mcp_app_debug.report.html_views import ViewSection
from mcp_app_debug.report.matrix import Matrix, is_problem, mount_behind, standing, was_drawn
from mcp_app_debug.report.media import pictures_behind
from mcp_app_debug.report.summary import finding_markdown
from mcp_app_debug.report.templating import render
from mcp_app_debug.run import AppRun, Finding, Picture, Run, Status
from mcp_app_debug.util.text import compact_json


def report_html(run: Run) -> str:
    grouped, digest = GroupedFindings(run), Digest(run)
    problems = digest.problems
    apps = _in_reading_order(run.apps, problems)
    views = [
        ViewSection(app, f"view-{number}", Matrix.of(run, [app]), grouped.entries(app))
        for number, app in enumerate(apps, 1)
    ]
    return render(
        "scan/report.html",
        run=run,
        digest=digest,
        matrix=digest.matrix,
        problems=problems,
        gaps=digest.unrun,
        views=views,
        anchor_of=_Anchors(views),
        cover=_cover(apps, problems),
        media=PageMedia(run.media, apps),
        log=PageLog(run.server_log, apps),
        wording=wording,
        commands=commands,
        lines_run=lines_run,
        tone=_tone,
        standing=standing,
        was_drawn=was_drawn,
        is_problem=is_problem,
        mount_behind=mount_behind,
        pictures_behind=pictures_behind,
        knobs=_knobs,
        as_json=compact_json,
        as_markdown=partial(finding_markdown, run),
    )


class _Anchors:
    """The id of the element that shows one view's finding under one host, and nothing else."""

    def __init__(self, views: Sequence[ViewSection]) -> None:
        self._anchors = {
            (id(view.app), finding.check, finding.profile): f"{view.anchor}-{number}"
            for view in views
            for number, finding in enumerate(view.app.findings, 1)
        }

    def __call__(self, app: AppRun, finding: Finding) -> str:
        return self._anchors[id(app), finding.check, finding.profile]


def _tone(finding: Finding) -> str:
    return "warn" if finding.status is Status.FAIL and not finding.blocking else finding.status.lower()


def _in_reading_order(apps: Sequence[AppRun], problems: Sequence[FindingGroup]) -> list[AppRun]:
    """In the order in which the findings name them, and then the rest."""
    named = [cell.app for entry in problems for cell in entry.cells]
    return list({id(app): app for app in (*named, *apps)}.values())


def _cover(apps: Sequence[AppRun], problems: Sequence[FindingGroup]) -> Picture | None:
    """The picture beside the verdict: that of the first problem, else the first there is."""
    pictures = [next(iter(pictures_behind(*entry.cells[0])), None) for entry in problems[:1]]
    pictures += [mount.picture for app in apps for mount in app.mounts]
    return next(filter(None, pictures), None)


def _knobs(profile: Profile) -> dict[str, str]:
    """Where a profile differs from the format's defaults."""
    changed = profile.model_dump(exclude_defaults=True, exclude=NOT_KNOBS)
    return {knob: compact_json(value).replace('","', '", "') for knob, value in changed.items()}
