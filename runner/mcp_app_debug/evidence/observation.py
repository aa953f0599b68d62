"""Plain data about one mount: the events that are always recorded, and the artifacts of its gatherers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, TypeVar

from mcp_app_debug.evidence.gathered import Gathered
from mcp_app_debug.evidence.paths import Visit
from mcp_app_debug.evidence.sending import OurAnswer
from mcp_app_debug.evidence.stack_frames import StackFrame
from mcp_app_debug.run import LogEntry, SourceLine

INITIALIZE_DEADLINE_MS = 3000
READY_DEADLINE_MS = 5000

Phase = Literal[
    "load",
    "result",
    "use",
    "replay",
    "resize",
    "redelivery",
    "probe",
    "second",
    "guest",
    "switch",
    "update",
    "fullscreen",
    "remount",
    "teardown",
]
"""Up to `use`, the view as a user meets it. In the others we are trying something on it.

In `guest`, a case's steps use the view of another tool that they have called.
"""
Loss = Literal["frozen", "memory", "crashed", "flooded", "tampered", "navigated"]

_ORDINARY: tuple[Phase, ...] = ("load", "result", "use")
UNTOUCHED: tuple[Phase, ...] = ("load", "result", "second", "remount")
"""The phases in which a view has only been shown."""
_FLOOD = 10_000
# protobuf.js evaluates "require" to find out whether it runs under Node.
_TRIVIAL_CODE = re.compile(
    r"(?:\(functionanonymous\()?(?:\)\{)?(?:return)?(?:this|true|!0|\d+|require)?;?(?:\}\)?)?"
)


class Moment(TypedDict):
    phase: Phase
    action: str
    visit: int | None
    our_data: OurAnswer | None


@dataclass(kw_only=True)
class Event:
    phase: Phase = "load"
    action: str = ""
    """What it followed, such as "step 2". Empty if nobody had touched the view."""
    visit: int | None = None
    """Where exploration took that action: its index among the mount's visits."""
    our_data: OurAnswer | None = None
    """The first answer that the view had from us, and not from its server, before this."""


@dataclass(kw_only=True)
class Traced(Event):
    """An event that some line of the view's code caused."""

    trace: tuple[StackFrame, ...] = ()


_Event = TypeVar("_Event", bound=Event)


def own(events: Iterable[_Event], by: Phase = "use") -> list[_Event]:
    """The events of ordinary use up to the end of a phase, without those that we provoked."""
    phases = _ORDINARY[: _ORDINARY.index(by) + 1] if by in _ORDINARY else _ORDINARY
    return [event for event in events if event.phase in phases]


@dataclass(kw_only=True)
class ViewMessage(Event):
    method: str
    at_ms: float = 0
    params: Any = None
    is_request: bool = True
    early: bool = False
    """Sent before `initialized`, and not in answer to data that a host sent as early."""
    problem: str | None = None
    """What is wrong with its params."""
    is_too_large: bool = False
    """A view state past the size that the host advertises."""
    framing: Literal["ok", "string", "unversioned"] = "ok"
    """A host ignores a message that is a JSON string, or lacks `jsonrpc`."""


CallOutcome = Literal[
    "pending",
    "ok",
    "is-error",
    "rpc-error",
    "timeout",
    "hidden",
    "not-routed",
    "bare",
    "unsupported",
    "withheld",
    "held",
    "unrecorded",
    "needs-client",
]


@dataclass(kw_only=True)
class ViewCall(Event):
    """A tools/call from the view."""

    name: str
    """As the view wrote it."""
    upstream: str
    """The same without a gateway's prefix."""
    arguments: Any = None
    outcome: CallOutcome = "pending"
    detail: str = ""
    permit: str = ""
    """If it was not sent, what would have had it sent, as a sentence."""
    is_loop: bool = False
    """It was held because the view makes it again as fast as it is answered."""
    canned: bool = False
    timed_by: int | None = None
    """The index of the case's answer that delays or holds it."""
    result: Any = field(default=None, repr=False)
    """A successful one."""
    progress: tuple[Any, ...] = field(default=(), repr=False)
    """What the server reported on the way."""
    announced: Any = field(default=None, repr=False)
    """The tool's definition, if the server added it to its list only during the run."""
    stood_in: bool = False
    """It failed in a run without secrets, and got the last release's answer."""
    named_at: SourceLine | None = None
    """The one line of the app's own source that has the tool's name."""
    our_answer: OurAnswer | None = None
    our_result: Any = field(default=None, repr=False)
    """It was held, and we gave it this. `result` is only ever the server's or a case's."""

    @property
    def is_left_waiting(self) -> bool:
        return self.outcome == "held" and self.our_answer is None

    @property
    def was_refused(self) -> bool:
        """By us or by the host, so that it never reached the server."""
        return self.outcome in ("hidden", "not-routed", "bare", "unsupported", "withheld", "unrecorded")

    @property
    def failed_at_server(self) -> bool:
        return self.outcome in ("is-error", "rpc-error", "timeout")


@dataclass(kw_only=True)
class Violation(Traced):
    directive: str
    blocked: str
    sample: str = ""
    source: Literal["page", "bundle", "worker"] = "page"
    """`bundle`: a script that was loaded by URL, or minified."""

    @property
    def is_feature_test(self) -> bool:
        """An eval of nothing, or of a constant: the code only wants to know whether eval works."""
        return self.blocked == "eval" and _TRIVIAL_CODE.fullmatch(re.sub(r"\s", "", self.sample)) is not None


@dataclass(kw_only=True)
class PageError(Traced):
    name: str = "Error"
    message: str
    stack: str = ""
    value: str = ""
    """What an object says that is no `Error`. Its `message` is then only the name of its class."""
    after_data: bool = True
    """The host had already sent the tool's input or outcome."""


@dataclass(kw_only=True)
class ConsoleMessage(Traced):
    level: str
    text: str
    from_browser: bool = False


@dataclass(kw_only=True)
class Request(Event):
    url: str
    kind: str
    """Playwright's resource type: script, stylesheet, image, font, fetch..."""
    status: int | None = None
    content_type: str = ""
    failure: str | None = None
    relative: bool = False
    """It went to the sandbox's own origin, where a host serves nothing of the app's."""
    held: str = ""
    """The method of a request that may write, which we kept from leaving. `message` for a socket's."""
    why_held: str = ""
    permit: str = ""
    """What would have had it sent, as a sentence."""
    is_loop: bool = False
    """It was held because the view sends it again as fast as it is answered."""
    method: str = "GET"
    sent: str = ""
    """Its body, where the run records or compares."""
    missed_route: str = ""
    """The folder or URL of the user's route that did not have it."""


@dataclass(kw_only=True)
class ApiUse(Event):
    api: str
    """popup, new-tab link, same-frame link, download or dialog."""
    target: str = ""
    at_ms: float = 0


@dataclass(kw_only=True)
class Reliance(Event):
    """The view used something that another host of the run may lack, or that its copies share."""

    name: str
    """An API, as its path from `window`. With a `directive`, the address or scheme that was loaded."""
    directive: str = ""


@dataclass(kw_only=True)
class MissingDevice(Event):
    """The view asked for a graphics device, and this browser had none to give."""

    name: str


@dataclass(kw_only=True)
class WrappedListener(Event):
    """A message listener ran into a host's wrapping of it."""

    how: str
    """`source`, `object`, or the name of the event's method that it called."""


@dataclass(frozen=True, kw_only=True)
class CodeDownload:
    """A script or a stylesheet on its way. Times are as in `Handshake`."""

    url: str
    start_ms: float
    end_ms: float


def time_downloading(downloads: Iterable[CodeDownload], until_ms: float) -> float:
    """For how long at least one of them was on its way."""
    total = covered = 0.0
    for download in sorted(downloads, key=lambda it: it.start_ms):
        end = min(download.end_ms, until_ms)
        total += max(0, end - max(download.start_ms, covered))
        covered = max(covered, end)
    return total


@dataclass(kw_only=True)
class Handshake:
    """Times are the page's own, in milliseconds from when the HTML was written."""

    initialize_ms: float | None = None
    rejection: str | None = None
    accepted: bool = False
    ready_ms: float | None = None
    excused_ms: float = 0
    """How long `initialized` had to wait for our own reply."""
    starved_ms: float = 0
    """How long the machine kept the page from running, where that was measured."""
    by_openai: bool = False
    """The view used the host's `window.openai` and no handshake."""
    downloads: tuple[CodeDownload, ...] = ()
    """Those that ended before the handshake did. The deadlines do not count their time."""

    @property
    def connected(self) -> bool:
        return self.by_openai or (self.accepted and self.ready_ms is not None)

    @property
    def carried_on(self) -> bool:
        """It acts as if it were connected, though the host may have rejected it."""
        return self.by_openai or self.ready_ms is not None

    @property
    def overdue_ms(self) -> float:
        """How far past its deadline the later of the two messages came."""
        return max(0, self.initialize_overdue_ms, self.ready_overdue_ms)

    @property
    def initialize_overdue_ms(self) -> float:
        return self._own_ms(self.initialize_ms or 0) - INITIALIZE_DEADLINE_MS

    @property
    def ready_overdue_ms(self) -> float:
        return self._own_ms(self.ready_ms or 0) - self.excused_ms - READY_DEADLINE_MS

    def _own_ms(self, at_ms: float) -> float:
        return at_ms - self.starved_ms - time_downloading(self.downloads, at_ms)


@dataclass(kw_only=True)
class Observation(Gathered):
    scenario: str = "main"
    handshake: Handshake = field(default_factory=Handshake)
    lag_ms: float = 0
    """How long the page was unresponsive before its handshake ended."""
    data_ms: float | None = None
    settled_ms: float | None = None
    unsettled: str | None = None
    """What was still going on when --timeout ran out."""
    starved: bool = False
    """It missed a deadline, also when it ran alone, on a machine too busy for that to mean anything."""
    uses_gpu: bool = False
    lost: Loss | None = None
    lost_to: str = ""
    """What the view flooded the browser with, or which built-ins it replaced."""
    lost_in: Phase | None = None
    lost_at: int | None = None
    """The index of the visit."""
    held_on_load: bool = False
    """We held what it sent as it loaded, so its first screen may be waiting for that."""
    sent_to: str = ""
    """Where the view tried to navigate itself."""

    messages: list[ViewMessage] = field(default_factory=list)
    calls: list[ViewCall] = field(default_factory=list)
    dropped: dict[str, int] = field(default_factory=dict)
    """How much of a flood was counted and not relayed, by method or `console`."""
    oversized: list[tuple[str, str]] = field(default_factory=list)
    """Messages that were not relayed: the method, and `size`, `depth` or `encoding`."""
    violations: list[Violation] = field(default_factory=list)
    errors: list[PageError] = field(default_factory=list)
    console: list[ConsoleMessage] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    api_uses: list[ApiUse] = field(default_factory=list)

    reliances: list[Reliance] = field(default_factory=list)
    missing_devices: list[MissingDevice] = field(default_factory=list)
    refused_origin: list[str] = field(default_factory=list)
    """The addresses, without their query, whose CORS headers allowed none of this host's sandbox origins."""
    wrapped_listeners: list[WrappedListener] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    """One for each action that was explored or toured."""
    texts_in_use: list[str] = field(default_factory=list, repr=False)
    """What was on screen after the click or a step. A video or a step's picture shows it too."""
    log: tuple[LogEntry, ...] = field(default=(), repr=False)
    log_dropped: int = 0
    webm: bytes | None = field(default=None, repr=False)
    frames: list[tuple[int, bytes]] = field(default_factory=list, repr=False)
    """JPEG frames and how long each shows, where no video could be encoded."""
    was_spared: bool = False
    """It was not made, since it could have shown nothing that the lead's did not."""
    filmed_under: str | None = None
    """The host whose video stands for this mount's, since the view did just the same there."""

    def events(self) -> Iterator[Event]:
        for recorded in vars(self).values():
            if isinstance(recorded, list):
                yield from (it for it in recorded if isinstance(it, Event))

    @property
    def waits_for_us(self) -> bool:
        """We left a call or a request of it unanswered. Nothing waits for a beacon."""
        held_requests = (request for request in self.requests if request.held and request.kind != "ping")
        return any(call.is_left_waiting for call in self.calls) or any(held_requests)

    @property
    def floods(self) -> bool:
        """It sends so much that every mount of it takes many seconds."""
        return sum(self.dropped.values()) >= _FLOOD
