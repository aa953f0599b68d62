"""Reads back what an inspection stored."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from mcp_app_debug.errors import SettingsError, refuse_newer_format
from mcp_app_debug.inspection.result import Inspection
from mcp_app_debug.model import Model
from mcp_app_debug.protocol import dig

_Stored = TypeVar("_Stored", bound=Model)
_NEXT_STEP = "Give a URL, or what `inspect --json` printed, or the folder of `inspect --report-dir`."


def names_a_file(word: str) -> bool:
    """False for a URL, even one that lacks its scheme, so that it is explained and masked as a URL."""
    return os.path.lexists(word) or not re.search(r"://|^[\w.-]+:\d|^[^/]*:[^/]*@|\?", word)


def read_inspection(path: Path) -> Inspection:
    try:
        file = path / "report.json" if path.is_dir() else path
        content = file.read_bytes()
    except OSError as error:
        raise SettingsError(f"Cannot read {error.filename}: {error.strerror}.", _NEXT_STEP) from error
    return parse_inspection(content, str(file))


def parse_inspection(content: str | bytes, name: str) -> Inspection:
    inspection = parse_stored(Inspection, content, name, "a saved inspection", _NEXT_STEP)
    if not all(isinstance(tool.get("name"), str) for tool in inspection.tools):
        raise SettingsError(f"{name} is damaged: a tool has no name.", _NEXT_STEP)
    return inspection


def parse_stored(model: type[_Stored], content: str | bytes, name: str, what: str, next_step: str) -> _Stored:
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{name} is not valid JSON: {error}.", next_step) from error
    if dig(stored, "kind") != model.model_fields["kind"].default:
        raise SettingsError(f"{name} is not {what}.", next_step)
    refuse_newer_format(stored.get("schemaVersion"), name)
    try:
        return model.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise SettingsError(f"{name} is damaged at {place}: {first['msg']}.", next_step) from error
