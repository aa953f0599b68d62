"""The folder that --record writes and --against reads: `recording.json`, and the files that it names."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import ValidationError, field_validator

from mcp_app_debug.errors import SettingsError, refuse_newer_format
from mcp_app_debug.evidence.release import FILE_NAME, Download, FileName, ReleasedApp, digest_of
from mcp_app_debug.model import Model
from mcp_app_debug.protocol import JsonObject, dig
from mcp_app_debug.report.files import write_atomically

INDEX = "recording.json"
_FILES = "files"
_ATTRIBUTES = ".gitattributes"


class RecordedApp(ReleasedApp):
    uri: str
    view: JsonObject
    """The resource's content, less its HTML."""
    listing: JsonObject | None = None
    file: FileName

    @field_validator("downloads")
    @classmethod
    def _have_urls(cls, downloads: tuple[Download, ...]) -> tuple[Download, ...]:
        for download in downloads:
            urlsplit(download.url)
        return downloads


class Recording(Model):
    version: Literal[1] = 1
    had_credentials: bool = False
    tools: tuple[JsonObject, ...]
    apps: tuple[RecordedApp, ...]

    def files(self) -> Iterator[str]:
        for app in self.apps:
            yield from (app.file, *(download.file for download in app.downloads))


class UnusableRecordingError(SettingsError):
    """It is missing or damaged, which recording again mends."""


def read_recording(folder: Path) -> tuple[Recording, dict[str, bytes]]:
    """With its files by name."""
    again = f"Restore it, or record the last release again with --record {folder}."
    if folder.name == INDEX and folder.is_file():
        raise UnusableRecordingError(f"{folder} is only part of a recording.", f"Give {folder.parent}.")
    if not os.path.lexists(folder / INDEX):
        cause = f"There is no recording in {folder}: it has no {INDEX}." if folder.is_dir() else ""
        step = f"Make one with --record {folder}, or give --against a recording's folder or a whole URL."
        raise UnusableRecordingError(cause or f"There is no recording at {folder}.", step)
    try:
        stored = json.loads(_read(folder, INDEX))
        refuse_newer_format(dig(stored, "version"), f"The recording {folder}")
        recording = Recording.model_validate(stored)
        files = {name: _read(folder, f"{_FILES}/{name}") for name in recording.files()}
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{INDEX} at {'.'.join(map(str, first['loc'])) or 'its top'}: {first['msg']}"
    except OSError as error:
        fault = f"{Path(error.filename).name}: {error.strerror}"
    except (ValueError, RecursionError) as error:
        fault = f"{INDEX} is not valid JSON ({error}), as after a merge conflict"
    else:
        altered = [name for name, content in files.items() if not name.startswith(digest_of(content))]
        if not altered:
            return recording, files
        fault = f"{_FILES}/{altered[0]} was altered, perhaps by a formatter, Git LFS or new line ends"
    raise UnusableRecordingError(f"The recording {folder} is damaged: {fault}.", again)


def _read(folder: Path, name: str) -> bytes:
    path = Path(os.path.realpath(folder), name)
    if Path(os.path.realpath(path)) != path or (path.exists() and not path.is_file()):
        raise OSError(0, "it is a link, or not a plain file", name)
    return path.read_bytes()


def write_recording(folder: Path, recording: Recording, files: Mapping[str, bytes]) -> None:
    """A file's name follows from its content, so the last recording is whole until the index is replaced."""
    store, named = folder / _FILES, {name: files[name] for name in recording.files()}
    named[_ATTRIBUTES] = b"* -text linguist-generated\n"  # Or Git on Windows would change line ends.
    for path in (store, folder / INDEX, *(store / name for name in named)):
        if path.is_symlink():
            path.unlink()
    added = [store / name for name in named if not (store / name).exists()]
    try:
        for name, content in named.items():
            write_atomically(store / name, content)
        index = recording.model_dump(exclude_defaults=True)
        write_atomically(folder / INDEX, json.dumps({"version": recording.version, **index}, indent=2) + "\n")
    except BaseException:
        _remove(added)
        raise
    _remove(
        [path for path in store.iterdir() if re.fullmatch(FILE_NAME, path.name) and path.name not in named]
    )


def _remove(paths: list[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
