"""How a check is declared, and the evidence that it is a pure function of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from mcp_app_debug.baseline import Baseline
from mcp_app_debug.evidence.observation import Extra, Observation, Scenario
from mcp_app_debug.evidence.privacy import Privacy
from mcp_app_debug.evidence.survey import AppSurvey, Survey, ViewResource
from mcp_app_debug.hosts.descriptor import Profile
from mcp_app_debug.judging.outcome import Outcome
from mcp_app_debug.protocol import APPS_SPEC_URL
from mcp_app_debug.settings import Settings


@dataclass(frozen=True, kw_only=True)
class ServerEvidence:
    settings: Settings
    survey: Survey
    baseline: Baseline | None = None

    @property
    def privacy(self) -> Privacy:
        """All text and values from the server or view go through this on their way into a finding."""
        return Privacy.of(self.settings)


@dataclass(frozen=True, kw_only=True)
class Evidence(ServerEvidence):
    """One app under one profile."""

    profile: Profile
    app: AppSurvey
    resource: ViewResource
    main: Observation = field(default_factory=Observation)
    further: Mapping[Scenario, Observation] = field(default_factory=dict)
    """The mounts that checks asked for. They run once, under `spec`."""
    failed: Callable[[str], bool] = lambda _: False
    """Whether another check FAILs here."""

    @property
    def is_spec(self) -> bool:
        return self.profile.name == "spec"

    def root_among(self, *ids: str) -> str | None:
        return next((id for id in ids if self.failed(id)), None)

    def doubts(self, knob: str) -> bool:
        """Whether `--disputed warn` put this knob at its `spec` value."""
        return self.settings.disputed == "warn" and knob in self.profile.disputed


@dataclass(frozen=True, kw_only=True)
class Check:
    id: str
    title: str
    summary: str
    fix: str
    spec_url: str
    scope: Literal["app", "server"]
    judge: Callable[[Evidence], Outcome]
    needs: Literal["survey", "mount", "connection"] = "survey"
    """It is a SKIP where the view was not mounted, or never connected."""
    only_with: Literal["profile", "rewrite", "steps", "baseline"] | None = None
    extras: tuple[Extra, ...] = ()
    scenarios: Callable[[Evidence], Iterable[Scenario]] = lambda _: ()
    """The further mounts that it wants, given those so far. Asked again until it wants no more."""


def check(
    id: str,
    title: str,
    *,
    fix: str,
    spec_url: str = APPS_SPEC_URL,
    scope: Literal["app", "server"] = "app",
    needs: Literal["survey", "mount", "connection"] = "survey",
    only_with: Literal["profile", "rewrite", "steps", "baseline"] | None = None,
    extras: tuple[Extra, ...] = (),
    scenarios: Callable[[Evidence], Iterable[Scenario]] = lambda _: (),
) -> Callable[[Callable[[Evidence], Outcome]], Check]:
    """Makes a function a check. Its docstring is the summary that `mcp-app-debug checks` prints.

    A check with `scope="server"` takes a ServerEvidence and is judged once for the whole run.
    """

    def declare(judge: Callable[[Evidence], Outcome]) -> Check:
        return Check(
            id=id,
            title=title,
            summary=" ".join((judge.__doc__ or "").split()),
            fix=fix,
            spec_url=spec_url,
            scope=scope,
            judge=judge,
            needs=needs,
            only_with=only_with,
            extras=extras,
            scenarios=scenarios,
        )

    return declare
