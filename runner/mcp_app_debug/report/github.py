"""Tells GitHub Actions about a run: the step's summary, outputs and annotations."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from mcp_app_debug.errors import GateError
from mcp_app_debug.report import commands, wording
from mcp_app_debug.report.console import writing_to_console
from mcp_app_debug.report.files import REPORT_FILES
from mcp_app_debug.report.grouping import FindingGroup, GroupedFindings
from mcp_app_debug.report.markdown import SUMMARY_BYTES
from mcp_app_debug.report.matrix import Matrix
from mcp_app_debug.report.places import Place, first_place
from mcp_app_debug.report.summary import summary_markdown
from mcp_app_debug.run import Run
from mcp_app_debug.util.repository import repository_root
from mcp_app_debug.util.text import clip, console_safe

_ANNOTATIONS_OF_A_KIND = 10
_WRITE_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


class _Note(NamedTuple):
    title: str
    message: str
    place: Place | None = None


@contextmanager
def publishing(run: Run, written: Mapping[str, Path], environ: Mapping[str, str]) -> Iterator[None]:
    """Does whatever the variables in `environ` allow, and takes it out of GitHub's files on an exception."""
    with ExitStack() as undo:
        if outputs_file := environ.get("GITHUB_OUTPUT"):
            undo.callback(_truncate, outputs_file, _size(outputs_file))
            _append(run, outputs_file, "".join(_output(*pair) for pair in step_outputs(run, written).items()))
        if summary_file := environ.get("GITHUB_STEP_SUMMARY"):
            undo.callback(_truncate, summary_file, used := _size(summary_file))
            gap = "\n" if used else ""
            _append(run, summary_file, gap + summary_markdown(run, limit=SUMMARY_BYTES - used))
        if environ.get("GITHUB_ACTIONS") == "true":
            with writing_to_console():
                for annotation in annotation_lines(run, environ.get("GITHUB_WORKSPACE", "")):
                    print(annotation, file=sys.stderr, flush=True)  # Stdout is kept for JSON.
        yield
        undo.pop_all()


def step_outputs(run: Run, written: Mapping[str, Path]) -> dict[str, str]:
    return {
        "verdict": run.verdict or "",
        "conclusion": ("success", "failure", "error")[run.exit_code],
        "exit-code": str(run.exit_code),
        **{name: str(number) for name, number in Matrix.of(run).tally._asdict().items()},
        **{
            name: str(written[name].absolute()) if name in written else ""
            for name in ("report-dir", *REPORT_FILES)
        },
    }


def annotation_lines(run: Run, workspace: str = "") -> Iterator[str]:
    """`workspace` is the root of the repository, if it is known."""
    root = Path(workspace) if workspace else repository_root()
    problems = [entry for entry in GroupedFindings(run).problems() if not entry.finding.accepted]
    notes: dict[str, list[_Note]] = {"error": [], "warning": []}
    if run.error:
        notes["error"].append(_Note(wording.outcome(run), f"{run.error.cause}\n{run.error.next_step}"))
    for entry in problems:
        notes["error" if entry.finding.blocking else "warning"].append(_note(run, entry, root))
    for entry in problems:  # Last, so that they crowd out no other finding.
        notes["error" if entry.finding.blocking else "warning"] += _further_notes(run, entry, root)
    for kind, listed in notes.items():
        if len(listed) > _ANNOTATIONS_OF_A_KIND:
            shown = _ANNOTATIONS_OF_A_KIND - 1
            listed[shown:] = [_Note("mcp-app-debug", f"{len(listed) - shown:,} more are in the report.")]
        for title, message, place in listed:
            at = f"file={_property(place.file)},line={place.line}," if place else ""
            yield f"::{kind} {at}title={_property(clip(title, 200))}::{_encoded(message)}"


def _property(text: str) -> str:
    return _encoded(text).replace(":", "%3A").replace(",", "%2C")


def _note(run: Run, entry: FindingGroup, root: Path) -> _Note:
    finding = entry.finding
    approval = commands.approval(run, finding)
    lines = [clip(finding.detail, 1200), finding.why, finding.fix and f"Fix: {finding.fix}"]
    message = "\n".join(
        filter(
            None,
            [*lines, approval and f"Approve: {approval}", *wording.aftermath(entry), entry.check.spec_url],
        )
    )
    return _Note(f"{entry.check.id} ({wording.place(run, entry)})", message, first_place(entry.sources, root))


def _further_notes(run: Run, entry: FindingGroup, root: Path) -> Iterator[_Note]:
    """A finding may hold several crashes, each with a line of its own."""
    first = _note(run, entry, root)
    told = {None, first.place}
    for _, finding in entry.cells:
        for problem in finding.problems:
            is_root = problem.status is finding.status and not problem.caused_by
            if is_root and problem.source and problem.source.base == "repository":
                place = first_place([problem.source], root)
                if place not in told:
                    yield _Note(first.title, problem.seen, place)
                told.add(place)


def _encoded(text: str) -> str:
    return clip(console_safe(text), 4000).replace("%", "%25").replace("\n", "%0A")


def _output(name: str, value: str) -> str:
    if "\n" not in value and "\r" not in value:
        return f"{name}={value}\n"
    delimiter = os.urandom(16).hex()
    return f"{name}<<{delimiter}\n{value}\n{delimiter}\n"


def _append(run: Run, path: str, text: str) -> None:
    """A full disk fails the run. A path that leads nowhere, as in a container that inherited it, does not."""
    size = _size(path)
    try:
        with Path(path).open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)
    except OSError as error:
        _truncate(path, size)
        cause = f"Cannot write to GitHub's file {path}: {error.strerror}."
        if error.errno in _WRITE_FAILURES and not run.error:
            raise GateError(cause, "Free some space on the runner.") from error
        with suppress(OSError):
            print(console_safe(cause), file=sys.stderr)


def _size(path: str) -> int:
    with suppress(OSError):
        return Path(path).stat().st_size
    return 0


def _truncate(path: str, size: int) -> None:
    with suppress(OSError):
        os.truncate(path, size)
