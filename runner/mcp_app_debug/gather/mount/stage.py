"""The view in its host page: puts it there, asks it things, and records what the page reports."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import Frame, Request

from mcp_app_debug.evidence.library_files import refused_library_folders
from mcp_app_debug.evidence.observation import (
    READY_DEADLINE_MS,
    ApiUse,
    MissingDevice,
    Reliance,
    WrappedListener,
    time_downloading,
)
from mcp_app_debug.evidence.privacy import origin_of
from mcp_app_debug.evidence.sending import Withhold
from mcp_app_debug.gather.browser.host_page import HostPage
from mcp_app_debug.gather.browser.starvation import StarvationMeter
from mcp_app_debug.gather.mount.delays import Delays
from mcp_app_debug.gather.mount.instance import PROXY_FRAME, Instance, view_frame_in
from mcp_app_debug.gather.mount.page_events import PageEvents, steady_address
from mcp_app_debug.gather.mount.pending_requests import PendingRequests, blocked_origins
from mcp_app_debug.gather.mount.pointer import Pointer
from mcp_app_debug.gather.mount.profiler import Profiler
from mcp_app_debug.gather.mount.record import Record
from mcp_app_debug.gather.mount.writes import HttpWrites, SocketWrites, guard_sockets, may_open_sockets
from mcp_app_debug.gather.plan import MountPlan, ServerAccess
from mcp_app_debug.hosts.differences import common_policy
from mcp_app_debug.hosts.policy import policy_header
from mcp_app_debug.protocol.names import JsonObject

_MOST_KEPT = 1000
_WELL_INSIDE = 40


class ViewGoneError(Exception):
    """The view's document is no longer there to be asked."""


class Stage:
    def __init__(
        self, host: HostPage, record: Record, server: ServerAccess, on_idle: Callable[[], None]
    ) -> None:
        plan = record.plan
        self.host = host
        self.events = PageEvents(host.page, record)
        self.pending = PendingRequests(host.page, plan, self._on_pending)
        self.http_writes = HttpWrites(
            host.page, self.events, server, record.circumstances, self._drop_time_limits
        )
        self.pointer = Pointer(host)
        self.server = server
        self.delays = Delays()
        self.profiler = Profiler()
        self.instances: list[Instance] = []
        self.failure: Exception | None = None
        """Why the server could not answer an instance that is gone."""
        self.written = False
        self.marker = ""
        """What only the second instance was given."""
        self.leaks: list[str] = []
        self.on_hand: Callable[[str], None] = lambda step: None
        """Told of each step that the user takes in a window, as JSON."""
        self._plan, self._record, self._on_idle = plan, record, on_idle
        self._policy = self._policy_for(plan)
        self._url = self._new_sandbox(self._policy)
        self._guest_urls: dict[str, str] = {}
        """By the URI of its view, the sandbox of each other tool that a step has called."""
        self._draws = True
        self._reply_delay_ms = 0.0
        self._written_ms = 0.0
        """When the latest instance was written, by `epoch_ms`."""
        host.on_event = self._on_event
        host.on_socket = SocketWrites(server, record.circumstances, self._on_message_held).on_socket

    @property
    def open_request(self) -> str | None:
        """A bridge or network request of the view's that has no answer yet."""
        asked = (name for instance in self.instances for name in instance.answering.values())
        return next(asked, None) or self.events.loading

    @property
    def view(self) -> Instance:
        return self.instances[0]

    @property
    def frame(self) -> Frame:
        return self._frame_in(PROXY_FRAME)

    def frame_of(self, instance: Instance) -> Frame:
        return self._frame_in(instance.proxy_name)

    def _frame_in(self, proxy_name: str) -> Frame:
        frame = view_frame_in(self.host.page.main_frame, proxy_name)
        if frame is None:
            raise ViewGoneError
        return frame

    async def open(
        self, queue: list[JsonObject], *, after: Instance | None = None, guest: MountPlan | None = None
    ) -> Instance:
        """Writes one more instance and waits for its handshake, or until that is past due."""
        if may_open_sockets(guest or self._plan):
            await guard_sockets(self.host)
        instance = Instance(len(self.instances), self.host, self._record, self.server, self.delays, guest)
        self.instances.append(instance)
        if after:
            instance.bridge.view_state, instance.widget_state = after.bridge.view_state, after.widget_state
        handshake, is_first = instance.bridge.handshake, not self.written
        if is_first:
            self._record.seen.handshake = handshake
        await instance.open(self._sandbox_for(guest) if guest else self._url)
        await self._count_lines(instance, guest or self._plan)
        measures_starvation = self._plan.measures_starvation and is_first
        meter = await StarvationMeter.start(await self._sandbox()) if measures_starvation else None
        await instance.write(queue, release_mark=self.events.release_mark, draws=self._draws)
        waited = await self._await_handshake(instance)
        handshake.by_openai = waited["byOpenai"]
        if meter:
            handshake.starved_ms = max(0, await meter.starved_ms(waited["lagMs"]) - waited["blockedMs"])
        if is_first:
            self._record.seen.lag_ms = max(0, waited["lagMs"] - waited["blockedMs"])
            handshake.excused_ms = self._reply_delay_ms
            handshake.downloads = tuple(self.events.code_downloads(self._written_ms, with_unfinished=False))
        return instance

    async def _count_lines(self, instance: Instance, plan: MountPlan) -> None:
        """The views of a mount share a process, so the first one's sandbox serves for all."""
        if not (plan.ran_code_of and (ran := await plan.ran_code_of(plan.resource))):
            return
        self.profiler.ran[instance.script_prefix] = ran
        if not self.profiler.is_running:
            await self.flush()  # By then Playwright has attached to the sandbox's process.
            await self.profiler.start(self.host.page.main_frame.child_frames[0])

    async def _await_handshake(self, instance: Instance) -> JsonObject:
        """The time that scripts and stylesheets take to arrive is added to our patience, up to --timeout."""
        timeout_ms = 1000 * self._plan.settings.timeout
        longest_ms, granted_ms = READY_DEADLINE_MS + max(timeout_ms, 10_000), 0.0
        while True:
            waited: JsonObject = await instance.ask(
                "handshake", patienceMs=READY_DEADLINE_MS + granted_ms, longestMs=longest_ms + granted_ms
            )
            if waited["byOpenai"] or instance.bridge.handshake.carried_on:
                return waited
            downloads = self.events.code_downloads(self._written_ms, with_unfinished=True)
            earned_ms = min(time_downloading(downloads, math.inf), timeout_ms)
            if earned_ms <= granted_ms:
                return waited
            granted_ms = earned_ms

    async def _sandbox(self) -> Frame:
        await self.flush()  # By then Playwright has attached to the sandbox's process.
        return self.host.page.main_frame.child_frames[-1]

    async def flush(self) -> None:
        line, arrived = self.events.barrier()
        await self.view.ask("flush", barrier=line)
        await arrived.wait()

    async def bring_into_sight(self, instance: Instance) -> None:
        """A frame outside the window is not drawn, and takes no pointer. Nor does one below another."""
        self.pointer.lend()
        await instance.ask("raise")
        await instance.ask("reveal", x=0, y=_WELL_INSIDE)

    async def ask_view(self, op: str, view: Instance | None = None, /, **args: object) -> JsonObject:
        """The observer's answer, with the run's secrets redacted."""
        answer: JsonObject | None = self._plan.redactor.json(await (view or self.view).ask(op, **args))
        if answer is None:
            raise ViewGoneError
        return answer

    async def stop_drawing(self) -> None:
        """WebGL's, in the view and its later copies. Only once the mount's last picture has been taken."""
        if self._record.seen.uses_gpu and not self._plan.stays_open:
            self._draws = not (await self.ask_view("stopDrawing"))["stopped"]

    def start_afresh(self) -> None:
        """The next view gets a sandbox with empty storage, and is told everything again."""
        if self.host.renderer_is_swollen:  # What earlier loads left must not count as this one's memory.
            self.host.change_renderer()
        self._url = self._new_sandbox(self._policy)
        self._record.forget_gesture()
        self._record.forget_our_answers()
        self.server.start_over()

    async def remove_view(self) -> None:
        await self.profiler.stop()
        await self.pointer.park()
        await self.host.ask("close", instance=0)
        await self._forget_instances(0)
        self.events.forget_view()

    async def remove_guests(self) -> None:
        if len(self.instances) > 1:
            await self.host.ask("close", instance=1)
            await self._forget_instances(1)
            await self.pointer.scroll_back()

    async def _forget_instances(self, first: int) -> None:
        await self._stop_answering(first)
        self.failure = self.failure or next((it.failure for it in self.instances if it.failure), None)
        del self.instances[first:]

    async def close(self) -> None:
        self.host.on_event = self.host.on_socket = None
        self.http_writes.stop()
        self.events.stop()
        await self._stop_answering()

    async def _stop_answering(self, first: int = 0) -> None:
        for task in [task for instance in self.instances[first:] for task in instance.answering]:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

    def _policy_for(self, plan: MountPlan) -> str:
        also = blocked_origins(plan)
        if plan.scenario.allows_eval and plan.main:
            also += refused_library_folders(plan.main)
        return policy_header(
            plan.profile,
            plan.resource.csp,
            host_origin=self.host.origins.host_origin,
            nonce=self.host.origins.nonce,
            also=also,
            allows_eval=plan.scenario.allows_eval,
        )

    def _sandbox_for(self, guest: MountPlan) -> str:
        """Copies of one view share an origin. Another view has its own, and its own policy."""
        uri = guest.resource.uri
        if uri == self._plan.resource.uri:
            return self._url
        if uri not in self._guest_urls:
            self._guest_urls[uri] = self._new_sandbox(self._policy_for(guest))
        return self._guest_urls[uri]

    def _new_sandbox(self, policy: str) -> str:
        others = self._plan.other_hosts
        watched = common_policy(others, self._plan.resource.csp) if others else ""
        url = self.host.origins.new_sandbox(self.host.site, policy, report_only=watched)
        self.http_writes.origins.add(origin_of(url))
        return url

    def _on_pending(self, request: Request) -> None:
        self.events.stop_awaiting(request)
        self._drop_time_limits()

    def _on_message_held(self, url: str, withheld: Withhold) -> None:
        self.events.note_withheld_message(url, withheld)
        self._drop_time_limits()

    def _drop_time_limits(self) -> None:
        if self.instances:
            self.host.tell("dropTimeLimits", instance=0)

    def _on_event(self, message: JsonObject) -> None:
        if message["mount"] not in (self._url, *self._guest_urls.values()):
            return
        instance, event, seen = self.instances[message["instance"]], message["event"], self._record.seen
        first = instance is self.view
        if event["type"] == "message":
            if first and self.marker and self.marker in event["json"]:
                self.leaks.append("its own message to the host")
            instance.receive(event)
            return
        event = self._plan.redactor.json(event)
        event |= {key: steady_address(event[key]) for key in ("blocked", "target", "url") if key in event}
        if event["type"] == "written":
            self._written_ms = event["epoch"]
        match event["type"]:
            case "written" if first:
                if not self.written:
                    self._record.log.restart_clock()
                self.written = True
                policy = self._policy.replace(self.host.origins.nonce, "…")
                self._record.note(
                    "view written", f"{len(self._plan.resource.html or ''):,} characters under {policy}"
                )
            case "pulse" if first:
                seen.dropped = event["dropped"]
            case "idle":
                self._on_idle()
            case "answered" if first and instance.bridge.handshake.ready_ms is None:
                self._reply_delay_ms = event["at"] - (instance.bridge.handshake.initialize_ms or event["at"])
            case "released":
                instance.note_released()
                seen.data_ms = seen.data_ms or event["at"]
            case "violation" if event["directive"] != "form-action":  # The console tells of those.
                self.events.add_violation(
                    event["directive"], event["blocked"], event["sample"], event["source"], event["stack"]
                )
            case "missing-device" if len(seen.missing_devices) < _MOST_KEPT:
                seen.missing_devices.append(MissingDevice(name=event["name"], **self._record.moment()))
            case "reliance" if len(seen.reliances) < _MOST_KEPT and self._record.phase != "replay":
                name = steady_address(event["name"])
                seen.reliances.append(
                    Reliance(name=name, directive=event["directive"], **self._record.moment())
                )
            case "wrapped-listener":
                seen.wrapped_listeners.append(WrappedListener(how=event["how"], **self._record.moment()))
            case "hand":
                self.on_hand(event["step"])
            case "gpu":
                seen.uses_gpu = True
            case "handled":
                late = next((it for it in seen.errors if (it.value or it.message) == event["message"]), None)
                if late:
                    seen.errors.remove(late)
            case "api" if len(seen.api_uses) < _MOST_KEPT:
                seen.api_uses.append(
                    ApiUse(
                        api=event["api"], target=event["target"], at_ms=event["at"], **self._record.moment()
                    )
                )
                self._record.log.add(
                    "browser", "event", event["api"], self._plan.privacy.url(event["target"]), level="warn"
                )
            case "leak" if event["channel"] not in self.leaks:
                self.leaks.append(event["channel"])
            case "openai-call":
                self._record.note(f"window.openai.{event['name']}", "answered by a stand-in")
            case "widget-state":
                instance.widget_state = event["json"] or "null"
            case "oversized":
                seen.oversized.append((event["method"] or "a response", event["excess"]))
            case "sent-away":
                seen.sent_to = event["url"]
            case "flooded":
                self._record.lose_view("flooded")
                seen.lost_to, self.host.reusable = "messages", False
                self._record.note("view flooded the browser", seen.lost_to, level="error")
            case "left" if first and not seen.lost:
                self._record.lose_view("navigated")
                self._record.note("view navigated away", level="error")
