"""Writes files so that a reader finds the old one or the new one, and never half of either."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mcp_app_debug.errors import SettingsError

REPORT_FILES = {
    "report-html": "report.html",
    "report-json": "report.json",
    "junit-xml": "junit.xml",
    "summary-md": "summary.md",
    "report-sarif": "report.sarif",
}


def write_atomically(path: Path, content: str | bytes) -> None:
    """Makes the folders above it. Keeps the mode of a file that it replaces, and follows a link to it."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    with _explained(path):
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A pipe or a device, such as /dev/stderr, must not be replaced.
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{os.urandom(8).hex()}.part")
        try:
            draft.write_bytes(data)
            with suppress(OSError):
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def withdraw(path: Path) -> None:
    """Removes a file that is no longer true, or empties it where its folder cannot be changed."""
    with suppress(OSError):
        if path.is_file():
            try:
                path.resolve().unlink()
            except OSError:
                os.truncate(path, 0)


def write_report_folder(
    folder: Path, *, json: str, html: str, summary: str, junit: str | None = None, sarif: str | None = None
) -> Path:
    """Writes every file of a report, or leaves none, not even an earlier one. Returns the page's path."""
    texts = {
        "report-json": json + "\n",
        "junit-xml": junit,
        "report-sarif": sarif and sarif + "\n",
        "summary-md": summary,
        "report-html": html,
    }
    try:
        for key, text in texts.items():
            if text is None:
                withdraw(folder / REPORT_FILES[key])
            else:
                write_atomically(folder / REPORT_FILES[key], text)
    except BaseException:
        withdraw_report_folder(folder)
        raise
    return folder / REPORT_FILES["report-html"]


def withdraw_report_folder(folder: Path) -> None:
    for name in REPORT_FILES.values():
        withdraw(folder / name)


def require_writable_folder(folder: Path, option: str) -> None:
    """Raises unless files can be made in `folder`, which need not exist yet. Leaves nothing behind."""
    with _explained(folder, option):
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise SettingsError(f"{nearest} is not a folder.", f"Give {option} another path.")
        with tempfile.TemporaryFile(dir=nearest):
            pass


def require_writable_file(path: Path, option: str) -> None:
    with _explained(path, option):
        if path.is_dir():
            raise SettingsError(f"{path} is a folder.", f"Give {option} a path that ends in a file's name.")
        if path.is_file() or not path.exists():
            require_writable_folder(path.parent, option)


@contextmanager
def _explained(path: Path, option: str | None = None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        other = f"give {option} another path" if option else "choose another path"
        raise SettingsError(
            f"Cannot write to {path}: {error.strerror or error}.",
            f"Check the folder's permissions and free space, or {other}.",
        ) from error
