"""The secrets of a whole Settings, beyond those of its target."""

from __future__ import annotations

from dataclasses import replace

from mcp_app_debug.redaction import Redactor
from mcp_app_debug.secret_values import secrets_of_process
from mcp_app_debug.settings import Settings
from mcp_app_debug.target import Target


def target_with_secrets(settings: Settings) -> Target:
    """A `--start` command may hold secrets, or print them, just as a stdio command may."""
    started = secrets_of_process([settings.start]) if settings.start else ()
    return replace(settings.target, secrets=tuple(dict.fromkeys((*started, *settings.target.secrets))))


def redactor_for(settings: Settings) -> Redactor:
    return Redactor.for_target(target_with_secrets(settings))
