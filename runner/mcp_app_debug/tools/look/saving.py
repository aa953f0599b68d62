"""`--save-case`: adds what was tried to the end of the config. No byte that the file had is changed."""

from __future__ import annotations

import codecs
import json
import os
import re
import tomllib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mcp_app_debug.config.cases import without
from mcp_app_debug.config.settings import DEFAULT_CONFIG, Settings
from mcp_app_debug.errors import SettingsError
from mcp_app_debug.evidence.survey import ModelCall
from mcp_app_debug.protocol.names import JsonObject, dig
from mcp_app_debug.report.files import require_writable_file, write_atomically
from mcp_app_debug.secrets.mask import MASK
from mcp_app_debug.secrets.redaction import rewrite_strings
from mcp_app_debug.tooldefs.case_text import AsWritten, Variable, holds_null, toml_key, toml_value
from mcp_app_debug.tools.init.target_table import target_table
from mcp_app_debug.tools.look.asked import Asked
from mcp_app_debug.tools.look.looking import Seen
from mcp_app_debug.util.locks import locked
from mcp_app_debug.util.text import compact_json
from mcp_app_debug.util.user_files import read_bytes, text_of

_WIDTH = 100
_CASE_FILES = "mcp-app-debug-cases"


def check_savable(settings: Settings, tool: str, name: str) -> None:
    """Before the view is used, since a step that writes should not have to be taken twice."""
    if not name.strip() or not name.isprintable():
        raise SettingsError("--save-case needs a name.", "Give one, as in --save-case empty-cart.")
    if name in (case.name for case in settings.cases.get(tool, ())):
        raise _name_taken(name)
    require_writable_file(settings.config or DEFAULT_CONFIG, "--config")


def save_case(settings: Settings, asked: Asked, seen: Seen, name: str) -> list[str]:
    """Returns what to tell the user. Raises where nothing was saved."""
    e, path = seen.evidence, settings.config or DEFAULT_CONFIG
    if e is None or not e.app.call.succeeded or e.app.call.nothing:
        raise SettingsError(_not_saved("the tool gave no result to draw"), "Give it arguments that work.")
    steps = (step for finding in seen.run.apps[0].findings for step in finding.steps)
    if any(it.outcome != "passed" and e.app.case.steps[it.number - 1].is_for(e.profile.name) for it in steps):
        raise SettingsError(_not_saved("a step did not pass"), "Mend the view or the step, and look again.")
    tool = e.app.name
    told: list[str] = []
    with locked(path):
        is_new = not os.path.lexists(path)
        old = b"version = 1\n" if is_new else read_bytes(path, "config")
        old = _with_server(old, path, settings, seen, told)
        config = _parsed(old, path)
        earlier = dig(config, "cases", tool) or []
        if name in map(_name_of, earlier):
            raise _name_taken(name)
        base = asked.base_in(settings, tool)
        inherited: JsonObject = next((it for it in earlier if base and _name_of(it) == base.name), {})
        if in_a_file := [key for key in asked.given_in_part if isinstance(inherited.get(key), str)]:
            why = f"--set changes a part of {inherited[in_a_file[0]]}"
            raise SettingsError(_not_saved(why), f"Give the whole of {in_a_file[0]}.")
        given = _with_chosen_arguments(asked.keys, e.app.call)
        _refuse_secrets({tool: given, "name": name}, seen)
        case = {"name": name} | asked.on_top_of(inherited, given)
        files = _move_nulls_to_files(case, tool)
        text = _case_text(tool, case)
        new = old + _encoded_like(old, text)
        expected = config | {"cases": config.get("cases", {}) | {tool: [*earlier, case]}}
        if not _reads_as(new, expected, path):
            raise SettingsError(
                _not_saved(f"{path} could not take it as a [[cases.TOOL]] table at its end"),
                "If the config writes its cases as inline lists, head each with [[cases.TOOL]] instead.",
            )
        if taken := [file for file in files if os.path.lexists(path.parent / file)]:
            raise SettingsError(_not_saved(f"{taken[0]} is there already"), "Choose another name.")
        for file, content in files.items():
            write_atomically(path.parent / file, content)
        write_atomically(path, new)
    told.insert(0, f'Saved the case "{name}" in {" and ".join(map(str, [path, *files]))}.')
    if seen.run.sent:
        told.append("Every run of it will send again what the notes list as not declared read-only.")
    return told


def _not_saved(why: str) -> str:
    return f"The case was not saved: {why}."


def _name_taken(name: str) -> SettingsError:
    return SettingsError(
        f'The tool already has a case "{name}".', "Choose another name, or edit that case in the config."
    )


def _name_of(written: JsonObject) -> Any:
    return written.get("name", "default")


def _parsed(content: bytes, path: Path) -> JsonObject:
    try:
        written = tomllib.loads(re.sub(r"\r\n?", "\n", text_of(content, f"the config {path}")))
    except ValueError as error:
        raise SettingsError(_not_saved(f"{path} is not valid TOML ({error})"), "Correct it.") from None
    return dict(json.loads(json.dumps(written, default=lambda day: day.isoformat())))


def _reads_as(content: bytes, expected: JsonObject, path: Path) -> bool:
    with suppress(SettingsError):
        return _parsed(content, path) == expected
    return False


def _with_server(old: bytes, path: Path, settings: Settings, seen: Seen, told: list[str]) -> bytes:
    """A case is of no use in a config that names no server."""
    config = _parsed(old, path)
    if dig(config, "target", "url") or dig(config, "target", "command"):
        return old
    variables: list[Variable] = []
    # --disposable was the user's word for this look, and not for every later run.
    table = target_table(replace(settings, disposable=False), seen.redactor, variables, Path.cwd())
    lines = [f"{key} = {toml_value(value)}" for key, value in table.items()]
    if "target" in config:  # TOML cannot go on with a table that it has left.
        server = next(line for line in lines if line.startswith(("url ", "command ")))
        told.append(f"The config names no server. Add this to its [target]: {server}")
        return old
    if variables:
        told.append(f"The config reads its secrets from variables. Set {', '.join(variables)}.")
    return old + _encoded_like(old, "\n".join(["", "[target]", *lines, ""]))


def _with_chosen_arguments(keys: JsonObject, call: ModelCall) -> JsonObject:
    """Those that the gate chose. An id that it found is saved as the way to find it again."""
    was_found_by_chance = len(call.lookups) < len(call.found)
    if call.origin not in ("schema", "invented", "found") or was_found_by_chance or call.canned:
        return keys
    lookups = {name: lookup.model_dump(exclude_defaults=True) for name, lookup in call.lookups.items()}
    chosen = {"arguments": without(call.arguments, lookups), "arguments_from": lookups}
    chosen = rewrite_strings(chosen, lambda text: text.replace("${", "$${"))
    return {key: value for key, value in chosen.items() if value} | keys


def _refuse_secrets(written: JsonObject, seen: Seen) -> None:
    seen.redactor.notice(written)
    text = compact_json(written)
    has_password = any(json.dumps(password, ensure_ascii=False) in text for password in seen.passwords)
    if has_password or re.search(rf"{MASK}\d", seen.redactor.for_output(text)):
        raise SettingsError(
            _not_saved("it holds a password or another secret"),
            "Put that in an environment variable, and write ${NAME} as the whole value.",
        )


def _move_nulls_to_files(case: JsonObject, tool: str) -> dict[str, str]:
    """TOML has no null, but a case may name a JSON file. Returns the files by their path from the config."""
    stem = re.sub(r"[^\w-]+", "_", f"{tool}-{case['name']}")[:120]
    places = [(case, key, key) for key in ("arguments", "second_arguments", "result")]
    places += [(answer, "result", f"answer-{n}") for n, answer in enumerate(case.get("answers", ()), 1)]
    files = {}
    for table, key, label in places:
        if table.get(key) is not None and holds_null(table[key]):
            if re.search(r'"\$\{\w+\}"', compact_json(table[key])):
                raise SettingsError(_not_saved(f"its {key} has both null and a variable"), "Drop the null.")
            plain = rewrite_strings(table[key], lambda text: text.replace("$${", "${"))
            table[key] = f"{_CASE_FILES}/{stem}-{label}.json"
            files[table[key]] = json.dumps(plain, indent=2) + "\n"
    return files


def _case_text(tool: str, case: JsonObject) -> str:
    lines = ["", f"[[cases.{toml_key(tool)}]]"]
    for key, value in rewrite_strings(case, AsWritten).items():
        line = f"{toml_key(key)} = {toml_value(value)}"
        if key in ("steps", "answers"):
            lines += [f"{key} = [", *(f"  {toml_value(item)}," for item in value), "]"]
        elif len(line) > _WIDTH and isinstance(value, dict):
            lines += [f"{key}.{toml_key(name)} = {toml_value(item)}" for name, item in value.items()]
        else:
            lines.append(line)
    return "\n".join([*lines, ""])


def _encoded_like(old: bytes, addition: str) -> bytes:
    """In the file's own encoding and with its line ends, and with no second byte order mark."""
    encoding: str = json.detect_encoding(old)
    text = old.decode(encoding)
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if old.startswith(codecs.BOM_UTF16_LE) else "-be"
    if text and not text.endswith(("\n", "\r")):
        addition = f"\n{addition}"
    return addition.replace("\n", "\r\n" if "\r\n" in text else "\n").encode(encoding.removesuffix("-sig"))
