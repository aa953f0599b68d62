"""Which apps a run tests: each tool that has a view, once for each of its cases."""

from __future__ import annotations

from dataclasses import dataclass

from mcp_app_debug.cases import Case
from mcp_app_debug.errors import SettingsError, suggest
from mcp_app_debug.evidence.survey import Survey, is_visible_to
from mcp_app_debug.protocol import JsonObject, view_uri
from mcp_app_debug.settings import Settings


@dataclass(frozen=True)
class App:
    position: int
    tool: JsonObject
    """Empty stands for a server without any view."""
    case: Case
    case_name: str | None = None

    @property
    def name(self) -> str:
        return str(self.tool.get("name", ""))


def choose_apps(settings: Settings, survey: Survey) -> tuple[list[App], list[str]]:
    """The apps of all shards, and notes on what was left out."""
    views = {name: tool for name, tool in survey.tools_by_name.items() if view_uri(tool) is not None}
    if not views and not settings.tools:
        return [App(0, {}, Case())], []
    named = [_known(name, views, survey, settings.aggregator) for name in settings.tools]
    for name in settings.cases:
        _known(name, views, survey)
    # The model cannot call an app-only tool, so no host opens a view for one.
    opened = [name for name, tool in views.items() if is_visible_to(tool, "model") or name in settings.cases]
    chosen = list(dict.fromkeys(named or opened or views))
    notes = []
    if left := [] if named else [name for name in views if name not in chosen]:
        notes.append(f"Not mounted, because only a view can call them: {', '.join(left[:10])}.")
    if settings.arguments is not None and not named and len(chosen) > 1:
        notes.append(f"--args went to the first tool, {chosen[0]}. Use --tool to choose another.")
    apps: list[App] = []
    for name in chosen:
        cases = settings.cases.get(name) or (Case(),)
        if settings.arguments is not None and (named or name == chosen[0]):
            cases = (Case(arguments=settings.arguments),)
        for case in cases:
            label = case.name if len(cases) > 1 or case.name != Case().name else None
            apps.append(App(len(apps), views[name], case, label))
    return apps, notes


def in_shard(apps: list[App], shard: tuple[int, int] | None) -> list[App]:
    return apps[shard[0] - 1 :: shard[1]] if shard else apps


def _known(given: str, views: dict[str, JsonObject], survey: Survey, prefix: str | None = None) -> str:
    name = given if given in survey.tools_by_name else given.removeprefix(prefix or "")
    if name in survey.tools_by_name and name not in views:
        raise SettingsError(f'The tool "{name}" has no view (no _meta.ui.resourceUri).', suggest(name, views))
    if name not in views:
        raise SettingsError(f'The server has no tool "{given}".', suggest(given, views))
    return name
