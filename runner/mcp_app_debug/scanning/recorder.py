"""Makes a recording of what a run saw of each app."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from mcp_app_debug.evidence.observation import own
from mcp_app_debug.evidence.release import Exchange, file_name
from mcp_app_debug.evidence.survey import Survey
from mcp_app_debug.judging.compared import todays_downloads, todays_mounts
from mcp_app_debug.judging.declare import Evidence
from mcp_app_debug.protocol import view_uri
from mcp_app_debug.redaction import Redactor
from mcp_app_debug.report.files import require_writable_folder
from mcp_app_debug.scanning.apps import App
from mcp_app_debug.scanning.portable import for_storing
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

    def _earlier(self) -> tuple[tuple[RecordedApp, ...], dict[str, bytes]]:
        with suppress(UnusableRecordingError):
            recording, files = read_recording(self._folder)
            return recording.apps, files
        return (), {}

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
        """A run of some of the views keeps the others as they were recorded. Returns a note for the user."""
        settings, tools = self._settings, survey.tools_by_name
        whole = Recording(
            had_credentials=survey.credentials, tools=tuple(tools.values()), apps=tuple(self._apps)
        )
        recording, files = for_storing(whole, self._bodies, settings.target, redactor)
        is_partial = settings.tools or settings.exclude_tools or settings.case_names or settings.shard
        earlier, earlier_files = self._earlier() if is_partial else ((), {})
        apps = {(app.tool, app.case or ""): app for app in earlier if view_uri(tools.get(app.tool, {}))}
        apps |= {(app.tool, app.case or ""): app for app in recording.apps}
        recording = recording.model_copy(update={"apps": tuple(apps[key] for key in sorted(apps))})
        write_recording(self._folder, recording, earlier_files | files)
        return f"Recorded {count(len(self._apps), 'view')} in {self._folder}."
