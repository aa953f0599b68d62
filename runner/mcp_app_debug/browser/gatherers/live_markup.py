"""Finds where the markup in a derived result became an element."""

from __future__ import annotations

from dataclasses import dataclass

from mcp_app_debug.browser.gatherers import gatherer
from mcp_app_debug.browser.mount import Mount
from mcp_app_debug.evidence.derived_results import MARKUP_ATTRIBUTE


@dataclass(frozen=True)
class LiveMarkup:
    holders: tuple[str, ...] = ()


@gatherer(LiveMarkup, order=23, runs_in=lambda scenario: scenario.derived == "long", each_screen=True)
async def live_markup(mount: Mount) -> LiveMarkup:
    found = await mount.ask_view("liveMarkup", attribute=MARKUP_ATTRIBUTE)
    return LiveMarkup(tuple(found["holders"]))
