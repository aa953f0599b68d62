"""An inspection or a comparison as tables for a terminal or a CI log."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Sequence
from itertools import groupby

from rich.cells import cell_len, set_cell_size

from mcp_app_debug.inspection import wording
from mcp_app_debug.inspection.comparison import Comparison, Difference
from mcp_app_debug.inspection.result import Inspection, Timing
from mcp_app_debug.protocol import JsonObject, view_uri
from mcp_app_debug.report.sheet import Sheet, Span, Style
from mcp_app_debug.report.terminal import wants_colour
from mcp_app_debug.report.units import duration
from mcp_app_debug.report.wording import listed
from mcp_app_debug.text import clip, count, printable
from mcp_app_debug.tooldefs.definitions import parameters_of, prompt_arguments_of, text_of

_STYLES: dict[wording.Tone, Style] = {
    "pass": "green",
    "warn": "yellow",
    "fail": "red",
    "info": "blue",
    "skip": "dim",
}
_WIDEST_COLUMN = 60
_BAR = 40
_MOST_FINDINGS = 40
_MOST_MESSAGES = 20
_ARROWS = {"sent": "→", "received": "←", "note": "·"}

_Row = Sequence[str | Span]


def inspection_text(inspection: Inspection, *, payloads: bool = False) -> str:
    sheet = _sheet()
    _server(sheet, inspection)
    _lists(sheet, inspection)
    _messages(sheet, inspection, payloads)
    _timing(sheet, inspection.timing)
    _readiness(sheet, inspection)
    _poisoning(sheet, inspection)
    if inspection.problems:
        _heading(sheet, f"Problems ({len(inspection.problems):,})")
    for problem in inspection.problems:
        sheet.paragraph(problem.line, "yellow", indent=2, hang=2)
    sheet.gap()
    for note in inspection.notes:
        sheet.paragraph(note, lead=[Span("Note: ", "dim")])
    return sheet.text()


def comparison_text(comparison: Comparison) -> str:
    sheet = _sheet()
    for letter, side in (("A", comparison.a), ("B", comparison.b)):
        sheet.line(Span(f"{letter}  ", "bold"), Span(side.server))
        sheet.paragraph(wording.side_sentence(side), "red" if side.error else "dim", indent=3)
        for problem in side.problems:
            sheet.paragraph(problem, "yellow", indent=3)
    rows: list[_Row] = []
    for group, metrics in groupby(comparison.metrics, lambda metric: metric.group):
        rows += [[""] * 4, [Span(text, "bold") for text in (group, "A", "B", "B against A")]]
        rows += [
            [
                f"  {metric.title}",
                wording.figure(metric, "a"),
                wording.figure(metric, "b"),
                Span(wording.change(metric), _STYLES[wording.change_tone(metric)]),
            ]
            for metric in metrics
        ]
    _table(sheet, "<>><", rows, indent=0)
    for title, difference in comparison.differences:
        _difference(sheet, title, difference)
    return sheet.text()


def _sheet() -> Sheet:
    return Sheet(_width(), wants_colour(sys.stdout.isatty()))


def _width() -> int:
    return max(60, min(shutil.get_terminal_size((110, 24)).columns, 160))


def _heading(sheet: Sheet, title: str, *more: Span) -> None:
    sheet.gap()
    sheet.line(Span(f"{title}  ", "bold"), *more)


def _score(score: int | None, grade: str | None) -> Span:
    return Span(wording.graded(score, grade), _STYLES[wording.score_tone(score)])


def _table(
    sheet: Sheet, aligns: str, rows: Sequence[_Row], header: Sequence[str] = (), indent: int = 2
) -> None:
    """The last column is cut to fit. Other cells are kept whole, since they may be names to copy."""
    if not rows:
        return
    spans = [[Span(title, "dim") for title in header]] if header else []
    spans += [[cell if isinstance(cell, Span) else Span(cell) for cell in row] for row in rows]
    texts = [[printable(span.text) for span in row] for row in spans]
    widths = [min(_WIDEST_COLUMN, max(map(cell_len, column))) for column in zip(*texts, strict=True)]
    room = max(_BAR + 1, _width() - indent - sum(width + 2 for width in widths[:-1]))
    for row, row_texts in zip(spans, texts, strict=True):
        if not any(row_texts):
            sheet.gap()
            continue
        padded = map(_padded, row_texts[:-1], widths, aligns)
        cells = [Span(f"{text}  ", span.style) for text, span in zip(padded, row, strict=False)]
        last = (
            row_texts[-1] if cell_len(row_texts[-1]) <= room else set_cell_size(row_texts[-1], room - 1) + "…"
        )
        sheet.line(Span(" " * indent), *cells, Span(last, row[-1].style))


def _padded(text: str, width: int, align: str) -> str:
    if cell_len(text) >= width:
        return text
    return " " * (width - cell_len(text)) + text if align == ">" else set_cell_size(text, width)


def _server(sheet: Sheet, inspection: Inspection) -> None:
    info = inspection.server_info
    sheet.line(Span(clip(info.label), "bold"), Span(f"  {wording.contents(inspection)}", "dim"))
    facts = {
        "Server": inspection.server,
        "Protocol": f"MCP {info.revision} over {info.transport}",
        "Capabilities": clip(", ".join(info.capabilities or ())),
        "Instructions": clip(" ".join((info.instructions or "").split()), 300),
    }
    for label, text in facts.items():
        if text:
            sheet.paragraph(text, indent=2, lead=[Span(f"{label:<14}", "dim")])
    if facts_of_auth := wording.auth_facts(inspection.auth):
        _heading(sheet, "Authorization", Span(inspection.auth.method))
        for label, text, tone in facts_of_auth:
            sheet.line(Span(f"  {label:<23} ", "dim"), Span(text, _STYLES[tone] if tone else "plain"))


def _summary(item: JsonObject) -> str:
    return " ".join(text_of(item.get("description"))[:400].split())


def _lists(sheet: Sheet, inspection: Inspection) -> None:
    tokens = inspection.tokens
    cost = f"{count(tokens.total, 'token')}, {tokens.explanation}" if inspection.tools else ""
    _heading(sheet, f"Tools ({len(inspection.tools):,})", Span(cost, "dim"))
    tools: list[_Row] = [
        [
            clip(tool["name"]),
            "view" if view_uri(tool) else "",
            str(len(parameters_of(tool))),
            f"{own.tokens:,}",
            _score(ready.score, ready.grade),
            _summary(tool),
        ]
        for tool, own, ready in zip(inspection.tools, tokens.tools, inspection.readiness.tools, strict=True)
    ]
    _table(sheet, "<<>>>", tools, ("Name", "", "Params", "Tokens", "Readiness", "Description"))
    for title, key, items in (
        ("Resources", "uri", inspection.resources),
        ("Resource templates", "uriTemplate", inspection.resource_templates),
    ):
        _heading(sheet, f"{title} ({len(items):,})")
        rows = [
            [clip(item[key]), clip(text_of(item.get("mimeType"))), text_of(item.get("name"))]
            for item in items
        ]
        _table(sheet, "<<", rows, ("URI", "Type", "Name"))
    _heading(sheet, f"Prompts ({len(inspection.prompts):,})")
    rows = [
        [clip(prompt["name"]), _prompt_arguments(prompt), _summary(prompt)] for prompt in inspection.prompts
    ]
    _table(sheet, "<<", rows, ("Name", "Arguments (* required)", "Description"))


def _prompt_arguments(prompt: JsonObject) -> str:
    return clip(
        ", ".join(one["name"] + "*" * bool(one.get("required")) for one in prompt_arguments_of(prompt))
    )


def _messages(sheet: Sheet, inspection: Inspection, payloads: bool) -> None:
    total = len(inspection.messages) + inspection.messages_dropped
    shown = inspection.messages if payloads else inspection.messages[-_MOST_MESSAGES:]
    hints = [f"the last {len(shown)}"] * (len(shown) < total) + ["--messages shows their JSON"] * (
        not payloads
    )
    _heading(sheet, f"Messages ({total:,})", Span("; ".join(hints), "dim"))
    for entry in shown:
        arrow = Span("✕", "red") if entry.is_error else Span(_ARROWS[entry.direction], "blue")
        sheet.line(Span(f"{entry.at_ms:>8,.0f} ms ", "dim"), arrow, Span(f" {clip(entry.label)}"))
        if payloads and (entry.message or entry.excerpt):
            sheet.line(Span(" " * 14), Span(entry.excerpt or json.dumps(entry.message, ensure_ascii=False)))


def _timing(sheet: Sheet, timing: Timing) -> None:
    _heading(sheet, "Timing", Span(duration(timing.total_ms), _STYLES[wording.time_tone(timing.total_ms)]))
    scale = 1 / (timing.total_ms or 1)
    rows: list[_Row] = [
        [
            phase.name,
            duration(phase.ms),
            f"{phase.ms * scale:.0%}",
            Span(
                " " * int(phase.start_ms * scale * _BAR) + ("█" * round(phase.ms * scale * _BAR) or "▏"),
                "blue",
            ),
        ]
        for phase in timing.phases
    ]
    _table(sheet, "<>>", rows)


def _readiness(sheet: Sheet, inspection: Inspection) -> None:
    readiness = inspection.readiness
    _heading(
        sheet, "Readiness", _score(readiness.score, readiness.grade), Span(f"  {readiness.meaning}", "dim")
    )
    rows: list[_Row] = [
        [
            one.title,
            Span(str(one.score), _STYLES[wording.score_tone(one.score)]),
            Span(f"weight {one.weight}%", "dim"),
        ]
        for one in readiness.dimensions
    ]
    _table(sheet, "<>", rows)
    for warning in readiness.warnings:
        sheet.paragraph(f"{warning.message}: {listed(warning.tools)}", indent=2, lead=[Span("! ", "yellow")])


def _poisoning(sheet: Sheet, inspection: Inspection) -> None:
    poisoning = inspection.poisoning
    found = Span(f"  {count(len(poisoning.findings), 'finding')}", "dim")
    _heading(sheet, "Poisoning scan", _score(poisoning.score, poisoning.grade), found)
    for finding in poisoning.findings[:_MOST_FINDINGS]:
        title = f"{finding.category}  {clip(finding.tool)}, in {finding.where}"
        sheet.paragraph(title, "bold", indent=2, lead=[_severity(finding.severity)])
        sheet.paragraph(finding.message + (f': "{finding.excerpt}"' if finding.excerpt else ":"), indent=10)
        _diff(sheet, finding.diff, 10)
    if len(poisoning.findings) > _MOST_FINDINGS:
        more = len(poisoning.findings) - _MOST_FINDINGS
        sheet.paragraph(f"And {more:,} more. --json and --report-dir have them all.", "dim", indent=2)
    if inspection.pins:
        sheet.paragraph(wording.pins_sentence(inspection.pins), "dim", indent=2)
    if deep := inspection.deep_scan:
        risky = [review for review in deep.tools if review.risk != "none"]
        verdict = f"{deep.model} sees a risk in {len(risky):,} of {count(len(deep.tools), 'tool')}"
        _heading(sheet, "Deep scan", Span(verdict, "dim"))
        for review in risky:
            text = f"{clip(review.name)}: {clip(review.reason, 600)}"
            sheet.paragraph(text, indent=2, lead=[_severity(review.risk)])


def _severity(severity: str) -> Span:
    return Span(f"{severity.upper():<8}", _STYLES[wording.severity_tone(severity)])


def _diff(sheet: Sheet, lines: Sequence[str], indent: int) -> None:
    for line in lines:
        sheet.line(Span(" " * indent), Span(line, _STYLES[wording.diff_tone(line)]))


def _difference(sheet: Sheet, title: str, difference: Difference) -> None:
    _heading(sheet, title, Span(wording.overlap(difference), "dim"))
    for label, names in (("Only in A", difference.only_in_a), ("Only in B", difference.only_in_b)):
        if names:
            sheet.paragraph(", ".join(map(clip, names)), indent=2, lead=[Span(f"{label}  ", "blue")])
    for changed in difference.changed:
        sheet.paragraph(clip(changed.name), indent=2, lead=[Span("Changed    ", "yellow")])
        _diff(sheet, changed.diff, 4)
