"""The ways in which a view can be mounted, one row each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from mcp_app_debug.hosts.context import Theme


@dataclass(frozen=True)
class Scenario:
    name: str
    theme: Theme = "light"
    delivery: Literal["at-once", "late"] = "at-once"
    """`late`: partial input, then the input, and the result only when the view has settled."""
    result: Literal["real", "error", "cancelled"] = "real"
    without: str | None = None
    """A field that is left out of the result."""
    used: bool = False
    """The default click is made, or the case's steps are taken."""
    refusals: Literal["made", "left-pending"] = "made"
    """`left-pending`: what failed or was refused in the main mount gets no answer at all."""
    full_window: bool = False


MAIN = Scenario("main", used=True)
SCENARIOS = {
    scenario.name: scenario
    for scenario in (
        MAIN,
        Scenario("late", delivery="late"),
        Scenario("dark", theme="dark"),
        Scenario("error", result="error"),
        Scenario("cancelled", result="cancelled"),
        Scenario("no-meta", without="_meta"),
        Scenario("no-structured", without="structuredContent"),
        Scenario("late-again", delivery="late"),
        Scenario("at-once-again"),
        Scenario("left-pending", used=True, refusals="left-pending"),
        Scenario("full-window", full_window=True),
    )
}
