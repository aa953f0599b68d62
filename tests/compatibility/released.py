"""What the recorder and the tests share. It uses only what release 1.0.0 already had."""

import json
import os
import shlex
from dataclasses import fields, is_dataclass
from pathlib import Path

from pydantic import BaseModel

from mcp_app_debug.cli.main import cli
from mcp_app_debug.config.sources import gather
from tests.support.app_server import AppServer, stdio_command, view

HERE = Path(__file__).parent
RELEASED = HERE / "1.0.0"
CONFIG_VARIABLES = {"GATE_TOKEN": "a-token-for-tests"}
BASELINE_RUNS = {
    "baseline.json": ("--offline", "--require", "sizing"),
    "baseline-profiles.json": ("--offline", "--require", "sizing", "--profile", "claude-web"),
}
STDIO = ("--stdio", "--", "sh", "-c", 'eval "$SERVE"')
"""A server's pins are filed under its command, which has to be the same on every machine."""


def faulty_server(member="length", description="Gives the forecast for a city."):
    server = AppServer()
    server.add_app("healthy", description=description)
    server.add_app("blocked", view(HERE / "views/blocked.html"))
    server.add_app("crash", view(HERE / "views/crash.html", member=member))
    server.add_app("unsized", view(HERE / "views/unsized.html"))
    return server


def stdio_variables(**options):
    return {"SERVE": shlex.join(stdio_command(faulty_server, **options))}


def recorded(name):
    return json.loads((RELEASED / name).read_text(encoding="utf-8"))


def settings_in(config):
    """All that the config changes from the defaults. Call it in RELEASED."""
    return _plain(gather([{"config": Path(config)}]))


def _default(field):
    return field.default_factory() if callable(field.default_factory) else field.default


def _plain(value):
    if is_dataclass(value):
        changed = (field.name for field in fields(value) if getattr(value, field.name) != _default(field))
        return {name: _plain(getattr(value, name)) for name in changed}
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return str(value).replace(os.fspath(RELEASED), ".") if isinstance(value, str | Path) else value


def flags_of(command, path=()):
    """One line for each command, flag, variable and choice."""
    name = " ".join(path)
    for parameter in command.params:
        for flag in (word for word in (*parameter.opts, *parameter.secondary_opts) if word.startswith("-")):
            takes = "" if parameter.is_flag else " VALUE..." if parameter.multiple else " VALUE"
            yield f"{name} {flag}{takes}".strip()
            yield from [f"{name} {flag} from {parameter.envvar}"] * bool(parameter.envvar)
            yield from (f"{name} {flag} {choice}" for choice in getattr(parameter.type, "choices", ()))
    for child in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield " ".join((*path, child))
        yield from flags_of(command.get_command(None, child), (*path, child))


def command_line():
    return sorted(flags_of(cli))


def json_fields(value, path=""):
    """The path of every field, less the user's own names."""
    if isinstance(value, list):
        return {field for item in value for field in json_fields(item, f"{path}[]")}
    if isinstance(value, dict) and not path.endswith((".arguments", ".disputed")):
        return {
            field
            for key, item in value.items()
            for field in (f"{path}.{key}", *json_fields(item, f"{path}.{key}"))
        }
    return set()
