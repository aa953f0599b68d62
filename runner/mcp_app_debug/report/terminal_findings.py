"""Findings on a terminal: a cause in full, or the findings of one check in a line."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from mcp_app_debug.report import commands, wording
from mcp_app_debug.report.grouping import FindingGroup
from mcp_app_debug.report.media import pictures_behind
from mcp_app_debug.report.terminal_text import Span, Style, TerminalText
from mcp_app_debug.run import Finding, Picture, Run, Status
from mcp_app_debug.util.text import count, whole_sentences

PathOf = Callable[[Picture], Path | None]

_IN_FULL = 15
_BY_TITLE = 40
_LINES_OF_DETAIL = 16
_VARIANTS = 2
_INDENT = 6
_STYLES: dict[Status, Style] = {
    Status.FAIL: "red",
    Status.WARN: "yellow",
    Status.PASS: "green",
    Status.INFO: "blue",
    Status.SKIP: "dim",
}


def status_span(finding: Finding | None) -> Span:
    if finding is None:
        return Span("-   ", "dim")
    if finding.status is Status.FAIL and not finding.blocking:
        return Span("fail", "yellow")
    return Span(finding.status.value, _STYLES[finding.status])


def place_of(run: Run, entry: FindingGroup) -> str:
    finding = entry.finding
    parts = [entry.check.id, wording.which_profiles(run, entry), wording.which_views(run, entry)]
    is_plain_failure = finding.blocking and finding.status is Status.FAIL and not finding.awaits_approval
    if not is_plain_failure and (weight := wording.weight(finding)):
        parts.append(f"({weight})")
    elif entry.is_about_an_unseen_view:
        parts.append("(not tested)")
    return "  ".join(filter(None, parts))


def in_one_line(run: Run, entries: Sequence[FindingGroup]) -> list[Span]:
    """The first of one check's findings, and a count of the rest."""
    first = entries[0]
    problems = {
        problem.fingerprint
        for entry in entries
        for _, found in entry.cells
        for problem in found.problems
        if problem.status is found.status and not problem.accepted
    }
    others = max(len(problems), len(entries)) - 1
    seen = whole_sentences(first.finding.detail.partition("\n")[0], 240)
    more = f" And {others:,} more of this check." if others > 0 else ""
    return [status_span(first.finding), Span(f"  {place_of(run, first)}: ", "bold"), Span(seen + more)]


def _without_library_frames(lines: list[str]) -> list[str]:
    """The first frame of a stack stays, whoever's it is."""
    return [
        line
        for before, line in pairwise(["", *lines])
        if not (line.startswith("  at node_modules/") and before.startswith(("  at ", "    | ")))
    ]


@dataclass(frozen=True)
class FindingWriter:
    out: TerminalText
    run: Run
    path_of: PathOf = lambda picture: None
    verbose: bool = False

    def write(self, entries: Sequence[FindingGroup]) -> None:
        for entry in entries[:_IN_FULL]:
            self.out.gap()
            self._title(entry)
            self._seen(entry)
            self._advice(entry)
            self._next_steps(entry)
        self.out.gap()
        for entry in entries[_IN_FULL:_BY_TITLE]:
            self._title(entry)
        if len(entries) > _IN_FULL:
            unlisted = len(entries) - _BY_TITLE
            more = f"And {unlisted:,} more. " if unlisted > 0 else ""
            self.out.paragraph(f"{more}--report-dir and --json give every finding in full.", "dim")

    def _title(self, entry: FindingGroup) -> None:
        lead = Span(f"{entry.finding.status}  ", status_span(entry.finding).style)
        self.out.paragraph(place_of(self.run, entry), "bold", lead=[lead])

    def _seen(self, entry: FindingGroup) -> None:
        lines, variants = entry.finding.detail.split("\n"), wording.variants(entry)
        # Whoever approves a diff has to read all of it.
        if not (self.verbose or entry.is_a_change):
            lines = _without_library_frames(lines)
            if rest := lines[_LINES_OF_DETAIL:]:
                lines[_LINES_OF_DETAIL:] = [f"And {count(len(rest), 'more line')}, which --verbose shows."]
            variants = [variant.partition("\n")[0] for variant in variants[:_VARIANTS]]
        for line in (*lines, *variants):
            self.out.paragraph(whole_sentences(line, 1000), indent=_INDENT)

    def _advice(self, entry: FindingGroup) -> None:
        finding = entry.finding
        if finding.accepted and not entry.is_known_warning:
            return
        is_short = entry.is_about_an_unseen_view and not self.verbose
        told_at_the_end = self.run.error.next_step if self.run.error else ""
        if finding.why and finding.status is not Status.SKIP and not is_short:
            self.out.paragraph(finding.why, indent=_INDENT)
        if finding.fix and finding.fix not in told_at_the_end:
            self.out.paragraph(finding.fix, indent=_INDENT, lead=[Span("Fix: ", "green")], hang=0)
        if finding.paste and finding.paste not in told_at_the_end:
            self.out.lines(textwrap.indent(finding.paste.rstrip(), " " * _INDENT))
        if not is_short:
            for sentence in wording.aftermath(entry):
                self.out.paragraph(sentence, "dim", indent=_INDENT)

    def _next_steps(self, entry: FindingGroup) -> None:
        """Each is on one line, so that it can be copied."""
        finding = entry.finding
        if finding.source and str(finding.source) not in finding.detail:
            self._labelled("Source", str(finding.source))
        elif finding.no_source and finding.blocking and not self.verbose:
            self._labelled("Source", finding.no_source)
        has_a_screen = entry.check.scope == "app" and finding.status in (Status.FAIL, Status.WARN)
        if has_a_screen and not entry.is_about_an_unseen_view:
            pictures = pictures_behind(entry.app, finding)
            if pictures and (path := self.path_of(pictures[0])):
                self._labelled("Picture", str(path))
        if finding.blocking and not finding.awaits_approval:
            self._labelled("Reproduce", commands.reproduce(self.run, entry))

    def _labelled(self, label: str, text: str) -> None:
        self.out.line(Span(f"{' ' * _INDENT}{label}: ", "dim"), Span(text))
