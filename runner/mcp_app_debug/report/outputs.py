"""Writes every file that the settings ask for."""

from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path

from mcp_app_debug.errors import GateError, SettingsError
from mcp_app_debug.report import mount_files
from mcp_app_debug.report.files import (
    REPORT_FILES,
    require_writable_file,
    require_writable_folder,
    withdraw,
    write_atomically,
)
from mcp_app_debug.report.folder import read_report, report_paths, withdraw_folder, write_folder
from mcp_app_debug.run import Run
from mcp_app_debug.settings import Settings

__all__ = [
    "check_writable",
    "read_report",
    "replace_outputs",
    "report_paths",
    "write_folder",
    "write_outputs",
]

_MAKERS = {"screenshot": mount_files.screenshots, "video": mount_files.videos, "log-file": mount_files.logs}


def check_writable(settings: Settings) -> None:
    """Finds, before the run, a path that would fail after it."""
    files = list(_single_files(settings).items())
    if settings.report_dir:
        require_writable_folder(settings.report_dir, "--report-dir")
        files += [("report-dir", settings.report_dir / name) for name in REPORT_FILES.values()]
    claimed: dict[Path, str] = {}
    for option, path in files:
        require_writable_file(path, f"--{option}")
        if (other := claimed.setdefault(path.absolute(), option)) != option:
            raise SettingsError(
                f"--{other} and --{option} would both write {path}.", "Give each its own path."
            )


def write_outputs(run: Run, settings: Settings) -> dict[str, Path]:
    """Returns the paths by option. Where an option has several, their keys are `option:file name`."""
    written = write_folder(run, settings.report_dir) if settings.report_dir else {}
    for option, path in _single_files(settings).items():
        files = list(_MAKERS[option](run, path))
        for own_path, content in files:
            write_atomically(own_path, content)
            written[option if len(files) == 1 else f"{option}:{own_path.name}"] = own_path
        if not files and not run.error:
            shapes = run.evidence_level == "shapes"
            why = "--evidence shapes leaves media out" if shapes else "no view was recorded"
            print(f"--{option} wrote nothing: {why}.", file=sys.stderr)
    return written


def replace_outputs(failed: Run, settings: Settings) -> dict[str, Path]:
    """After a write failed: removes each file with a verdict, and says why in the folder if that fits."""
    for path in mount_files.log_paths(failed, settings.log_file) if settings.log_file else ():
        withdraw(path)
    if settings.report_dir:
        withdraw_folder(settings.report_dir)
        reason_only = failed.model_copy(update={"apps": (), "media": {}, "server_log": ()})
        with suppress(GateError):
            return write_folder(reason_only, settings.report_dir)
    return {}


def _single_files(settings: Settings) -> dict[str, Path]:
    paths = {"screenshot": settings.screenshot, "video": settings.video, "log-file": settings.log_file}
    return {option: path for option, path in paths.items() if path}
