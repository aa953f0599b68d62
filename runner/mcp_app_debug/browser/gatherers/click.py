"""Clicks the control that --click names, or else the first button."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import Error as PlaywrightError

from mcp_app_debug.browser.gatherers import gatherer
from mcp_app_debug.browser.gatherers.steps import Steps
from mcp_app_debug.browser.mount import Mount

_CALL_GRACE_MS = 1000


@dataclass(frozen=True)
class Click:
    label: str
    unfilled: bool = False
    """A form field was empty."""


@gatherer(Click, order=40, runs_in=lambda scenario: scenario.used, always=True)
async def click(mount: Mount) -> Click | None:
    plan, seen = mount.plan, mount.seen
    if not (seen.handshake.carried_on and plan.settings.interact) or Steps in seen.artifacts:
        return None
    mount.phase, mount.action = "use", "the click"
    with suppress(PlaywrightError):
        await mount.frame.evaluate("0")  # Gives the view the user activation that a real click brings.
    calls = len(seen.calls)
    made = plan.redactor.json(await mount.ask_view("click", text=plan.settings.click))
    if made["label"] is None:
        return None
    mount.note("clicked", plan.privacy.quote(made["label"]))
    await mount.settle()
    if plan.settings.click and len(seen.calls) == calls:
        await mount.ask_view("patience", waitMs=_CALL_GRACE_MS, horizonMs=0)
        await mount.settle()
    await mount.run_timers_early()
    return Click(made["label"], made["emptyField"])
