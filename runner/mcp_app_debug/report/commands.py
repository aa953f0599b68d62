"""The commands that a report offers to paste: to repeat a run, and to approve its changes."""

from __future__ import annotations

from mcp_app_debug.report.grouping import FindingGroup
from mcp_app_debug.report.matrix import is_problem
from mcp_app_debug.run import CHANGES, AppRun, Finding, Run, Status
from mcp_app_debug.util.shell_words import join_words

_MOST_APPROVED = 12


def reproduce(run: Run, entry: FindingGroup | None = None) -> str:
    """The shell command that repeats the run, or just the part of it behind `entry`."""
    return join_words(_reproducing_words(run, entry))


def _reproducing_words(run: Run, entry: FindingGroup | None = None) -> list[str]:
    rest = list(run.reproduce)
    words = ["mcp-app-debug", rest.pop(0)] if rest[:1] == ["demo"] else ["mcp-app-debug"]
    if run.profile is not None:
        words += ["--profile", _profile_option(run.profile, entry.finding.profile if entry else "")]
    ours = rest.index("--") if "--" in rest else len(rest)
    named = [word for word in rest[:ours] if word.startswith("--tool=")]
    app = entry.app if entry else None
    if app and app.tool and (f"--tool={app.tool}" in named or _may_be_named(app)):
        words += [f"--tool={app.tool}"] if app.tool.startswith("-") else ["--tool", app.tool]
        options = [word for word in rest[:ours] if word not in named]
        if "--args" in options and not named and app.position:  # They were for the first tool alone.
            at = options.index("--args")
            del options[at : at + 2]
        if app.case:
            options = [word for word in options if not word.startswith("--case=")]
            words.append(f"--case={app.case}")
        rest[:ours] = options
    return [*words, *rest]


def _may_be_named(app: AppRun) -> bool:
    """Naming a tool is consent to call it, so one that this run may not have called stays unnamed."""
    if app.canned:
        return bool(app.case)  # That case has named it already.
    return app.drawn or any(it.check == "tool-result" and it.status is not Status.SKIP for it in app.findings)


def approval(run: Run, finding: Finding | None = None) -> str:
    """The one command that approves the run's changes, less those of views that fail.

    Empty if there are none, or if `finding` is not among them.
    """
    if finding and not any(it.to_approve for it in finding.problems):
        return ""  # Reports ask this for every finding, and the rest reads the whole run.
    failing = {app.tool for app in run.apps if app.faults}

    def waiting(found: Finding) -> list[str]:
        is_of_a_server = found.check == CHANGES and "://" in (run.against or "")
        changes = (it for it in found.problems if it.status is found.status and not is_of_a_server)
        return [it.to_approve for it in changes if it.to_approve and it.to_approve not in failing]

    if (finding and not waiting(finding)) or run.reproduce[:1] == ("demo",):
        return ""
    names = dict.fromkeys(
        name for app in run.apps for it in app.findings if is_problem(it) for name in waiting(it)
    )
    if not names or (finding and not is_problem(finding)):
        return ""
    words = [f"--name={name}" if name.startswith("-") or "://" in name else name for name in names]
    program, *options = _reproducing_words(run)
    return join_words([program, "approve", *(words if len(words) <= _MOST_APPROVED else ["--all"]), *options])


def _profile_option(given: str, name: str) -> str:
    """A descriptor file is known by its path, so the name inside it cannot narrow the run."""
    return name if name and (given == "all" or name in (*given.split(","), "spec")) else given
