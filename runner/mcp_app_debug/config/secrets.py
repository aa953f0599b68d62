"""The secrets of a whole Settings, beyond those of its target."""

from __future__ import annotations

import shlex

from mcp_app_debug.redaction import Redactor
from mcp_app_debug.settings import Settings
from mcp_app_debug.target import Target


def redactor_for(settings: Settings) -> Redactor:
    """A `--start` command may hold secrets, or print them, just as a stdio command may."""
    redactor = Redactor.for_target(settings.target)
    if settings.start:
        redactor.add_target(Target(command=_words(settings.start)))
    return redactor


def _words(command: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(command))
    except ValueError:
        return tuple(command.split())
