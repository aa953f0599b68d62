"""What the rounds of a watch have mounted and sent so far."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from mcp_app_debug.config.cases import Lookup
from mcp_app_debug.evidence.app import App
from mcp_app_debug.evidence.survey import AppSurvey, ModelCall
from mcp_app_debug.gather.sourcemaps.fit_cache import FitCache
from mcp_app_debug.protocol.names import view_uri
from mcp_app_debug.run import Run
from mcp_app_debug.scanning.answers import RecordedAnswers, ToolCaller
from mcp_app_debug.scanning.apps import listing
from mcp_app_debug.scanning.rounds.kept_mounts import KeptMounts
from mcp_app_debug.scanning.write_policy import Effect
from mcp_app_debug.util.text import count

_UNANSWERED = ModelCall(
    arguments={},
    origin="user",
    withheld="an earlier round's call gave no result, and may have written",
    permit="To send it again, restart the watch.",
)


@dataclass(frozen=True)
class Opening:
    """The calls that opened an app's view, and all that the view was told afterwards."""

    surveyed: AppSurvey
    answers: RecordedAnswers

    def has_written(self, sent_writes: set[str]) -> bool:
        call, case = self.surveyed.call, self.surveyed.case
        was_sent = call is _UNANSWERED or not (call.withheld or call.canned)
        if was_sent and sent_writes & {self.surveyed.name, *_tools_in(case.arguments_from or {})}:
            return True
        return self.answers.ledger.has_used_a_permission(sent_writes.__contains__)


def _tools_in(lookups: Mapping[str, Lookup]) -> Iterator[str]:
    for lookup in lookups.values():
        if lookup.tool:
            yield lookup.tool
        yield from _tools_in(lookup.arguments_from)


class Rounds:
    """A write that the user permitted once is sent once in the whole watch, and not at each save.

    The app that sent it is then shown that round's answers, reads included, since they belong together.
    """

    def __init__(self) -> None:
        self.mounts: dict[tuple[str, str | None], KeptMounts] = {}
        """By tool and case."""
        self.source_maps = FitCache()
        self.unchanged = 0
        """How many apps this round has judged on their earlier mounts."""
        self._openings: dict[tuple[str, str], Opening] = {}
        self._caller: ToolCaller | None = None
        self._sent_writes: set[str] = set()
        """The tools that earlier rounds called as ones that may write, and that do not now say they read."""
        self._failing: set[str | None] = set()
        self._resumed: list[str] = []

    def begin(self, caller: ToolCaller) -> None:
        self.source_maps.next_round()
        if earlier := self._caller:
            caller.redactor.keep_hiding(earlier.redactor)
            self._note_writes(earlier, caller)
            for name, call in earlier.ledger.named_calls.items():
                if name in self._sent_writes:
                    caller.ledger.named_calls[name] = call
        self._caller, self._resumed, self.unchanged = caller, [], 0

    def _note_writes(self, earlier: ToolCaller, caller: ToolCaller) -> None:
        """A server in the middle of an edit may list a tool for a round without its hints, or not at all."""
        sent = (name for channel, name in earlier.ledger.sent if channel == "tool")
        self._sent_writes |= {name for name in sent if earlier.policy.effect_of(name) is Effect.MAY_WRITE}
        self._sent_writes -= {it for it in self._sent_writes if caller.policy.effect_of(it) is Effect.READS}

    def end(self, run: Run) -> None:
        blocked = (app for app in run.apps if any(it.blocking and not it.of_server for it in app.findings))
        self._failing = {app.tool for app in blocked}

    def broken(self, apps: Sequence[App]) -> list[App]:
        """With all others that have the same view, whose order decides which of them is tried in depth."""
        views = [view_uri(app.tool) for app in apps if app.name in self._failing]
        return [app for app in apps if view_uri(app.tool) in views]

    def about_to_open(self, app: App, answers: RecordedAnswers) -> None:
        """The round may end before the answer comes, and the server may have written all the same."""
        self.opened(app, Opening(AppSurvey(tool=app.tool, case=app.case, call=_UNANSWERED), answers))

    def opened(self, app: App, opening: Opening) -> None:
        self._openings[_key(app)] = opening

    def to_resume(self, app: App) -> Opening | None:
        """None if the app has written nothing. An edited case is a new permission."""
        opening = self._openings.get(_key(app))
        if not (opening and opening.has_written(self._sent_writes)):
            return None
        if opening.surveyed.call is not _UNANSWERED:
            self._resumed.append(app.name)
        return opening

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.unchanged:
            notes.append(
                f"{count(self.unchanged, 'view was', 'views were')} as before, and not mounted again."
            )
        if self._resumed:
            notes.append(
                "Shown the server's earlier answers, so as not to write again: "
                f"{listing(list(dict.fromkeys(self._resumed)))}. "
                "For new ones, restart the watch. If the server's data is throwaway, pass --disposable."
            )
        return notes


def _key(app: App) -> tuple[str, str]:
    return app.name, app.case.model_dump_json()
