"""For a control mount: leaves unanswered the requests that failed or were blocked in the main one."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, Request, Route

from mcp_app_debug.browser.plan import MountPlan
from mcp_app_debug.evidence.observation import own
from mcp_app_debug.evidence.privacy import origin_of

# A page does not run on while it waits for one of these.
_NEVER_HELD = ("stylesheet", "font", "document")
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


def blocked_origins(plan: MountPlan) -> list[str]:
    """The origins that the policy must let through, so that their requests can be held."""
    if not (plan.main and plan.scenario.refusals == "left-pending"):
        return []
    origins = (origin_of(violation.blocked) for violation in own(plan.main.violations))
    return [origin for origin in dict.fromkeys(origins) if re.fullmatch(r"https?://[\w.:-]+", origin)]


async def hold_requests(
    page: Page, plan: MountPlan, *, is_in_use: Callable[[], bool], on_held: Callable[[Request], None]
) -> None:
    """After a click, a request that may write is held too: this mount is ours, and must add no write."""
    requests = own(plan.main.requests) if plan.main else []
    failed = {r.url.partition("?")[0] for r in requests if r.failure or (r.status or 0) >= 400}
    blocked, html = blocked_origins(plan), plan.resource.html or ""

    async def decide(route: Route) -> None:
        request, address = route.request, route.request.url.partition("?")[0]
        is_blocked = origin_of(address) in blocked
        refused = is_blocked or address in failed
        in_markup = refused and re.search(rf"""(src=|from|import)\s*["']?{re.escape(address)}""", html)
        writes = is_in_use() and request.method not in _SAFE_METHODS
        if writes or (refused and not in_markup and request.resource_type not in _NEVER_HELD):
            on_held(request)
            return
        with suppress(PlaywrightError):  # The view may be gone.
            await (route.abort() if is_blocked else route.fallback())

    await page.route("**/*", decide)
