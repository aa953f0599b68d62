"""Every name that release 1.0.0 offered is still there. New ones may join them."""

import inspect
import re

import pytest

import mcp_app_debug
from mcp_app_debug import errors
from mcp_app_debug.checks import all_checks
from mcp_app_debug.cli.gate_command import DEFAULT_REPORT_DIR
from mcp_app_debug.config.keywords import Options, ScanOptions
from mcp_app_debug.config.layers import from_keywords
from mcp_app_debug.hosts.catalog import builtin_names
from mcp_app_debug.run import AppRun
from tests.compatibility.released import command_line, recorded
from tests.ship.project import ACTION, ROOT

NAMES = recorded("names.json")


def variables():
    """Those of the flags, and those that the code spells out."""
    sources = (file.read_text() for file in (ROOT / "runner").rglob("*.py"))
    return re.findall(r"MCP_APP_DEBUG_\w+", " ".join([*command_line(), DEFAULT_REPORT_DIR, *sources]))


PRESENT = {
    "command line": command_line,
    "variables": variables,
    "action outputs": lambda: ACTION["outputs"],
    "checks": lambda: [check.id for check in all_checks()],
    "profiles": builtin_names,
    "python names": lambda: [name for name in mcp_app_debug.__all__ if getattr(mcp_app_debug, name)],
    "python errors": lambda: dir(errors),
    "scan keywords": lambda: ScanOptions.__optional_keys__,
    "mount_app keywords": lambda: Options.__optional_keys__,
}


@pytest.mark.parametrize("kind", PRESENT)
def test_no_name_is_gone(kind):
    assert NAMES[kind]
    assert set(NAMES[kind]) - set(PRESENT[kind]()) == set()


def test_the_actions_inputs_keep_their_defaults():
    assert {name: ACTION["inputs"][name].get("default") for name in NAMES["action inputs"]} == NAMES[
        "action inputs"
    ]


def test_every_keyword_is_accepted_when_called():
    url = "http://localhost:3001/mcp"
    assert from_keywords(url, dict.fromkeys(NAMES["scan keywords"])) == {"url": url}
    assert {"url", "tool", "case", "profile"} <= inspect.signature(
        mcp_app_debug.Mounter.__call__
    ).parameters.keys()


def test_python_objects_keep_their_fields_and_methods():
    for model in (mcp_app_debug.Run, mcp_app_debug.Finding, AppRun):
        assert set(NAMES["python fields"][model.__name__]) - {*model.model_fields, *dir(model)} == set()
    for name, parameters in NAMES["python members"].items():
        now = list(inspect.signature(getattr(mcp_app_debug.MountedApp, name)).parameters)
        assert now[: len(parameters)] == parameters
