"""Puts the events of a run into words: progress on stderr, and the result on stdout."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from dataclasses import dataclass

import click

from mcp_app_debug.errors import error_text
from mcp_app_debug.report.console import writing_to_console
from mcp_app_debug.report.github import publishing
from mcp_app_debug.report.json_shapes import stdout_json
from mcp_app_debug.report.json_text import json_text
from mcp_app_debug.report.terminal import print_news, print_run
from mcp_app_debug.run import CHANGES, AppRun, Run, Status
from mcp_app_debug.scanning import events
from mcp_app_debug.util.text import clip, console_safe, count

_FEW_VIEWS = 5


@dataclass(frozen=True)
class Printer:
    as_json: bool
    verbose: bool = False
    watching: bool = False

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.ReportedAgain(run=run, news=news) if not (self.as_json or self.verbose):
                with writing_to_console():
                    print_news(run, news)
            case events.Reported(run, written):
                with publishing(run, written, os.environ), writing_to_console():
                    if self.as_json:
                        _print_json(run)
                    else:
                        print_run(run, written, verbose=self.verbose)
            case events.AppJudged(total=total) if total <= _FEW_VIEWS and not self._is_followed_live():
                pass
            case _:
                if line := progress_line(event):
                    say(line)

    def _is_followed_live(self) -> bool:
        """In a log, the progress of a short run would only repeat its result."""
        return self.verbose or self.watching or bool(sys.stderr and sys.stderr.isatty())


def progress_line(event: events.Event) -> str | None:
    match event:
        case events.StartingServer():
            return "Starting the server"
        case events.Connecting(server):
            return f"Connecting to {server}"
        case events.Mounting(views, profiles):
            return f"Mounting {count(views, 'view')} under {count(profiles, 'profile')}"
        case events.ViewWaiting(name, what):
            return f"{clip(name, 80)}: the view is waiting for {what}"
        case events.AppJudged(app, done, total, is_unchanged=False) if total > 1:
            return f"[{done}/{total}] {clip(app.name, 80)}: {_outcome(app)}"
        case events.WindowKeptOpen():
            return "The window stays open for you to use. Close it, or press Ctrl-C, to end."
        case events.Watching():
            return "Watching for changes. Ctrl-C ends."
        case events.FileChanged(path):
            return f"\n{path.name} changed"
        case events.ChangeIgnored(path):
            return f"{path.name} changes during every run, and was ignored. If you edited it, save it again."
        case events.SettingsRefused(error):
            return f"Error: {error.cause}\n{error.next_step}"
    return None


def _outcome(app: AppRun) -> str:
    from mcp_app_debug.judge.checks import all_checks

    of_views = {check.id for check in all_checks() if check.scope == "app"}
    roots = (it for it in app.findings if it.status is Status.FAIL and not it.caused_by)
    failed = {it.check for it in roots} & of_views
    if faults := sorted(failed - {CHANGES}):
        return f"{', '.join(faults)} failed"
    if failed:
        return "changed"
    return "no failure" if app.drawn else "not drawn, so not tested"


def say(text: str) -> None:
    with suppress(BrokenPipeError):
        click.echo(console_safe(text), err=True)


def _print_json(run: Run) -> None:
    if run.error:
        say(error_text(run.error.cause, run.error.output, run.error.next_step))
    click.echo(json_text(stdout_json(run)))
