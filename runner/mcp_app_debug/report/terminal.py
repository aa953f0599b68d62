"""A run as text for a terminal or a CI log: the verdict, each root cause once, and what was not tested."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from mcp_app_debug.report import commands, wording
from mcp_app_debug.report.digest import Digest
from mcp_app_debug.report.grouping import FindingGroup
from mcp_app_debug.report.matrix import Matrix, is_blocked, is_minor, is_problem, standing, worst_first
from mcp_app_debug.report.news import News, Sighting
from mcp_app_debug.report.picture_files import picture_path
from mcp_app_debug.report.terminal_findings import FindingWriter, PathOf, in_one_line, status_span
from mcp_app_debug.report.terminal_text import Span, Style, TerminalText, wants_colour
from mcp_app_debug.report.units import duration
from mcp_app_debug.run import CheckInfo, Failure, Run, Status
from mcp_app_debug.util.text import count, whole_sentences

_VIEWS = 12
_BRIEF_LINES = 5
_BRIEF_LINES_BESIDE_A_CAUSE = 1
_GAP_CHARACTERS = 400


def print_run(run: Run, written: Mapping[str, Path], *, verbose: bool = False) -> None:
    """Results go to stdout; why a run failed goes to stderr."""
    width = _width()
    if run.apps or run.sent or not run.error:
        path_of = partial(picture_path, run, written.get("report-dir"))
        text = results_text(
            run, width=width, colour=wants_colour(sys.stdout), verbose=verbose, path_of=path_of
        )
        print(text, flush=True)
    if run.error:
        out = TerminalText(width, wants_colour(sys.stderr))
        _failure(out, run.error)
        print(out.text(), file=sys.stderr, flush=True)
    if written:
        out = TerminalText(width, colour=False)
        _paths(out, written)
        if run.evidence_level == "full" and not verbose and (notice := wording.data_notice(run)):
            out.line(Span(notice))
        print(out.text(), flush=True)


def print_news(run: Run, news: News) -> None:
    """For --watch: first what became of the problems that were known, and then the new ones."""
    out, digest = TerminalText(_width(), wants_colour(sys.stdout)), Digest(run)
    _verdict(out, run, digest)
    if still := [f"{it.check.id} ({wording.which_views(run, it)})" for it in news.still_blocking]:
        out.line(Span("Still blocking: ", "red"), Span(f"{wording.listed(still, 8)}."))
    _mended(out, news.mended)
    if hidden := [f"{it.identity.check} ({it.identity.view})" for it in news.hidden]:
        places = wording.listed(list(dict.fromkeys(hidden)), 8)
        out.line(Span("Not seen now, but may only be hidden: ", "dim"), Span(f"{places}."))
    if news.broken:
        out.line(Span("Newly broken:", "red"))
        FindingWriter(out, run, partial(picture_path, run, None)).write(news.broken)
    _sent_and_notes(out, run, remarks=())
    _approval(out, run)
    print(out.text(), flush=True)


def _mended(out: TerminalText, mended: Sequence[Sighting]) -> None:
    views: dict[tuple[str, str], list[str]] = {}
    for it in mended:
        seen = whole_sentences(it.seen.partition("\n")[0], 160)
        views.setdefault((it.identity.check, seen), []).append(it.identity.view or "the server")
    for (check, seen), names in list(views.items())[:_BRIEF_LINES]:
        out.line(Span("Mended: ", "green"), Span(f"{check}  {wording.listed(names)}: "), Span(seen, "dim"))
    if rest := list(views)[_BRIEF_LINES:]:
        out.line(Span("Mended: ", "green"), Span(f"{count(len(rest), 'more problem')}."))


def _width() -> int:
    return max(60, min(shutil.get_terminal_size((100, 24)).columns, 120))


def _verdict(out: TerminalText, run: Run, digest: Digest) -> None:
    style: Style = "red" if run.exit_code else "green"
    ending = f"{wording.outcome(run)} (exit {run.exit_code}, {duration(run.duration_ms)})."
    out.line(Span(f"VERDICT: {wording.verdict_name(run)} ", style), Span(f"— {ending}", "bold"))
    out.line(Span(digest.headline))


def results_text(
    run: Run,
    *,
    width: int = 80,
    colour: bool = False,
    verbose: bool = False,
    path_of: PathOf = lambda picture: None,
) -> str:
    out, digest = TerminalText(width, colour), Digest(run)
    findings = FindingWriter(out, run, path_of, verbose)
    if run.verdict and not run.error:
        _verdict(out, run, digest)
    if verbose:
        _everything(out, run, digest, findings)
    else:
        _what_matters(out, run, digest, findings)
    _approval(out, run)
    return out.text()


def _approval(out: TerminalText, run: Run) -> None:
    if command := commands.approval(run):
        out.line(Span("Approve: ", "green"), Span(command))


def _what_matters(out: TerminalText, run: Run, digest: Digest, findings: FindingWriter) -> None:
    """Only what the reader has to act on comes in full. Everything else takes a line at most."""
    told_at_the_end = run.error.cause if run.error else ""
    if in_full := [entry for entry in digest.in_full() if entry.finding.detail not in told_at_the_end]:
        findings.write(in_full)
    if digest.changed_and_failing:
        views = wording.listed(digest.changed_and_failing)
        out.line(Span(f"Also differs from its recording, and cannot be approved while it fails: {views}."))
    _in_brief(out, run, digest)
    if not_tested := _within(_GAP_CHARACTERS, digest.not_tested(with_reasons=not digest.blocking)):
        out.line(Span("Not tested: ", "dim"), Span(f"{not_tested}."))
    _sent_and_notes(out, run, wording.remarks(run, standing=False))


def _sent_and_notes(out: TerminalText, run: Run, remarks: Sequence[str]) -> None:
    if run.sent:
        out.line(Span(wording.sent(run)))
    if notes := [*remarks, *(it for it in run.notes if it not in run.standing_notes)]:
        out.line(Span("Note: ", "dim"), Span(" ".join(notes)))


def _in_brief(out: TerminalText, run: Run, digest: Digest) -> None:
    """A line for each check, and past those, the names of the rest."""
    by_check: dict[tuple[str, Status], list[FindingGroup]] = {}
    rows = [check.id for check in digest.matrix.checks]
    for entry in sorted(
        digest.in_brief(),
        key=lambda it: (it.finding.accepted, it.finding.status is not Status.FAIL, rows.index(it.check.id)),
    ):
        by_check.setdefault((entry.check.id, entry.finding.status), []).append(entry)
    room = _BRIEF_LINES_BESIDE_A_CAUSE if digest.blocking else _BRIEF_LINES
    for entries in list(by_check.values())[:room]:
        out.line(*in_one_line(run, entries))
    sentences = []
    if rest := list(dict.fromkeys(check for check, _ in list(by_check)[room:])):
        sentences.append(f"More that does not block: {wording.listed(rest, 10)}.")
    if digest.known:
        sentences.append(digest.known)
    if noted := list(dict.fromkeys(entry.check.id for entry in digest.minor if not entry.is_a_change)):
        sentences.append(f"INFO: {wording.listed(noted, 6)}.")
    if by_check or sentences:
        out.line(Span(" ".join([*sentences, "--verbose gives each finding with its fix."]), "dim"))


def _within(characters: int, clauses: Sequence[str]) -> str:
    """As many whole clauses as fit, and always the first."""
    shown = list(clauses[:1])
    for clause in clauses[1:]:
        if sum(map(len, shown)) + len(clause) > characters:
            return "; ".join([*shown, "and more, which --verbose lists"])
        shown.append(clause)
    return "; ".join(shown)


def _everything(out: TerminalText, run: Run, digest: Digest, findings: FindingWriter) -> None:
    out.gap()
    _heading(out, run)
    if run.profile is None:
        _check_list(out, digest.matrix, details=len(run.apps) == 1)
    else:
        _matrix(out, digest.matrix, digest.matrix.checks)
    if len(run.apps) > 1:
        _views(out, run, digest.matrix)
    findings.write([*digest.problems, *digest.minor, *digest.unrun])
    notes = [*wording.untested(run.apps), *wording.about_the_run(run), *run.notes, wording.data_notice(run)]
    for remark in filter(None, notes):
        out.paragraph(remark, lead=[Span("Note: ", "dim")])


def _heading(out: TerminalText, run: Run) -> None:
    views = f"tool {run.apps[0].name}" if len(run.apps) == 1 else count(len(run.apps), "view")
    worst_of = " (each check shows its worst result)" if len(run.apps) > 1 else ""
    out.paragraph(f"Results — server {run.server}, {views}, mode {run.mode}{worst_of}", "bold", hang=2)
    out.gap()


def _check_list(out: TerminalText, matrix: Matrix, *, details: bool) -> None:
    id_width = max((len(check.id) for check in matrix.checks), default=0)
    for check in matrix.checks:
        if cell := matrix.shown_row(check.id)[0]:
            finding, label = cell.finding, Span(f"  {check.id:<{id_width}}  ")
            about = finding.detail
            if finding.caused_by:
                about = f"Follows from {finding.caused_by}."
            elif not details:
                about = (is_problem(finding) and check.failing) or check.title
            elif is_problem(finding) or is_minor(finding):
                about = "See below."
            out.paragraph(whole_sentences(about, 400), "dim", lead=[status_span(finding), label])


def _matrix(out: TerminalText, matrix: Matrix, checks: Sequence[CheckInfo]) -> None:
    rows = [
        (check.id, [status_span(cell.finding if cell else None) for cell in matrix.shown_row(check.id)])
        for check in checks
    ]
    out.grid(matrix.profiles, rows)
    if any(cell.text == "fail" for _, cells in rows for cell in cells):
        out.line(Span("fail", "yellow"), Span(" in lower case does not block the release.", "dim"))


def _views(out: TerminalText, run: Run, matrix: Matrix) -> None:
    judged = worst_first(run.apps)
    rows = [(app.name, [status_span(standing(app, name)) for name in matrix.profiles]) for app in judged]
    out.gap()
    out.line(Span("Views, worst first", "bold"))
    # As wide as the matrix's labels, to stand under its columns.
    label_width = max((len(check.id) for check in matrix.checks), default=0) if run.profile else None
    out.grid(matrix.profiles, rows[:_VIEWS], header=False, label_width=label_width)
    if rest := judged[_VIEWS:]:
        blocked = sum(is_blocked(app) for app in rest)
        out.line(Span(f"and {len(rest):,} more, of which {blocked:,} block the release", "dim"))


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
