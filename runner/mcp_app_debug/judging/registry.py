"""Finds every check in this package, and picks those that a run's settings call for."""

from __future__ import annotations

import functools
import importlib
import pkgutil
from collections.abc import Sequence

from mcp_app_debug import checks
from mcp_app_debug.errors import SettingsError, suggest
from mcp_app_debug.hosts.descriptor import Profile
from mcp_app_debug.judging.declare import Check
from mcp_app_debug.settings import Settings

# Rows follow a view's life. A check that is not named here comes after those that are.
_ORDER = (
    "resource-uri csp ui-domain ui-initialize ui-ready tool-call protocol-revision ui-extension-declared "
    "tool-result-redelivery multi-instance-isolation external-navigation aggregator-safe-tool-names "
    "resource-csp-effective paints no-crash sizing theme-contrast delivery steps assets csp-declaration "
    "bridge-messages browser-apis tool-result tool-visibility "
    "server-wiring tool-poisoning tool-drift coverage"
)


@functools.cache
def all_checks() -> tuple[Check, ...]:
    modules = (
        importlib.import_module(f"{checks.__name__}.{found.name}")
        for found in pkgutil.iter_modules(checks.__path__)
    )
    by_id = {
        value.id: value for module in modules for value in vars(module).values() if isinstance(value, Check)
    }
    return tuple(by_id[id] for id in dict.fromkeys([*_ORDER.split(), *by_id]))


def select_checks(settings: Settings, hosts: Sequence[Profile], *, has_baseline: bool) -> tuple[Check, ...]:
    known = {check.id: check for check in all_checks()}
    present = {
        None: True,
        "profile": bool(settings.profiles),
        "rewrite": any(host.tool_name_rewrite for host in hosts),
        "steps": any(case.steps for cases in settings.cases.values() for case in cases),
        "baseline": has_baseline,
    }
    for id, level in settings.levels.items():
        if id not in known:
            raise SettingsError(f'There is no check "{id}".', suggest(id, known))
        if level == "require" and not present[needed := known[id].only_with]:
            option = {"rewrite": "--aggregator", "steps": "a case with steps"}.get(
                needed or "", f"--{needed}"
            )
            raise SettingsError(
                f"The check {id} is required, but runs only with {option}.", "Add that, or do not require it."
            )
    return tuple(c for c in known.values() if present[c.only_with] and settings.levels.get(c.id) != "skip")
