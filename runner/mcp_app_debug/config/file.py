"""Loads mcp-app-debug.toml as one layer of settings."""

from __future__ import annotations

import os
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mcp_app_debug.cases import Case
from mcp_app_debug.config.format import Config
from mcp_app_debug.config.reading import read_json_object, read_text, refuse_newer, validated
from mcp_app_debug.config.values import Layer, headers_by_name, is_web_url, route
from mcp_app_debug.config.variables import Variables
from mcp_app_debug.errors import SettingsError
from mcp_app_debug.protocol import JsonObject

CASE_DATA = ("arguments", "second_arguments", "result")
"""Keys of a case or an answer that take a table, or the path of a JSON file."""

_HOLD_SECRETS = ("target", "cases", "routes")
_RESULT_KEYS = {"content", "structuredContent", "isError", "_meta"}


def load_config(path: Path, environ: Mapping[str, str]) -> Layer:
    subject = f"The config {path}"
    variables = Variables(environ, subject)
    text = read_text(path, "config")
    try:
        written = tomllib.loads(text)
        refuse_newer(written.get("version"), subject)
        data = variables.expand(written)
    except (ValueError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise SettingsError(f"{subject} is not valid TOML: {reason}.", _syntax_hint(text, error)) from None
    folder = path.parent
    for table, key in ((data, "profiles"), (data.get("target"), "command")):
        if isinstance(table, dict) and isinstance(table.get(key), str):
            table[key] = [table[key]]
    for entry in _cases_and_answers(data):
        for key in CASE_DATA:
            if isinstance(entry.get(key), str):
                entry[key] = read_json_object(_within(folder, entry[key]), f"{key} file")
    config = validated(Config, data, subject)
    for tool, cases in (config.cases or {}).items():
        _check_cases(tool, cases, subject)

    layer = {key: value for key, value in (*config, *config.target) if value not in (None, "", ())}
    del layer["version"], layer["target"]
    if "url" in layer and "command" in layer:
        raise SettingsError(f"{subject} has both target.url and target.command.", "Keep one of them.")
    layer["levels"] = layer.pop("checks", {})
    layer["headers"] = headers_by_name(
        f"{name}: {value}"
        for name, value in layer.get("headers", {}).items()
        if ("target", "headers", name) not in variables.emptied
    )
    layer = _anchored(layer, folder)
    layer["secrets"] = _secrets(variables, layer)
    return layer


def _syntax_hint(text: str, error: Exception) -> str:
    """Text copied from a web page brings no-break spaces and curly quotes, which look right."""
    if place := re.search(r"at line (\d+), column (\d+)", str(error)):
        line, column = map(int, place.groups())
        found = text.split("\n")[line - 1][column - 1 : column]
        if not found.isascii():
            return f"Retype the character there, a {unicodedata.name(found, 'control character').lower()}."
    return "Correct the file."


def _cases_and_answers(data: JsonObject) -> Iterator[JsonObject]:
    """Whatever has another shape is left for validation to explain."""
    tools = data.get("cases")
    for cases in tools.values() if isinstance(tools, dict) else ():
        for case in _tables(cases):
            yield case
            yield from _tables(case.get("answers"))


def _tables(value: Any) -> list[JsonObject]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _check_cases(tool: str, cases: tuple[Case, ...], subject: str) -> None:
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
            if result is not None and not _RESULT_KEYS & result.keys():
                raise SettingsError(
                    f'{subject} has a result in the case "{case.name}" of {tool} that is no tool result.',
                    "Give the whole result: the data goes under structuredContent, the text under content.",
                )


def _anchored(layer: Layer, folder: Path) -> Layer:
    """The layer with its paths taken from the config's folder."""
    anchored = dict(layer)
    for key in ("baseline", "report_dir"):
        if key in layer:
            anchored[key] = _within(folder, layer[key])
    if "profiles" in layer:
        anchored["profiles"] = tuple(
            str(_within(folder, name)) if name.endswith(".json") or "/" in name else name
            for name in layer["profiles"]
        )
    if "/" in layer.get("browser_path", ""):
        anchored["browser_path"] = str(_within(folder, layer["browser_path"]).absolute())
    anchored["routes"] = dict(
        route(prefix, target if is_web_url(target) or not target else str(_within(folder, target)))
        for prefix, target in layer.get("routes", {}).items()
    )
    if "command" in layer or "token_command" in layer:
        anchored["cwd"] = folder.absolute()
    if "start" in layer:
        anchored["start_dir"] = folder.absolute()
    return anchored


def _within(folder: Path, path: str) -> Path:
    return folder / os.path.expanduser(path)  # noqa: PTH111 - Path.expanduser raises for an unknown user


def _secrets(variables: Variables, layer: Layer) -> tuple[str, ...]:
    """A server's bare address is no secret: views link to it, and would break with it redacted."""
    addresses = [layer.get("url", ""), layer.get("public_url", ""), *layer["routes"]]
    public = [re.sub(r"^(\w+://)(?:[^/?#]*@)?([^/?#]*).*", r"\1\2/", url, flags=re.S) for url in addresses]
    public.append(layer.get("host_header", ""))
    values = (value for place, value in variables.taken if place[0] in _HOLD_SECRETS)
    return tuple(dict.fromkeys(value for value in values if not any(value in origin for origin in public)))
