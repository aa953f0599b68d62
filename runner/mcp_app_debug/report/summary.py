"""A run as Markdown: the job summary, and one finding for a bug report."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import quote

from mcp_app_debug.report import commands, wording
from mcp_app_debug.report.digest import Digest
from mcp_app_debug.report.grouping import FindingGroup
from mcp_app_debug.report.markdown import SUMMARY_BYTES, code, code_block, document, escape, folded, table
from mcp_app_debug.report.matrix import Matrix, standing, worst_first
from mcp_app_debug.report.units import duration
from mcp_app_debug.run import CheckInfo, Finding, Run, Status
from mcp_app_debug.util.text import clip, count, whole_sentences

_IN_FULL = 10
_IN_BRIEF = 100
_MARKS = {Status.FAIL: "❌", Status.WARN: "⚠️", Status.PASS: "✅", Status.INFO: "info", Status.SKIP: "skip"}


def summary_markdown(run: Run, *, limit: int = SUMMARY_BYTES) -> str:
    return document(_blocks(run), limit=limit)


def finding_markdown(run: Run, entry: FindingGroup) -> str:
    """A finding with what its reader needs to repeat it."""
    frames = "\n".join(clip(frame, 400) for frame in entry.finding.frames[:20])
    versions = ", ".join(f"{name} {version}" for name, version in run.versions.items())
    return document(
        [
            _finding(run, entry),
            frames and f"Frames under {escape(wording.mount_name(entry.finding))}:\n\n{code_block(frames)}",
            f"To reproduce:\n\n{code_block(commands.reproduce(run, entry), 'sh')}",
            escape(versions),
        ]
    )


def _blocks(run: Run) -> Iterator[str]:
    digest = Digest(run)
    verdict = f" ({wording.verdict_name(run)})" if run.verdict else ""
    yield f"## {('✅', '❌', '🛑')[run.exit_code]} {wording.outcome(run)}{verdict}"
    if run.error:
        yield escape(clip(run.error.cause, 2000))
        yield run.error.output and code_block(clip(run.error.output, 4000))
        yield f"**Next:** {escape(clip(run.error.next_step, 2000))}"
    else:
        yield escape(clip(digest.headline, 2000))
    in_full = digest.in_full()
    yield from (_finding(run, entry) for entry in in_full[:_IN_FULL])
    if rest := in_full[_IN_FULL:]:
        yield f"### {len(rest):,} more\n\n{_in_brief(run, rest)}"
    if digest.blocking:
        yield f"To reproduce the first:\n\n{code_block(commands.reproduce(run, digest.blocking[0]), 'sh')}"
    if others := digest.in_brief():
        title = count(len(others), "finding that does", "findings that do")
        yield folded(f"{title} not block", _in_brief(run, others))
    yield digest.known
    notes = [*wording.untested(run.apps), *wording.about_the_run(run), *run.notes, wording.data_notice(run)]
    yield "\n".join(f"- {escape(clip(note, 2000))}" for note in notes if note)
    if digest.unrun:
        checks = {entry.check.id for entry in digest.unrun}
        yield folded(f"{count(len(checks), 'check')} could not run", _in_brief(run, digest.unrun))
    if rows := digest.matrix.notable():
        yield _matrix(run, digest.matrix, rows)
    if len(run.apps) > 1:
        yield _views(run, digest.matrix)
    facts = f"{count(len(run.apps), 'view')}, {count(len(run.hosts), 'profile')}, {duration(run.duration_ms)}"
    yield f"mcp-app-debug on {code(clip(run.server, 300))}" + (f": {facts}." if run.apps else ".")


def _finding(run: Run, entry: FindingGroup) -> str:
    finding = entry.finding
    place = [wording.place(run, entry), wording.weight(finding)]
    detail, approval = clip(finding.detail, 3000), commands.approval(run, finding)
    blocks = [
        f"### {finding.status} {code(entry.check.id)}: {escape(entry.title)}",
        " · ".join(escape(part) for part in place if part),
        code_block(detail, "diff" if entry.is_a_change else "text") if "\n" in detail else escape(detail),
        *map(escape, wording.variants(entry)),
        escape(clip(finding.why or "", 1000)),
        finding.fix and f"**Fix:** {escape(clip(finding.fix, 1500))}",
        approval and f"To approve these changes:\n\n{code_block(approval, 'sh')}",
        finding.paste and code_block(clip(finding.paste, 3000), "toml"),
        " ".join([*map(escape, wording.aftermath(entry)), _spec_link(entry.check.spec_url)]).strip(),
    ]
    return "\n\n".join(filter(None, blocks))


def _spec_link(url: str) -> str:
    return (
        f"[Specification]({quote(url, safe=':/#?=&%', errors='replace')})" if url.startswith("http") else ""
    )


def _in_brief(run: Run, entries: list[FindingGroup]) -> str:
    rows = [
        [
            _mark(entry.finding),
            escape(entry.check.id),
            escape(wording.place(run, entry)),
            escape(whole_sentences(entry.finding.detail, 300)),
        ]
        for entry in entries[:_IN_BRIEF]
    ]
    more = (
        f"\n\nAnd {len(entries) - len(rows):,} more in the HTML report." if len(entries) > len(rows) else ""
    )
    return table(["", "Check", "Where", "Seen"], rows) + more


def _mark(finding: Finding | None) -> str:
    if finding is None:
        return ""
    if finding.status is Status.FAIL and not finding.blocking:
        if finding.accepted:
            return "accepted"
        return "host limit" if finding.host_limit else "fail"
    return _MARKS[finding.status]


def _matrix(run: Run, matrix: Matrix, checks: list[CheckInfo]) -> str:
    rows = [
        [escape(check.id), *(_mark(cell.finding if cell else None) for cell in matrix.shown_row(check.id))]
        for check in checks
    ]
    worst_of = f" (the worst of {len(run.apps):,} views)" if len(run.apps) > 1 else ""
    return folded(f"Where hosts differ{worst_of}", table(["Check", *map(escape, matrix.profiles)], rows))


def _views(run: Run, matrix: Matrix) -> str:
    apps = worst_first(run.apps)
    rows = [
        [escape(clip(app.name, 80)), *(_mark(standing(app, profile)) for profile in matrix.profiles)]
        for app in apps[:_IN_BRIEF]
    ]
    title = "Views" if len(apps) == len(rows) else f"The worst {len(rows)} of {len(apps):,} views"
    return folded(title, table(["View", *map(escape, matrix.profiles)], rows))
