"""The sentences that every format shares."""

from __future__ import annotations

from collections.abc import Sequence

from mcp_app_debug.report.grouping import FindingGroup
from mcp_app_debug.run import AppRun, Finding, Run, StaleEntry, Status, Verdict
from mcp_app_debug.util.text import clip, count, whole_sentences

_MOST_SENT = 12
_MOST_GAPS = 6
_MOST_REASONS = 5
NO_PROMISE = "Profiles are models of hosts, so a pass is no promise that a real host will mount the app."


def only_awaits_approval(run: Run) -> bool:
    blocking = [finding for app in run.apps for finding in app.findings if finding.blocking]
    return bool(blocking) and all(finding.awaits_approval for finding in blocking)


def verdict_name(run: Run) -> str:
    """For people. Programs get APP-FAULT for a change too, so that no gate of theirs lets one through."""
    if run.verdict is None:
        return "NO VERDICT"
    return "CHANGED" if only_awaits_approval(run) else run.verdict.value


def outcome(run: Run) -> str:
    """The verdict in plain words."""
    if run.exit_code == 2:
        return "No verdict: the run could not finish"
    if run.exit_code == 1:
        if only_awaits_approval(run):
            return "Release blocked: changes need approval"
        if run.verdict is Verdict.APP_FAULT:
            return "Release blocked: the app needs a fix"
        if run.verdict is Verdict.HOST_SUSPECT:
            return "Release blocked: the app breaks on some hosts"
        return "Release blocked by warnings"
    if run.verdict is Verdict.HOST_SUSPECT:
        return "Passed, though some hosts have limits"
    if any(
        finding.accepted and finding.status is Status.FAIL for app in run.apps for finding in app.findings
    ):
        return "Passed, with accepted failures"
    return "Passed: nothing blocks the release"


def weight(finding: Finding) -> str:
    """What a finding means for the release, where its status does not say."""
    if finding.accepted:
        return "accepted in the baseline"
    if finding.awaits_approval:
        return "awaits approval"
    if finding.blocking:
        return "blocks the release"
    if finding.skip == "could-not-run":
        return "could not run"
    if finding.host_limit:
        return "a limit of the host, does not block"
    return "does not block" if finding.status is Status.FAIL else ""


def listed(names: Sequence[str], most: int = 4) -> str:
    shown = [clip(name, 80) for name in (names if len(names) <= most else names[: most - 1])]
    return ", ".join(shown) + (f" and {len(names) - len(shown):,} more" if len(shown) < len(names) else "")


def which_profiles(run: Run, entry: FindingGroup) -> str:
    """Empty for a plain run."""
    if run.profile is None:
        return ""
    others = [host.name for host in run.hosts if host.name not in entry.profiles]
    if not others and len(run.hosts) > 1:
        return "all profiles"
    if 0 < len(others) <= 2 and len(entry.profiles) > 4:
        return f"all but {' and '.join(others)}"
    return ", ".join(entry.profiles)


def which_views(run: Run, entry: FindingGroup) -> str:
    if entry.check.scope == "server":
        return "the server"
    if len(entry.app_names) == len(run.apps) > 2:
        return f"all {len(run.apps):,} views"
    return listed(entry.app_names)


def place(run: Run, entry: FindingGroup) -> str:
    return " · ".join(filter(None, [which_views(run, entry), which_profiles(run, entry)]))


def mount_name(finding: Finding) -> str:
    """As in "grok", or "spec, explore" for a mount other than the main one."""
    return finding.profile if finding.scenario == "main" else f"{finding.profile}, {finding.scenario}"


def trouble(entries: Sequence[FindingGroup]) -> str:
    """One app's root causes in a few words."""
    roots = [entry for entry in entries if not entry.finding.caused_by]
    by_verb = {
        verb: list(dict.fromkeys(entry.check.id for entry in roots if entry.finding.status is status))
        for verb, status in (("fails", Status.FAIL), ("warns on", Status.WARN))
    }
    return "; ".join(f"{verb} {listed(checks)}" for verb, checks in by_verb.items() if checks)


def aftermath(entry: FindingGroup) -> list[str]:
    """A sentence each on what else failed, warned and could not run because of it."""
    kinds = (("Also fails", Status.FAIL), ("Also warns", Status.WARN), ("Not checked", Status.SKIP))

    def placed(check: str) -> str:
        lines = dict.fromkeys(
            str(it.source) for _, it in entry.consequences if it.check == check and it.source
        )
        return f"{check} ({listed(list(lines))})" if lines else check

    return [
        f"{label} because of this: {', '.join(map(placed, checks))}."
        for label, status in kinds
        if (checks := [check for check in entry.follow_on(status) if check != "coverage"])
    ]


def about_the_run(run: Run) -> list[str]:
    return [sent(run), *remarks(run)] if run.sent else remarks(run)


def remarks(run: Run, *, standing: bool = True) -> list[str]:
    """`standing` adds what would be the same in every run of this project."""
    said = []
    found = [
        f"{app.name} took {' and '.join(map(str, app.found_arguments))}"
        for app in run.apps
        if app.found_arguments
    ]
    if found:
        more = f"; and {count(len(found) - _MOST_GAPS, 'more view')}" if len(found) > _MOST_GAPS else ""
        said.append(f"Real arguments: {'; '.join(clip(it, 200) for it in found[:_MOST_GAPS])}{more}.")
    if run.shard:
        said.append(f"This is shard {run.shard[0]} of {run.shard[1]}. The merge command joins them.")
    if canned := [app.name for app in run.apps if app.canned]:
        said.append(f"Canned, so tested on answers from the config and not the server's: {listed(canned)}.")
    if run.left_out:
        said.append(f"Left out on request: {', '.join(run.left_out)}.")
    if standing:
        shown = (it for app in run.apps for it in app.findings if it.status in (Status.FAIL, Status.WARN))
        said += list(dict.fromkeys(finding.no_source for finding in shown if finding.no_source))[:1]
    if run.stale:
        entries = count(len(run.stale), "baseline entry is", "baseline entries are")
        stale = listed(list(dict.fromkeys(map(stale_entry, run.stale))), 4)
        said.append(f"{entries} stale, and --update-baseline will clear that: {stale}.")
    return said


def sent(run: Run) -> str:
    """Empty if all that the run sent was declared read-only."""
    entries = [
        f"{'messages to ' if it.channel == 'socket' else ''}{it.target} ({it.count:,})" for it in run.sent
    ]
    return f"Sent, and not declared read-only: {listed(entries, _MOST_SENT)}." if entries else ""


def untested(apps: Sequence[AppRun]) -> list[str]:
    """What the run made up, or kept from these apps."""
    return [f"Not fully tested, {views}: {'; '.join(reasons)}." for views, reasons in gaps_by_view(apps)]


def gaps_by_view(apps: Sequence[AppRun]) -> list[tuple[str, list[str]]]:
    """Some views, and a few clauses on what was not tested in them. Each reason is given once."""
    views: dict[str, list[str]] = {}
    for app in apps:
        for reason in gaps(app):
            views.setdefault(reason, []).append(app.name)
    shared: dict[tuple[str, ...], list[str]] = {}
    for reason, names in views.items():
        shared.setdefault(tuple(names), []).append(whole_sentences(reason, 300))
    rows = [(listed(names), _at_most(_MOST_REASONS, reasons)) for names, reasons in shared.items()]
    if rest := list(shared.items())[_MOST_GAPS:]:
        others = list(dict.fromkeys(name for names, _ in rest for name in names))
        more = count(sum(len(reasons) for _, reasons in rest), "more gap")
        rows[_MOST_GAPS:] = [(listed(others), [f"{more}, which --json lists"])]
    return rows


def _at_most(most: int, reasons: list[str]) -> list[str]:
    if len(reasons) <= most:
        return reasons
    return [*reasons[: most - 1], f"and {len(reasons) - most + 1:,} more gaps, which --json lists"]


def gaps(app: AppRun) -> list[str]:
    clauses = []
    if unused := [f"{listed(names, 3)} ({why})" for why, names in unused_controls(app).items()]:
        clauses.append(f"controls not used: {', '.join(unused)}")
    if app.tried_with:
        clauses.append(f'hosts and scenarios were tried with "{app.tried_with}", which has the same view')
    return [*clauses, *app.untested]


def unused_controls(app: AppRun) -> dict[str, list[str]]:
    """Their names, by the reason."""
    if app.explored is None:
        return {}
    names: dict[str, list[str]] = {}
    for control in app.explored.unused:
        names.setdefault(control.why, []).append(f'"{clip(control.name, 40)}"')
    return names


def controls_used(apps: Sequence[AppRun]) -> str:
    """As in "14 of 16 controls used, on 5 screens". Empty where nothing was explored."""
    explored = [app.explored for app in apps if app.explored and app.explored.found]
    used, found = sum(it.used for it in explored), sum(it.found for it in explored)
    screens = count(sum(len(it.screens) for it in explored), "screen")
    views = f" of {len(explored):,} views" if len(explored) > 1 else ""
    unsent = sum(it.unsent for it in explored)
    ours = f" ({unsent:,} with our answer in place of the server's)" if unsent else ""
    return f"{used:,} of {count(found, 'control')} used{ours}, on {screens}{views}" if explored else ""


def stale_entry(entry: StaleEntry) -> str:
    return f"{entry.check} on {'the server' if entry.tool == '*' else entry.tool} under {entry.profile}"


def data_notice(run: Run) -> str:
    if run.evidence_level == "shapes":
        return "Run with --evidence shapes: values, page text, pictures and video are left out."
    if run.credentials and run.apps:
        return (
            "This run used credentials, so its report holds real data from the server. "
            "Use --evidence shapes to keep that out."
        )
    return ""


def variants(entry: FindingGroup) -> list[str]:
    return [
        f"Under {listed(hosts)}: {whole_sentences(seen, 600)}"
        for hosts, seen in entry.variants[:_MOST_REASONS]
    ]
