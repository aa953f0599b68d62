"""Loads mcp-app-debug.toml as one layer of settings."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mcp_app_debug.config.cases import NULL, Case
from mcp_app_debug.config.format import Config, listed
from mcp_app_debug.config.layers import from_written
from mcp_app_debug.config.slips import (
    BACKSLASH_FIX,
    CASE_DATA,
    RESULT_KEYS,
    escaped_backslashes,
    misspelt_keys,
)
from mcp_app_debug.config.step_lines import step_lines
from mcp_app_debug.config.validation import validated
from mcp_app_debug.config.values import Layer
from mcp_app_debug.config.variables import Variables
from mcp_app_debug.errors import SettingsError, refuse_newer_format
from mcp_app_debug.protocol.names import JsonObject
from mcp_app_debug.secrets.values import Precaution
from mcp_app_debug.util.user_files import read_json_object, read_text, slip_between

_WHOLE_RESULT = "Give the whole result: the data goes under structuredContent, the text under content."
_HOLD_SECRETS = ("target", "cases", "routes", "against_bearer", "against_headers")


def load_config(path: Path, environ: Mapping[str, str]) -> Layer:
    subject = f"The config {path}"
    variables = Variables(environ, subject)
    text = read_text(path, "config")
    try:
        written = tomllib.loads(text)
        refuse_newer_format(written.get("version"), subject)
        notes = list(escaped_backslashes(written, text, subject))
        data = variables.expand(written)
    except (ValueError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise SettingsError(f"{subject} is not valid TOML: {reason}.", _syntax_hint(text, error)) from None
    folder = path.parent
    data = listed(data)
    if isinstance(data.get("target"), dict):
        data["target"] = listed(data["target"])
    if "cases" in data:
        data["cases"] = _with_nulls(data["cases"])
    for entry in _cases_and_answers(data):
        for key in CASE_DATA:
            if isinstance(entry.get(key), str):
                entry[key] = read_json_object(_within(folder, entry[key]), f"{key} file")
    config = dict(validated(Config, data, subject))
    values = {
        key: value for key, value in (*config.items(), *config["target"]) if value not in (None, "", ())
    }
    for tool, cases in values.get("cases", {}).items():
        notes += _check_cases(tool, cases, subject)
    if "url" in values and "command" in values:
        raise SettingsError(f"{subject} has both target.url and target.command.", "Keep one of them.")
    values["headers"] = {
        name: value
        for name, value in values.get("headers", {}).items()
        if ("target", "headers", name) not in variables.emptied
    }
    layer = from_written(values, lambda written: str(_within(folder, written)))
    if "command" in layer or "token_command" in layer:
        layer["cwd"] = folder.absolute()
    if "start" in layer:
        layer["start_dir"] = folder.absolute()
    layer["step_lines"] = step_lines(text, values.get("cases", {}))
    layer["notes"] = tuple(dict.fromkeys(notes))
    layer["secrets"] = _secrets(variables, layer)
    return layer


def _with_nulls(value: Any, *, is_data: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _with_nulls(it, is_data=is_data or key in CASE_DATA) for key, it in value.items()}
    if isinstance(value, list):
        return [_with_nulls(item, is_data=is_data) for item in value]
    return None if is_data and value == NULL else value


def _syntax_hint(text: str, error: Exception) -> str:
    if place := re.search(r"at line (\d+), column (\d+)", str(error)):
        line, column = map(int, place.groups())
        written = text.split("\n")[line - 1]
        if "\\" in written[max(0, column - 3) : column]:
            return BACKSLASH_FIX
        if slip := slip_between(written[: column - 1], written[column - 1 :]):
            return slip
    return "Correct the file."


def _cases_and_answers(data: JsonObject) -> Iterator[JsonObject]:
    """Whatever has another shape is left for validation to explain."""
    tools = data.get("cases")
    if isinstance(tools, dict):
        for cases in tools.values():
            for case in _tables(cases):
                yield case
                yield from _tables(case.get("answers"))


def _tables(value: Any) -> list[JsonObject]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _check_cases(tool: str, cases: tuple[Case, ...], subject: str) -> Iterator[str]:
    """Refuses what cannot work, and gives notes on what may not."""
    names = [case.name for case in cases]
    for case in cases:
        if not case.name.strip():
            raise SettingsError(
                f"{subject} has a case of {tool} with an empty name.", "Name it, or drop the key."
            )
        if names.count(case.name) > 1:
            raise SettingsError(
                f'{subject} has two cases of {tool} named "{case.name}".', "Give each case its own name."
            )
        for result in (case.result, *(answer.result for answer in case.answers)):
            if result is not None:
                yield from check_result(result, subject, f' in the case "{case.name}" of {tool}')


def check_result(result: JsonObject, subject: str, where: str = "") -> list[str]:
    """Refuses what is no tool result, and gives notes on keys that look misspelt."""
    notes = list(misspelt_keys(result, f"A result{where}"))
    if not result.keys() & RESULT_KEYS:
        cause = f"{subject} has a result{where} that is no tool result."
        raise SettingsError(cause, " ".join(notes) or _WHOLE_RESULT)
    return notes


def _within(folder: Path, path: str) -> Path:
    return folder / os.path.expanduser(path)  # noqa: PTH111 - Path.expanduser raises for an unknown user


def _secrets(variables: Variables, layer: Layer) -> tuple[str, ...]:
    """A server's bare address is no secret: views link to it, and would break with it redacted."""
    addresses = [layer.get("url", ""), layer.get("public_url", ""), *layer.get("routes", ())]
    public = [re.sub(r"^(\w+://)(?:[^/?#]*@)?([^/?#]*).*", r"\1\2/", url, flags=re.S) for url in addresses]
    public.append(layer.get("host_header", ""))
    values = (Precaution(value) for place, value in variables.taken if place[0] in _HOLD_SECRETS)
    return tuple(dict.fromkeys(value for value in values if not any(value in origin for origin in public)))
