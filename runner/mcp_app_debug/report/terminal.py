"""A run as text for a terminal or a CI log: the matrix, then the findings, then the verdict."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections.abc import Mapping
from pathlib import Path

from mcp_app_debug.report import wording
from mcp_app_debug.report.grouping import FindingGroup, GroupedFindings
from mcp_app_debug.report.matrix import Matrix, standing, worst_first
from mcp_app_debug.report.terminal_text import Span, Style, TerminalText, wants_colour
from mcp_app_debug.report.units import duration
from mcp_app_debug.run import Failure, Finding, Run, Status
from mcp_app_debug.text import clip, count

_FINDINGS_IN_FULL = 15
_FINDINGS_IN_BRIEF = 40
_VIEWS = 12
_INDENT = 6
_STYLES: dict[Status, Style] = {
    Status.FAIL: "red",
    Status.WARN: "yellow",
    Status.PASS: "green",
    Status.INFO: "blue",
    Status.SKIP: "dim",
}


def print_run(run: Run, written: Mapping[str, Path]) -> None:
    """Results go to stdout; why a run failed goes to stderr."""
    width = max(60, min(shutil.get_terminal_size((100, 24)).columns, 120))
    if run.apps or not run.error:
        print(results_text(run, width=width, colour=wants_colour(sys.stdout)), flush=True)
    if run.error:
        out = TerminalText(width, wants_colour(sys.stderr))
        _failure(out, run.error)
        print(out.text(), file=sys.stderr, flush=True)
    if written:
        out = TerminalText(width, colour=False)
        _paths(out, written)
        print(out.text(), flush=True)


def results_text(run: Run, *, width: int = 80, colour: bool = False) -> str:
    out, grouped = TerminalText(width, colour), GroupedFindings(run)
    _heading(out, run)
    if run.profile is None:
        _check_list(out, grouped.matrix, details=len(run.apps) == 1)
    else:
        _matrix(out, grouped.matrix)
    if len(run.apps) > 1:
        _views(out, run, grouped.matrix)
    if any(map(_is_harmless_failure, (found for app in run.apps for found in app.findings))):
        out.line(Span("fail", "yellow"), Span(" in lower case does not block the release.", "dim"))
    problems = grouped.problems()
    _findings(out, run, problems, grouped.gaps())
    out.gap()
    if used := wording.controls_used(run.apps):
        out.paragraph(f"{used}.", lead=[Span("Explored: ", "dim")])
    for remark in filter(None, [*wording.remarks(run), wording.data_notice(run)]):
        out.paragraph(remark, lead=[Span("Note: ", "dim")])
    if problems and problems[0].finding.blocking:
        out.line(Span("Reproduce: ", "dim"), Span(wording.reproduce(run, problems[0])))
    out.gap()
    if run.verdict and not run.error:
        style: Style = "red" if run.exit_code else "green"
        out.paragraph(f"— {run.headline}", lead=[Span(f"VERDICT: {run.verdict} ", style)], hang=2)
        out.paragraph(f"{wording.outcome(run)} (exit {run.exit_code}, {duration(run.duration_ms)}).", "bold")
    return out.text()


def _heading(out: TerminalText, run: Run) -> None:
    views = f"tool {run.apps[0].name}" if len(run.apps) == 1 else count(len(run.apps), "view")
    worst_of = " (each check shows its worst result)" if len(run.apps) > 1 else ""
    out.paragraph(f"Results — server {run.server}, {views}, mode {run.mode}{worst_of}", "bold", hang=2)
    out.gap()


def _is_harmless_failure(finding: Finding) -> bool:
    return finding.status is Status.FAIL and not finding.blocking


def _status(finding: Finding | None) -> Span:
    if finding is None:
        return Span("-   ", "dim")
    if _is_harmless_failure(finding):
        return Span("fail", "yellow")
    return Span(finding.status.value, _STYLES[finding.status])


def _check_list(out: TerminalText, matrix: Matrix, *, details: bool) -> None:
    id_width = max((len(check.id) for check in matrix.checks), default=0)
    for check in matrix.checks:
        if cell := matrix.worst_of_row(check.id):
            finding, label = cell.finding, Span(f"  {check.id:<{id_width}}  ")
            about = finding.detail
            if finding.caused_by:
                about = f"Follows from {finding.caused_by}."
            elif not details:
                about = check.title
            elif finding.status in (Status.FAIL, Status.WARN):
                about = "See below."
            out.paragraph(clip(about, 400), "dim", lead=[_status(finding), label])


def _matrix(out: TerminalText, matrix: Matrix) -> None:
    rows = [
        (check.id, [_status(cell.finding if cell else None) for cell in matrix.row(check.id)])
        for check in matrix.checks
    ]
    out.grid(matrix.profiles, rows)


def _views(out: TerminalText, run: Run, matrix: Matrix) -> None:
    judged = worst_first(run.apps)
    rows = [(app.name, [_status(standing(app, name)) for name in matrix.profiles]) for app in judged]
    out.gap()
    out.line(Span("Views, worst first", "bold"))
    # As wide as the matrix's labels, to stand under its columns.
    label_width = max((len(check.id) for check in matrix.checks), default=0) if run.profile else None
    out.grid(matrix.profiles, rows[:_VIEWS], header=False, label_width=label_width)
    if rest := judged[_VIEWS:]:
        blocked = sum(any(found.blocking for found in app.findings) for app in rest)
        out.line(Span(f"and {len(rest):,} more, of which {blocked:,} block the release", "dim"))


def _findings(out: TerminalText, run: Run, problems: list[FindingGroup], gaps: list[FindingGroup]) -> None:
    entries = [*problems, *gaps]
    for entry in entries[:_FINDINGS_IN_FULL]:
        out.gap()
        _title(out, run, entry)
        _body(out, entry)
        if approval := wording.approval(run, entry.finding):
            out.line(Span(" " * _INDENT + "Approve: ", "green"), Span(approval))
    out.gap()
    for entry in entries[_FINDINGS_IN_FULL:_FINDINGS_IN_BRIEF]:
        _title(out, run, entry)
    if len(entries) > _FINDINGS_IN_FULL:
        unlisted = len(entries) - _FINDINGS_IN_BRIEF
        more = f"And {unlisted:,} more. " if unlisted > 0 else ""
        out.paragraph(f"{more}--report-dir and --json give every finding in full.", "dim")


def _title(out: TerminalText, run: Run, entry: FindingGroup) -> None:
    finding = entry.finding
    expected = finding.blocking and finding.status is Status.FAIL
    weight = "" if expected else wording.weight(finding)
    parts = [entry.check.id, wording.which_profiles(run, entry), wording.which_views(run, entry)]
    title = "  ".join(filter(None, [*parts, weight and f"({weight})"]))
    style = _status(finding).style
    out.paragraph(title, "bold", lead=[Span(f"{finding.status}  ", style)])


def _body(out: TerminalText, entry: FindingGroup) -> None:
    finding = entry.finding
    out.paragraph(clip(finding.detail, 2000), indent=_INDENT)
    if not (finding.accepted or finding.status is Status.SKIP) and finding.why:
        out.paragraph(finding.why, indent=_INDENT)
    if not finding.accepted and finding.fix:
        out.paragraph(finding.fix, indent=_INDENT, lead=[Span("Fix: ", "green")], hang=0)
    if not finding.accepted and finding.paste:
        out.lines(textwrap.indent(finding.paste.rstrip(), " " * _INDENT))
    for sentence in wording.aftermath(entry):
        out.paragraph(sentence, "dim", indent=_INDENT)


def _failure(out: TerminalText, failure: Failure) -> None:
    # Not wrapped, so that a path or a command in it can be copied and searched for.
    out.lines(failure.cause, lead=Span("Error: ", "red"))
    for line in failure.output.splitlines():
        out.line(Span("  | ", "dim"), Span(line))
    out.lines(failure.next_step)


def _paths(out: TerminalText, written: Mapping[str, Path]) -> None:
    if page := written.get("report-html"):
        out.line(Span(f"Report: {page}"))
    for kind in ("screenshot", "video", "log-file"):
        if paths := [path for name, path in written.items() if name.partition(":")[0] == kind]:
            more = f" and {len(paths) - 1:,} more beside it" if len(paths) > 1 else ""
            out.line(Span(f"{kind.replace('-', ' ').capitalize()}: {paths[0]}{more}"))
