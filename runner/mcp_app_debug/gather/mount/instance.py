"""One sandboxed copy of a view: opens it, relays its messages to the bridge and records them."""

from __future__ import annotations

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from mcp_app_debug.config import limits
from mcp_app_debug.evidence.observation import Observation, ViewCall, ViewMessage
from mcp_app_debug.gather.browser.host_page import HostPage
from mcp_app_debug.gather.browser.origins import observer_source
from mcp_app_debug.gather.mount.bridge import Bridge, refusal
from mcp_app_debug.gather.mount.delays import Delays
from mcp_app_debug.gather.mount.inline_scripts import with_named_scripts
from mcp_app_debug.gather.mount.likeness import SHARED_APIS
from mcp_app_debug.gather.mount.record import Record
from mcp_app_debug.gather.plan import MountPlan, ServerAccess
from mcp_app_debug.hosts import context
from mcp_app_debug.hosts.descriptor import Container
from mcp_app_debug.hosts.differences import apis_that_differ
from mcp_app_debug.hosts.injection import as_written, missing_apis
from mcp_app_debug.hosts.params import INITIALIZED, params_problem
from mcp_app_debug.hosts.policy import FEATURES, granted_permissions
from mcp_app_debug.hosts.surroundings import frame_width
from mcp_app_debug.protocol.names import INTERNAL_ERROR, JsonObject, dig
from mcp_app_debug.util.text import clip

if TYPE_CHECKING:
    from playwright import async_api, sync_api

VIEW_FRAME = "view"
PROXY_FRAME = "sandbox"
_Frame = TypeVar("_Frame", "async_api.Frame", "sync_api.Frame")
_PROXY_TOKENS = ("allow-scripts", "allow-same-origin")
_OPENAI_ID = "window.openai:"
_MOST_KEPT = 5000
_MOST_POLLS = 5
# A message that the proxy drops costs far less than a request or a console line.
_MESSAGES_PER_EVENT = 10
_RECORDED_SECONDS = 0.2


class Instance:
    def __init__(
        self,
        number: int,
        host: HostPage,
        record: Record,
        server: ServerAccess,
        delays: Delays,
        guest: MountPlan | None,
    ) -> None:
        """With `guest`, it is the view of a tool that a step called, and what it sends is kept apart."""
        plan, seen = (guest, Observation()) if guest else (record.plan, record.seen)
        self.number = number
        self.seen = seen
        self.proxy_name = f"{PROXY_FRAME}-{number + 1}" if number else PROXY_FRAME
        is_another_view = plan.resource.html != record.plan.resource.html
        self.script_prefix = f"guest{number}-" if is_another_view else ""
        """Tells the inline scripts of another view from those of the mount's own."""
        self.bridge = Bridge(plan, server, calls=seen.calls, post=self.post, refit=self._refit)
        self.messages: list[JsonObject] = []
        """Both ways, in order. Kept only for a mount that stays open."""
        self.answering: dict[asyncio.Task[None], str] = {}
        """The requests that are with the server, and what to call each."""
        self.failure: Exception | None = None
        self.widget_state = "null"
        """What `window.openai.setWidgetState` was last given, as JSON."""
        self._host, self._plan, self._log, self._delays = host, plan, record.log, delays
        self._moment, self._circumstances = record.moment, record.circumstances
        self._released = False
        self.wants_late_answers = asyncio.Event()
        """Set once the view has been found to need what outlasted --timeout."""
        self._times_asked: Counter[tuple[str, str]] = Counter()
        self._times_answered: Counter[tuple[str, str]] = Counter()
        self._queued: list[JsonObject] = []
        self._awaited: dict[object, tuple[str, asyncio.Future[JsonObject]]] = {}

    async def open(self, url: str) -> None:
        """Loads the sandbox proxy."""
        profile = self._plan.profile
        await self._host.network.present_origin(url, self._plan, self.seen.refused_origin)
        await self.ask(
            "open",
            mount=url,
            url=url,
            name=self.proxy_name,
            sandbox=" ".join(dict.fromkeys([*_PROXY_TOKENS, *profile.sandbox_tokens])),
            allow=self._allowed_features(),
            room=_frame_room(self.bridge.surroundings.room(profile)) | {"stopsRuns": True},
        )

    def _refit(self, room: Container) -> None:
        self._host.tell("refit", instance=self.number, room=_frame_room(room))

    async def write(self, queue: list[JsonObject], *, release_mark: str, draws: bool) -> None:
        """`queue` goes to the view as soon as this host would send it."""
        plan, profile = self._plan, self._plan.profile
        self._queued = queue
        named = with_named_scripts(
            plan.resource.html or "",
            has_hidden_maps=bool(plan.settings.source_maps),
            prefix=self.script_prefix,
        )
        with (
            self._host.origins.parcel(as_written(profile, named)) as html,
            self._host.origins.parcel(observer_source()) as observer,
        ):
            await self.ask(
                "write",
                parcels={"html": html, "observer": observer},
                options={
                    "attended": plan.settings.headed,
                    "drawsNothing": not draws,
                    "openai": self._openai_globals(queue),
                    "wrapsListeners": profile.wraps_message_listeners,
                    "missingApis": missing_apis(profile.missing_apis),
                    "watchedApis": self._watched_apis(),
                    "userAgent": profile.browser_user_agent,
                    "dropsCookies": not profile.third_party_cookies,
                    "watchesStorage": plan.scenario.walk == "explore",
                    "stopsTimersFromMs": plan.stops_timers_from_ms,
                    "steady": plan.starts_at_ms and {"startMs": plan.starts_at_ms},
                    # A second instance may lie below the window, and a window may be behind another.
                    "longestFrameMs": 250 if self.number or plan.settings.headed else 2000,
                },
                sandbox=" ".join(profile.sandbox_tokens),
                allow=self._allowed_features(),
                name=f"{VIEW_FRAME}-{self.number + 1}" if self.number else VIEW_FRAME,
                theme=self._host.theme,
                queue=queue,
                eager=profile.sends_data_before_initialized,
                releaseMark=release_mark,
                mostBytes=limits.MESSAGE_BYTES.value,
                mostInBursts=_MESSAGES_PER_EVENT * limits.VIEW_EVENTS.value,
                mostDepth=limits.JSON_DEPTH.value,
            )

    def _watched_apis(self) -> list[str] | None:
        plan = self._plan
        if plan.lead:
            return list(SHARED_APIS)
        differing = (apis_that_differ(plan.profile, host, plan.resource.ui) for host in plan.other_hosts)
        return sorted({api for apis in differing for api in apis}) if plan.other_hosts else None

    def _allowed_features(self) -> str:
        granted = granted_permissions(self._plan.profile, self._plan.resource.ui)
        return "; ".join(FEATURES[name] for name in granted)

    async def ask(self, op: str, **args: Any) -> Any:
        answer = await self._host.ask(op, instance=self.number, **args)
        if failure := dig(answer, "failure"):
            raise RuntimeError(f"in the view's observer ({op}): {failure}")
        return answer

    def post(self, message: JsonObject, label: str = "") -> None:
        self._record("host>view", message.get("method", label), message)
        self._host.tell("post", instance=self.number, message=message)

    def request(self, method: str, params: JsonObject) -> asyncio.Future[JsonObject]:
        number = len(self._awaited)
        self._awaited[number] = (method, asyncio.get_running_loop().create_future())
        self.post({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        return self._awaited[number][1]

    def note_released(self) -> None:
        self._released = True
        for message in self._queued:
            self._record("host>view", message["method"], message)

    def receive(self, event: JsonObject) -> None:
        message = json.loads(event["json"])
        method, number = message.get("method"), message.get("id")
        if not isinstance(number, str | int | float):
            number = None
        if not isinstance(method, str):
            label, reply = self._awaited.get(number, ("response", None))
            self._record("view>host", label, message)
            if reply and not reply.done():
                reply.set_result(message)
            return
        self._record("view>host", method, message)
        params, handshake = message.get("params"), self.bridge.handshake
        if len(self.seen.messages) < _MOST_KEPT:
            is_expected = any(step.method == method for step in self._plan.steps.values())
            record = ViewMessage(
                method=method[:200],
                **self._moment(),
                at_ms=event["at"],
                params=params if len(event["json"]) < 10_000 or is_expected or self._plan.replay else None,
                is_request=number is not None,
                early=handshake.ready_ms is None
                and not (self._released or event["timed"])
                and not str(number).startswith(_OPENAI_ID),
                problem=params_problem(method, params),
                is_too_large=context.is_state_too_large(method, params),
                framing=event["framing"],
            )
            self.seen.messages.append(record)
        if event["framing"] != "ok":
            return
        if method == INITIALIZED and handshake.ready_ms is None:
            handshake.ready_ms = event["at"]
        if number is not None:
            self._answer(method, number, params, event["at"])

    def _answer(self, method: str, number: object, params: Any, at_ms: float) -> None:
        calls = len(self.seen.calls)
        answer = self.bridge.answer(
            method, params, at_ms=at_ms, moment=self._moment(), now=self._circumstances()
        )
        call = next(iter(self.seen.calls[calls:]), None)
        if isinstance(answer, dict):
            self._reply(method, number, answer, call)
            return
        name = f'its call of "{clip(call.upstream, 80)}"' if call else f"its {method} request"
        task = asyncio.create_task(self._reply_when_answered(method, number, answer, call))
        self.answering[task] = name
        task.add_done_callback(self.answering.pop)

    async def _reply_when_answered(
        self, method: str, number: object, coming: Awaitable[JsonObject], call: ViewCall | None
    ) -> None:
        endless, asked = self._plan.endless.bridge_requests, (method, call.upstream if call else "")
        earlier = self._times_asked[asked]
        self._times_asked[asked] += 1
        is_unprompted = not (self._circumstances().gesture or self._plan.steps or self._plan.stays_open)

        def stop_holding_the_mount() -> None:
            endless.setdefault(asked, earlier)
            self._host.tell("stopAwaiting", instance=self.number, request=number)

        patience = _RECORDED_SECONDS if asked in endless else self._plan.settings.timeout
        timer = asyncio.get_running_loop().call_later(patience, stop_holding_the_mount)
        try:
            answer = await coming
        except Exception as error:
            self.failure = self.failure or error
            answer = refusal(INTERNAL_ERROR, "The server cannot be reached")
        finally:
            timer.cancel()
        if call and (instead := await self._delays.keep_back(call, partial(self._keep_waiting, number))):
            self.post({"jsonrpc": "2.0", "id": number, **instead}, method)
            return
        is_late = asked in endless and earlier >= endless[asked]
        if is_late and is_unprompted and not self._plan.endless.view_needs_late_answers:
            stop_holding_the_mount()
            await self._keep_pending(call)
        self._times_answered[asked] += 1
        # Replayed at once, the answer to a long poll would make the view ask without end.
        if asked in endless and self._times_answered[asked] > _MOST_POLLS and not self._plan.stays_open:
            self._host.tell("stopAwaiting", instance=self.number, request=number)
        else:
            self._reply(method, number, answer, call)

    async def _keep_pending(self, call: ViewCall | None) -> None:
        """Which mounts a long poll's answer would reach depends on when each runs, so it reaches none."""
        if call is None:
            await self.wants_late_answers.wait()
            return
        outcome, result = call.outcome, call.result
        call.outcome, call.result = "pending", None
        await self.wants_late_answers.wait()
        call.outcome, call.result = outcome, result

    def _reply(self, method: str, number: object, answer: JsonObject, call: ViewCall | None) -> None:
        is_control = self._plan.scenario.refusals == "left-pending"
        if call and (call.is_left_waiting or (is_control and call.was_refused)):
            self._keep_waiting(number, drops_time_limits=True)
        else:
            label = f"{method} (our answer)" if call and call.our_answer else method
            self.post({"jsonrpc": "2.0", "id": number, **answer}, label)

    def _keep_waiting(self, number: object, drops_time_limits: bool) -> None:
        self._host.tell("stopAwaiting", instance=self.number, request=number)
        if drops_time_limits:
            self._host.tell("dropTimeLimits", instance=self.number)

    def _record(self, direction: str, label: str, message: JsonObject) -> None:
        self._log.add_message(
            direction, f"{label} (instance {self.number + 1})" if self.number else label, message
        )
        if self._plan.stays_open and len(self.messages) < limits.LOG_ENTRIES.value:
            self.messages.append(message)

    def _openai_globals(self, queue: list[JsonObject]) -> JsonObject | None:
        profile = self._plan.profile
        if not profile.window_openai:
            return None
        around = self.bridge.surroundings
        room = around.room(profile)
        sent = {message["method"].rpartition("/")[2]: message["params"] for message in queue}
        return {
            "lacks": profile.openai_lacks,
            "isSkybridge": self._plan.resource.is_skybridge,
            "result": sent.get("tool-result"),
            "toolInput": dig(sent, "tool-input", "arguments")
            or ({} if self._plan.scenario.sends_input else None),
            "widgetState": self.widget_state,
            "theme": around.theme,
            "locale": around.locale,
            "displayMode": around.display_mode,
            "maxHeight": room.height or room.max_height,
            "safeArea": {"insets": context.safe_area(around)},
            "userAgent": {
                "device": {"type": "mobile" if around.touch else "desktop"},
                "capabilities": context.device_capabilities(around),
            },
        }


def _frame_room(room: Container) -> JsonObject:
    return room.model_dump() | {"width": frame_width(room)}


def view_frame_in(host_page: _Frame, proxy_name: str = PROXY_FRAME) -> _Frame | None:
    """It is found by its place, since a view can change its name and its address."""
    proxies = [frame for frame in host_page.child_frames if frame.name == proxy_name]
    return next(iter(proxies[-1].child_frames), None) if proxies else None
