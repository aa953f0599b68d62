"""Makes a recording of what a run saw of each app."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mcp_app_debug.evidence.observation import own
from mcp_app_debug.evidence.release import Exchange, file_name
from mcp_app_debug.evidence.survey import Survey, named_tools
from mcp_app_debug.judging.compared import todays_downloads, todays_mounts
from mcp_app_debug.judging.declare import Evidence
from mcp_app_debug.protocol import view_uri
from mcp_app_debug.redaction import Redactor
from mcp_app_debug.report.files import require_writable_folder
from mcp_app_debug.scanning.apps import App
from mcp_app_debug.scanning.portable import Stored, for_storing
from mcp_app_debug.scanning.recording import (
    RecordedApp,
    Recording,
    UnusableRecordingError,
    read_recording,
    write_recording,
)
from mcp_app_debug.settings import Settings
from mcp_app_debug.text import count


class ReleaseRecorder:
    def __init__(self, folder: Path, settings: Settings, bodies: dict[str, bytes]) -> None:
        """Refuses at once a folder that cannot be written, or that holds a recording of a newer format."""
        require_writable_folder(folder, "--record")
        self._folder, self._settings, self._bodies = folder, settings, bodies
        self._apps: list[RecordedApp] = []
        self._earlier()

    def _earlier(self) -> Stored | None:
        with suppress(UnusableRecordingError):
            return read_recording(self._folder)
        return None

    def add(self, app: App, e: Evidence) -> None:
        if not e.resource.mountable:
            return
        html = (e.resource.html or "").encode(errors="replace")
        self._bodies[name := file_name(html, "text/html")] = html
        made = [call for mount in todays_mounts(e) for call in own(mount.calls) if not call.failed_at_server]
        calls: dict[str, Exchange] = {}
        for call in sorted(made, key=lambda call: call.result is None):
            exchange = Exchange(tool=call.upstream, arguments=call.arguments, result=call.result)
            calls.setdefault(json.dumps([call.upstream, call.arguments], sort_keys=True), exchange)
        recorded = RecordedApp(
            tool=app.name,
            case=app.case_name,
            uri=e.resource.uri,
            view={key: value for key, value in e.resource.item.items() if key not in ("text", "blob")},
            listing=e.resource.listing,
            file=name,
            arguments=e.app.call.arguments,
            result=e.app.call.result if e.app.call.succeeded else None,
            calls=tuple(calls[key] for key in sorted(calls)),
            downloads=tuple(todays_downloads(e)),
        )
        self._apps.append(recorded)

    def save(self, survey: Survey, redactor: Redactor) -> str:
        """Returns a note for the user."""
        settings = self._settings
        seen = Recording(
            had_credentials=survey.credentials,
            tools=tuple(survey.tools_by_name.values()),
            apps=_in_order(self._apps),
        )
        recording, files = for_storing(seen, self._bodies, settings.target, redactor)
        is_partial = settings.tools or settings.exclude_tools or settings.case_names or settings.shard
        if is_partial and (earlier := self._earlier()):
            recording, files = _laid_over(earlier[0], recording, settings), earlier[1] | files
        write_recording(self._folder, recording, files)
        return f"Recorded {count(len(self._apps), 'view')} in {self._folder}."


def _laid_over(earlier: Recording, new: Recording, settings: Settings) -> Recording:
    """What a run did not look at stays as it was, with its tools, or the run would approve it unseen."""
    then, now = named_tools(list(earlier.tools)), named_tools(list(new.tools))
    views = {name for name, tool in now.items() if view_uri(tool)}
    kept = [app for app in earlier.apps if app.tool in views or settings.tools or settings.excludes(app.tool)]
    apps = _in_order([*kept, *new.apps])
    unseen = (views | _tools_of(apps)) - _tools_of(new.apps)
    tools = ((then if name in unseen else now).get(name) for name in now | then)
    return new.model_copy(update={"tools": tuple(filter(None, tools)), "apps": apps})


def _in_order(apps: Iterable[RecordedApp]) -> tuple[RecordedApp, ...]:
    """Of two for the same case, the later."""
    by_case = {(app.tool, app.case or ""): app for app in apps}
    return tuple(by_case[key] for key in sorted(by_case))


def _tools_of(apps: Iterable[RecordedApp]) -> set[str]:
    return {name for app in apps for name in (app.tool, *(call.tool for call in app.calls))}
