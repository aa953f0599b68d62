"""What a check answers. A FAIL or WARN cannot be made without a reason, nor a SKIP without its kind."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from mcp_app_debug.run import Status

_MOST_LINES = 8


@dataclass(frozen=True)
class Problem:
    """One distinct thing that is wrong."""

    seen: str
    why: str
    fix: str
    key: str = ""
    """Tells this cause from others of the same check in a baseline. No ports, timings or run-time values."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    status: Status
    detail: str
    problems: tuple[Problem, ...] = ()
    skip: Literal["not-applicable", "could-not-run"] | None = None
    caused_by: str | None = None
    host_limit: bool = False
    by_design: bool = False
    """A SKIP in a column where the check never runs, which --require leaves alone."""
    promoted: bool = False
    """A WARN or SKIP that --require made a FAIL."""
    disables_view: bool = False
    """A FAIL that is the root of the view's not connecting or not drawing."""
    ms: float | None = None
    log_labels: tuple[str, ...] = ()
    """Picks the log lines behind it: those with one of these labels or kinds."""
    pictures: tuple[tuple[str, bytes], ...] = field(default=(), repr=False)

    def because_of(self, root: str | None) -> Outcome:
        return replace(self, caused_by=root)

    def citing(self, *labels: str) -> Outcome:
        return replace(self, log_labels=labels)

    def showing(self, caption: str, png: bytes | None) -> Outcome:
        return replace(self, pictures=(*self.pictures, (caption, png))) if png else self

    def after(self, ms: float | None) -> Outcome:
        return replace(self, ms=ms)


def passed(detail: str) -> Outcome:
    return Outcome(status=Status.PASS, detail=detail)


def info(detail: str) -> Outcome:
    return Outcome(status=Status.INFO, detail=detail)


def failed(*problems: Problem, host_limit: bool = False) -> Outcome:
    return replace(_listing(Status.FAIL, problems), host_limit=host_limit)


def warned(*problems: Problem) -> Outcome:
    return _listing(Status.WARN, problems)


def not_applicable(detail: str, *, by_design: bool = False) -> Outcome:
    return Outcome(status=Status.SKIP, detail=detail, skip="not-applicable", by_design=by_design)


def could_not_run(detail: str, *, root: str | None = None) -> Outcome:
    return Outcome(status=Status.SKIP, detail=detail, skip="could-not-run", caused_by=root)


def worst(failures: Sequence[Problem], warnings: Sequence[Problem], otherwise: str) -> Outcome:
    if failures:
        return failed(*failures)
    return warned(*warnings) if warnings else passed(otherwise)


def _listing(status: Status, problems: Sequence[Problem]) -> Outcome:
    distinct: dict[str, Problem] = {}
    for problem in problems:
        distinct.setdefault(problem.key or problem.seen, problem)
    lines = [problem.seen for problem in distinct.values()]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [f"And {len(lines) - _MOST_LINES + 1} more."]
    return Outcome(status=status, detail="\n".join(lines), problems=tuple(distinct.values()))
