"""What happens to a view in each scenario, from its first byte to its last picture."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from mcp_app_debug.browser import probes
from mcp_app_debug.browser.deliveries import input_notices, notices, outcome_notices
from mcp_app_debug.browser.first_screen import look
from mcp_app_debug.browser.mount import Mount
from mcp_app_debug.browser.size_trials import find_size_loop, reported_heights, try_narrow
from mcp_app_debug.browser.steps import take_steps
from mcp_app_debug.browser.video import Camera
from mcp_app_debug.evidence.observation import ApiUse
from mcp_app_debug.hosts.context import theme_context

_CALL_GRACE_MS = 1000


async def play(mount: Mount, camera: Camera) -> None:
    scenario = mount.plan.scenario
    if scenario == "main":
        await _main(mount, camera)
    elif scenario in ("late", "late-again"):
        await _late(mount)
    else:
        await _at_once(mount)
        mount.seen.shown = await look(mount, patient=scenario in ("at-once-again", "dark"))
        if scenario == "at-once-again":
            await probes.tear_down(mount)


async def _at_once(mount: Mount) -> None:
    plan, call = mount.plan, mount.plan.app.call
    await mount.open(input_notices(plan.profile, call) + outcome_notices(plan.profile, call, plan.scenario))
    await mount.settle()
    mount.seen.settled_ms = mount.log.now_ms


async def _late(mount: Mount) -> None:
    plan, seen = mount.plan, mount.seen
    await mount.open(input_notices(plan.profile, plan.app.call, streamed=True))
    await mount.settle()
    seen.before_result = await mount.describe()
    if seen.before_result.canvases:
        seen.before_result = await mount.photograph()
    mount.phase = "result"
    for notice in outcome_notices(plan.profile, plan.app.call, plan.scenario):
        mount.view.post(notice)
    await mount.settle()
    seen.settled_ms = mount.log.now_ms
    seen.shown = await look(mount, patient=True)
    if "contrast" in plan.extras and plan.scenario == "late":
        mount.phase = "switch"
        await mount.host.set_theme("dark")
        await mount.view.ask("sandboxTheme", theme="dark")
        for notice in notices(plan.profile, "host-context-changed", theme_context(plan.profile, "dark")):
            mount.view.post(notice)
        await mount.settle()
        seen.switched = await look(mount, patient=False)


async def _main(mount: Mount, camera: Camera) -> None:
    plan, seen = mount.plan, mount.seen
    await _at_once(mount)
    seen.size_loop = await find_size_loop(mount)
    expects_content = seen.handshake.connected and plan.app.call.succeeded and not seen.size_loop
    seen.shown = await look(mount, patient=expects_content)
    seen.heights = reported_heights(mount)
    if seen.handshake.ready_ms is not None or seen.handshake.by_openai:
        await _use(mount)
    if plan.settings.full_window:
        mount.on_idle()
        await asyncio.sleep(max(0, plan.settings.timeout - mount.log.now_ms / 1000))
        await mount.flush()
    await mount.events.explain_opaque_failures()
    if not seen.handshake.connected:
        return
    if "links" in plan.extras:
        mount.phase = "probe"
        found = await mount.ask_view("links", trying=plan.settings.interact and not plan.stays_open)
        seen.bare_links = [ApiUse(api=api, target=url) for api, url in plan.redactor.json(found["links"])]
    if "redelivery" in plan.extras:
        await probes.redeliver(mount)
    if "origins" in plan.extras:
        await probes.probe_origins(mount)
    if "navigation" in plan.extras:
        await probes.probe_navigation(mount)
    await camera.stop()
    if "sizing" in plan.extras and not seen.size_loop:
        mount.phase = "resize"
        await try_narrow(mount)
    if "second" in plan.extras:
        await probes.mount_second_instance(mount)
        mount.host.tell("close", instance=1)
    if "teardown" in plan.extras:
        await probes.tear_down(mount)


async def _use(mount: Mount) -> None:
    plan, seen = mount.plan, mount.seen
    mount.phase = "use"
    if plan.app.case.steps and "steps" in plan.extras:
        await take_steps(mount)
    elif plan.settings.interact:
        with suppress(PlaywrightError):
            await mount.frame.evaluate("0")  # Gives the view the user activation that a real click brings.
        calls = len(seen.calls)
        click = await mount.ask_view("click", text=plan.settings.click)
        seen.clicked, seen.clicked_unfilled = (
            plan.redactor.json(click["label"]),
            bool(click.get("emptyField")),
        )
        if seen.clicked is None:
            return
        mount.note("clicked", plan.privacy.quote(seen.clicked))
        await mount.settle()
        if plan.settings.click and len(seen.calls) == calls:
            await mount.ask_view("patience", waitMs=_CALL_GRACE_MS, horizonMs=0)
            await mount.settle()
