"""Things that we try on a connected view after it has been used, each for one check."""

from __future__ import annotations

import asyncio
import secrets
from contextlib import suppress
from typing import Literal

from playwright.async_api import Route

from mcp_app_debug.browser.deliveries import input_notices, outcome_notices
from mcp_app_debug.browser.mount import Mount
from mcp_app_debug.browser.routes import PROBE_PATTERN, answer_probe
from mcp_app_debug.hosts.sources import origin_probes, parse_source

_PROBE_MS = 2000
_POPUP_SECONDS = 10
_TEARDOWN_SECONDS = 1


async def redeliver(mount: Mount) -> None:
    plan, second = mount.plan, mount.plan.app.second_call
    if not (second and second.succeeded and plan.profile.redelivers_tool_result):
        return
    mount.phase = "redelivery"
    started = mount.log.now_ms
    for notice in outcome_notices(plan.profile, second, "main"):
        mount.view.post(notice)
        await mount.flush()
        mount.seen.redelivered_ms = mount.log.now_ms - started
        await mount.settle(pulses=2)


async def probe_origins(mount: Mount) -> None:
    probes = [probe for probe in origin_probes(mount.plan.resource.csp) if not probe.source.unprobeable]
    if not probes:
        return
    mount.phase = "probe"
    reached: list[tuple[str, str]] = []

    async def answer(route: Route) -> None:
        reached.append((route.request.resource_type, route.request.url))
        await answer_probe(route)

    requests = [(probe.kind, probe.source.probe_url) for probe in probes]
    await mount.host.page.route(PROBE_PATTERN, answer)
    mount.note("probing declared origins", ", ".join(url for _, url in requests))
    await mount.view.ask("probeOrigins", probes=requests, waitMs=_PROBE_MS)
    await mount.flush()
    await mount.host.page.unroute(PROBE_PATTERN, answer)
    violations = [violation for violation in mount.seen.violations if violation.phase == "probe"]
    blocked = [("image" if v.directive == "img-src" else "fetch", v.blocked) for v in violations]
    mount.seen.origin_probes = {}
    for kind, url in requests:
        same = parse_source(url).covers
        outcome: Literal["reached", "blocked", "silent"] = "silent"
        if any(kind == other and same(address) for other, address in reached):
            outcome = "reached"
        elif any(kind == other and same(address) for other, address in blocked):
            outcome = "blocked"
        mount.seen.origin_probes[kind, url] = outcome


async def probe_navigation(mount: Mount) -> None:
    mount.phase = "probe"
    mount.note("probing window.open and a new-tab link")
    events, before = mount.events, mount.events.popups
    opened = (await mount.ask_view("probeNavigation"))["opened"]
    await mount.flush()
    with suppress(TimeoutError):
        async with asyncio.timeout(_POPUP_SECONDS):
            while opened and events.popups < before + 2:
                events.changed.clear()
                await events.changed.wait()
    said = [line.text for line in mount.seen.console if line.from_browser and line.phase == "probe"]
    blocker: Literal["sandbox", "browser"] = (
        "sandbox" if any("allow-popups" in text for text in said) else "browser"
    )
    mount.seen.navigation = {
        "window.open": "opened" if opened else blocker,
        "a new-tab link": "opened" if events.popups > before + opened else blocker,
    }


async def mount_second_instance(mount: Mount) -> None:
    plan = mount.plan
    if plan.profile.max_concurrent_instances < 2 or not plan.resource.reads_twice:
        return
    mount.phase = "second"
    mount.marker = secrets.token_hex(8)
    await mount.view.ask("watchFor", marker=mount.marker)
    call = plan.app.call
    second = await mount.open(
        input_notices(plan.profile, call) + outcome_notices(plan.profile, call, "main", mount.marker)
    )
    mount.seen.second = second.bridge.handshake
    await mount.settle(second)
    await mount.settle(pulses=2)


async def tear_down(mount: Mount) -> None:
    if "resource-teardown" not in mount.plan.profile.sends or mount.plan.stays_open:
        return
    mount.phase = "teardown"
    reply = mount.view.request("ui/resource-teardown", {})
    await mount.settle(pulses=2)
    with suppress(TimeoutError):
        await asyncio.wait_for(reply, _TEARDOWN_SECONDS)
    await mount.flush()
