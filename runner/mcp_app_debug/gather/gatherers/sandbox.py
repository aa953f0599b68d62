"""Tries where the sandbox lets a view go."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import Literal

from playwright.async_api import Route

from mcp_app_debug.evidence.artifacts.network import BareLinks, DeclaredOrigins, Popups, Reach
from mcp_app_debug.evidence.observation import ApiUse
from mcp_app_debug.gather.gatherers import gatherer
from mcp_app_debug.gather.mount.record import Record
from mcp_app_debug.gather.mount.stage import Stage
from mcp_app_debug.gather.mount.waiting import Waiting
from mcp_app_debug.gather.plan import MountPlan
from mcp_app_debug.gather.responses.routes import answer_probe
from mcp_app_debug.hosts.sources import PROBE_PATTERN, origin_probes, parse_source

_PROBE_MS = 2000
_POPUP_SECONDS = 10


@gatherer(BareLinks, order=50, phase="probe")
async def links(plan: MountPlan, stage: Stage, wait: Waiting) -> BareLinks:
    """Finds the links that no handler of the view takes over."""
    found = await stage.ask_view("links", trying=False)
    if found["links"] and plan.settings.interact and not plan.stays_open:
        found = await stage.ask_view("links", trying=True)
        await wait.settle(pulses=2)
    return BareLinks(tuple(ApiUse(api=api, target=url) for api, url in found["links"]))


@gatherer(DeclaredOrigins, order=60, phase="probe")
async def declared_origins(plan: MountPlan, record: Record, stage: Stage) -> DeclaredOrigins | None:
    """Makes a harmless request to each origin that the view declares, and answers it locally."""
    probes = [probe for probe in origin_probes(plan.resource.csp) if not probe.source.unprobeable]
    if not probes:
        return None
    reached: list[tuple[str, str]] = []

    async def answer(route: Route) -> None:
        reached.append((route.request.resource_type, route.request.url))
        await answer_probe(route)

    requests = [(probe.kind, probe.source.probe_url) for probe in probes]
    await stage.host.page.route(PROBE_PATTERN, answer)
    record.note("probing declared origins", ", ".join(url for _, url in requests))
    await stage.view.ask("probeOrigins", probes=requests, waitMs=_PROBE_MS)
    await stage.flush()
    await stage.host.page.unroute(PROBE_PATTERN, answer)

    violations = [violation for violation in record.seen.violations if violation.phase == "probe"]
    blocked = [("image" if v.directive == "img-src" else "fetch", v.blocked) for v in violations]
    reach: dict[str, dict[str, Reach]] = {"image": {}, "fetch": {}}
    for kind, url in requests:
        if _among(reached, kind, url):
            reach[kind][url] = "reached"
        elif _among(blocked, kind, url):
            reach[kind][url] = "blocked"
        else:
            reach[kind][url] = "silent"
    return DeclaredOrigins(reach)


def _among(requests: list[tuple[str, str]], kind: str, url: str) -> bool:
    return any(kind == other and parse_source(url).covers(address) for other, address in requests)


@gatherer(Popups, order=65, phase="probe")
async def popups(record: Record, stage: Stage) -> Popups:
    """Tries window.open and a new-tab link."""
    record.note("probing window.open and a new-tab link")
    events, before = stage.events, stage.events.popups
    opened = (await stage.ask_view("probeNavigation"))["opened"]
    await stage.flush()
    with suppress(TimeoutError):
        async with asyncio.timeout(_POPUP_SECONDS):
            while opened and events.popups < before + 2:
                events.changed.clear()
                await events.changed.wait()
    said = [line.text for line in record.seen.console if line.from_browser and line.phase == "probe"]
    blocker: Literal["sandbox", "browser"] = (
        "sandbox" if any("allow-popups" in text for text in said) else "browser"
    )
    return Popups(
        {
            "window.open": "opened" if opened else blocker,
            "a new-tab link": "opened" if events.popups > before + opened else blocker,
        }
    )
