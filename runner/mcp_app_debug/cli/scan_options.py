"""The options that `scan` and `demo` share. Each can also come from MCP_APP_DEBUG_<OPTION>."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

from mcp_app_debug.cli.target_options import option
from mcp_app_debug.config.values import DEFAULT_CONFIG, DEFAULT_PREFIX

_Command = TypeVar("_Command", bound=Callable[..., Any])


class _Lines(click.types.StringParamType):
    envvar_list_splitter = "\n"


def _option(flag: str, metavar: str | None, text: str, **more: Any) -> Callable[[_Command], _Command]:
    return option(flag.removeprefix("--"), metavar=metavar, help=text, **more)


def _flag(flag: str, text: str) -> Callable[[_Command], _Command]:
    return _option(flag, None, text, is_flag=True)


def _repeated(flag: str, metavar: str, text: str) -> Callable[[_Command], _Command]:
    return _option(flag, metavar, text, multiple=True, type=_Lines())


def _choice(flag: str, choices: str, text: str) -> Callable[[_Command], _Command]:
    return _option(flag, choices, text, type=click.Choice(choices.split("|")))


def output_options(command: _Command) -> _Command:
    command = _flag("--json", "Print the result as one JSON object. Opens no window.")(command)
    text = "Write report.html, report.json, junit.xml, summary.md and the media here."
    return _option("--report-dir", "DIR", text)(command)


def scan_options(command: _Command) -> _Command:
    options: list[Callable[[_Command], _Command]] = [
        _option("--config", "FILE", f"Read settings from this file. Default: {DEFAULT_CONFIG} if present."),
        _repeated("--profile", "NAME", "A host profile, all, or a descriptor file. Repeats; takes commas."),
        _choice("--disputed", "auto|block|warn", "warn: a knob with disputed evidence only warns."),
        _choice("--mode", "trusted|strict|3p", "strict (or 3p): a host with no optional capabilities."),
        _option(
            "--aggregator",
            "[PREFIX]",
            f"Put a gateway that renames tools in front of the server. Default prefix: {DEFAULT_PREFIX}",
            is_flag=False,
            flag_value=DEFAULT_PREFIX,
        ),
        _repeated("--tool", "NAME", "Test only this tool. Repeats. Default: every tool with a view."),
        _option("--args", "JSON", "The tool's arguments. Default: made from its schema."),
        _repeated("--allow-tool", "NAME", "This tool may be called although it writes. Repeats; takes *."),
        _option("--click", "TEXT", "Click the control with this text. Default: the first button."),
        _flag("--no-interact", "Click nothing."),
        _repeated("--route", "URL_PREFIX=TARGET", "Serve these assets from a folder or a URL. Repeats."),
        _flag("--offline", "Let the view reach nothing outside this machine."),
        _option("--timeout", "SECONDS", "Watch a view for at most this long. Default: 10.", type=float),
        _flag("--full-window", "Watch for the whole timeout, even when the view has settled."),
        _repeated("--require", "ID", "A WARN or SKIP of this check is a FAIL. Repeats."),
        _repeated("--skip", "ID", "Leave this check out. Repeats."),
        _choice("--fail-on", "blocking|suspect|warn", "What exits 1. Default: blocking failures."),
        _option("--baseline", "FILE", "Accept the failures in this file, and hold tools to its pins."),
        _flag("--update-baseline", "Accept this run's failures and pin the tools."),
        _flag("--update-drift", "Pin the tools as they are now, and accept no failure."),
        output_options,
        _choice("--evidence", "full|shapes", "shapes: keep values, page text and media out of every output."),
        _option("--screenshot", "FILE", "Save a PNG of the debug window."),
        _option("--video", "FILE", "Save a WebM recording."),
        _flag("--no-video", "Leave video out of the report."),
        _option("--log-file", "FILE", "Save the protocol log as NDJSON; the last line is the result."),
        _flag("--headless", "Open no window."),
        _flag("--headed", "Open the debug window. Default: on a terminal with a display, outside CI."),
        _option("--browser-path", "PATH", "The Chromium or Chrome to use."),
        _option("--jobs", "N", "Views to mount at once. Default: from the cores.", type=int),
        _option("--shard", "I/N", "Test part I of N of the apps; join the parts with `merge`."),
    ]
    for add in reversed(options):
        command = add(command)
    return command


start_option = _option("--start", "COMMAND", "Start the server at URL with this shell command, and stop it.")
