"""--watch: runs the gate again whenever a file changes, in a browser that stays warm.

It ignores .git, node_modules and what the server's build writes during a run. Ctrl-C ends it with the last
run's exit code.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import watchfiles

from mcp_app_debug.config.settings import Settings
from mcp_app_debug.errors import INTERRUPTED, GateError, SettingsError
from mcp_app_debug.gather.browser.driver import run_blocking
from mcp_app_debug.report.news import ProblemHistory
from mcp_app_debug.scanning.events import (
    ChangeIgnored,
    Event,
    FileChanged,
    Listener,
    Reported,
    ReportedAgain,
    SettingsRefused,
    Surveyed,
    Watching,
)
from mcp_app_debug.scanning.gate import run_gate
from mcp_app_debug.scanning.rounds.memory import Rounds
from mcp_app_debug.scanning.scan import CarriedOver

_QUIET_MS = 40
# A file that changes during this many runs in a row is the server's doing, and would never let them end.
_MOST_RUNS_IN_A_ROW = 3


def watch(paths: Sequence[Path], load: Callable[[], Settings], listener: Listener) -> int:
    """Until it is interrupted. Returns the exit code of the last run that ended."""
    settings, rounds, history = load(), Rounds(), ProblemHistory()
    carried = CarriedOver(rounds=rounds)
    if missing := [path for path in paths if not path.exists()]:
        raise SettingsError(f"--watch names {missing[0]}, which does not exist.", "Give a file or a folder.")
    code = 2
    try:
        with (
            closing(_Changes([*paths, *filter(None, [settings.config])])) as changes,
            suppress(KeyboardInterrupt),
        ):
            starts_the_server = bool(settings.start or settings.target.command)

            def hear(event: Event) -> None:
                if isinstance(event, Surveyed) and starts_the_server:
                    changes.learn_the_build()
                if (
                    isinstance(event, Reported)
                    and not event.run.error
                    and (news := history.news_in(event.run))
                ):
                    event = ReportedAgain(event.run, event.written, news)
                listener(event)

            while True:
                run = run_gate(settings, listener=hear, carried=carried)
                if run.error and run.error.cause.startswith(INTERRUPTED):
                    break
                code = run.exit_code
                rounds.end(run)
                settings = _after_a_change(changes, settings, load, listener)
    finally:
        run_blocking(carried.browser.close())
    return code


def _after_a_change(
    changes: _Changes, settings: Settings, load: Callable[[], Settings], listener: Listener
) -> Settings:
    outputs = (settings.report_dir, settings.record, settings.save_evidence, settings.screenshot)
    ours = [
        path.resolve() for path in (*outputs, settings.video, settings.log_file, settings.baseline) if path
    ]
    if ignored := changes.end_the_run(ours):
        listener(ChangeIgnored(ignored[0]))
    while True:
        listener(Watching())
        listener(FileChanged(changes.next(ours)))
        try:
            return load()
        except GateError as error:
            listener(SettingsRefused(error))


def _is_ours(path: Path, outputs: Sequence[Path]) -> bool:
    """It is a draft, lies in an output, or is named after one, as window.spec.png is."""
    beside = (it for it in outputs if it.parent == path.parent and it.suffix == path.suffix)
    is_named_after_one = any(path.name.startswith(f"{it.stem}.") for it in beside)
    return path.suffix == ".part" or is_named_after_one or any(map(path.is_relative_to, outputs))


class _Changes:
    """Listens from the start, so that an edit made during a run is not lost."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._roots = [path.resolve() for path in paths]
        self._built: set[Path] = set()
        self._has_learnt = False
        self._runs_in_a_row: dict[Path, int] = {}
        """For each file that changed during the last run."""
        self._unseen: list[Path] = []
        self._stop = threading.Event()
        # An editor saves by replacing the file, which only a watch on its folder outlives.
        folders = {root if root.is_dir() else root.parent for root in self._roots}
        self._batches = watchfiles.watch(
            *folders,
            step=_QUIET_MS,
            rust_timeout=_QUIET_MS,
            yield_on_timeout=True,
            stop_event=self._stop,
            ignore_permission_denied=True,
        )
        next(self._batches)

    def learn_the_build(self) -> None:
        """What the server wrote as it first started is its build, which every later start writes again."""
        if self._has_learnt:
            return
        self._has_learnt = True
        for path in self._batch():
            is_top = path.parent in self._roots or any(
                root.is_relative_to(path.parent) for root in self._roots
            )
            self._built.add(path if is_top else path.parent)
        self._built -= set(self._roots)

    def end_the_run(self, outputs: Sequence[Path]) -> list[Path]:
        """Sorts what changed during it. Returns the files that it takes for the server's."""
        edits = [it for it in self._edits(outputs) if not any(map(it.is_relative_to, self._built))]
        self._runs_in_a_row = {path: self._runs_in_a_row.get(path, 0) + 1 for path in edits}
        self._unseen = [path for path in edits if self._runs_in_a_row[path] < _MOST_RUNS_IN_A_ROW]
        return [path for path in edits if path not in self._unseen]

    def next(self, outputs: Sequence[Path]) -> Path:
        """Between runs nothing of ours writes, so every change is then an edit."""
        edits, self._unseen = self._unseen, []
        while not edits:
            edits = self._edits(outputs)
        return edits[0]

    def _edits(self, outputs: Sequence[Path]) -> list[Path]:
        return [path for path in self._batch() if not (path.is_dir() or _is_ours(path, outputs))]

    def _batch(self) -> Iterator[Path]:
        changed = sorted(Path(name) for _, name in next(self._batches))
        return (path for path in changed if any(map(path.is_relative_to, self._roots)))

    def close(self) -> None:
        self._stop.set()
        self._batches.close()
