"""The advice that both directories give. Each cites a page of its own."""

from __future__ import annotations

from mcp_app_debug.judge.directories import views
from mcp_app_debug.judge.directories.rule import Rule
from mcp_app_debug.run import Status


def sideways(source: str) -> Rule:
    return Rule(
        "sideways",
        views.too_wide,
        "On a phone 320 px wide the view scrolls sideways, since it takes",
        "Let the content reflow from 320 px up.",
        source,
        Status.WARN,
        of_the_screen=True,
    )


def nested_scrolling(source: str) -> Rule:
    return Rule(
        "nested-scrolling",
        views.scrollers,
        "Inline, the user has to scroll inside",
        "Let the view grow with its content, or offer fullscreen.",
        source,
        Status.WARN,
        of_the_screen=True,
    )
