"""Plain data about one mount. The stage records it and never judges it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeVar

from mcp_app_debug.protocol import JsonObject
from mcp_app_debug.run import LogEntry

INITIALIZE_DEADLINE_MS = 3000
READY_DEADLINE_MS = 5000
NARROW_WIDTH = 320
INSTANCE_MARKER = "io.github.mcp-app-debug/instance"

Scenario = Literal[
    "main", "at-once-again", "late", "late-again", "dark", "error", "cancelled", "no-meta", "no-structured"
]
Phase = Literal["load", "result", "use", "resize", "redelivery", "probe", "second", "switch", "teardown"]
"""`load` and `use` are the view as a user meets it. In the others we are trying something on it."""
Extra = Literal["sizing", "redelivery", "origins", "navigation", "second", "teardown", "contrast"]
"""Work in the main mount that only some check needs."""


class _Phased(Protocol):
    @property
    def phase(self) -> Phase: ...


_Event = TypeVar("_Event", bound=_Phased)


def own(events: Iterable[_Event]) -> list[_Event]:
    """The events that the view brought about in ordinary use, without those that we provoked."""
    return [event for event in events if event.phase in ("load", "result", "use")]


@dataclass(kw_only=True)
class ViewMessage:
    method: str
    phase: Phase = "load"
    at_ms: float = 0
    params: Any = None
    is_request: bool = True
    early: bool = False
    """Sent before `initialized`."""
    problem: str | None = None
    """What is wrong with its params."""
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
    "unrecorded",
]


@dataclass(kw_only=True)
class ViewCall:
    """A tools/call from the view."""

    name: str
    """As the view wrote it."""
    upstream: str
    """The same without a gateway's prefix."""
    arguments: Any = None
    phase: Phase = "load"
    outcome: CallOutcome = "pending"
    detail: str = ""
    canned: bool = False


@dataclass(frozen=True, kw_only=True)
class Violation:
    directive: str
    blocked: str
    sample: str = ""
    phase: Phase = "load"


@dataclass(frozen=True, kw_only=True)
class PageError:
    name: str = "Error"
    message: str
    stack: str = ""
    phase: Phase = "load"
    after_data: bool = True
    """The host had already sent the tool's input or outcome."""


@dataclass(frozen=True, kw_only=True)
class ConsoleMessage:
    level: str
    text: str
    from_browser: bool = False
    phase: Phase = "load"


@dataclass(kw_only=True)
class Request:
    url: str
    kind: str
    """Playwright's resource type: script, stylesheet, image, font, fetch..."""
    phase: Phase = "load"
    status: int | None = None
    content_type: str = ""
    failure: str | None = None
    relative: bool = False
    """It went to the sandbox's own origin, where a host serves nothing of the app's."""
    routed: bool = False


@dataclass(frozen=True, kw_only=True)
class ApiUse:
    api: str
    """popup, new-tab link, download, dialog, or the name of a permission whose use was rejected."""
    target: str = ""
    phase: Phase = "load"
    at_ms: float = 0


@dataclass(frozen=True, kw_only=True)
class Contrast:
    characters: int = 0
    faint_characters: int = 0
    worst_ratio: float = 21
    worst_text: str = ""


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """The view at one moment."""

    texts: tuple[str, ...] = ()
    """What is visible, one entry for each piece of text."""
    prose: tuple[str, ...] = ()
    """The same without text that is marked up as code."""
    busy: tuple[str, ...] = ()
    """Spinners, skeletons and the like."""
    media: int = 0
    """Visible pictures, canvases, frames and form controls."""
    boxes: int = 0
    """Elements that paint a background or border."""
    links: tuple[tuple[str, str], ...] = ()
    """The kind (`new-tab link` or `download`) and address of links that no handler takes over."""
    width: int = 0
    height: int = 0
    scroll_width: int = 0
    scroll_height: int = 0
    png: bytes | None = field(default=None, repr=False)
    flat: bool = False
    """Every pixel has the colour of the page behind the content."""
    digest: str = ""
    contrast: Contrast | None = None


@dataclass(kw_only=True)
class Handshake:
    """Times are the page's own, in milliseconds from when the HTML was written."""

    initialize_ms: float | None = None
    rejection: str | None = None
    accepted: bool = False
    ready_ms: float | None = None
    excused_ms: float = 0
    """Time for which the machine kept the page from running."""
    by_openai: bool = False
    """The view used the host's `window.openai` and no handshake."""

    @property
    def connected(self) -> bool:
        return self.by_openai or (self.accepted and self.ready_ms is not None)

    @property
    def overdue_ms(self) -> float:
        """How far past its deadline the later of the two messages came."""
        late = ((self.initialize_ms or 0) - INITIALIZE_DEADLINE_MS, (self.ready_ms or 0) - READY_DEADLINE_MS)
        return max(0, *late)


@dataclass(frozen=True, kw_only=True)
class SizeLoop:
    start: int
    end: int
    steps: int


@dataclass(frozen=True, kw_only=True)
class StepFailure:
    index: int
    found: str
    """What was there instead."""
    page_text: str = ""
    png: bytes | None = field(default=None, repr=False)


@dataclass(kw_only=True)
class Observation:
    scenario: Scenario = "main"
    handshake: Handshake = field(default_factory=Handshake)
    lag_ms: float = 0
    """How long the page was unresponsive before its handshake ended."""
    data_ms: float | None = None
    settled_ms: float | None = None
    unsettled: str | None = None
    """What was still going on when --timeout ran out."""
    lost: Literal["frozen", "memory", "navigated"] | None = None
    lost_in: Phase | None = None

    messages: list[ViewMessage] = field(default_factory=list)
    calls: list[ViewCall] = field(default_factory=list)
    dropped: dict[str, int] = field(default_factory=dict)
    """How much of a flood was counted and not relayed, by method or `console`."""
    oversized: list[str] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)
    errors: list[PageError] = field(default_factory=list)
    console: list[ConsoleMessage] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    api_uses: list[ApiUse] = field(default_factory=list)

    heights: list[float] = field(default_factory=list)
    """The heights that the view reported until it was photographed."""
    size_loop: SizeLoop | None = None
    shown: Snapshot | None = None
    """The settled view, before anything was clicked."""
    before_result: Snapshot | None = None
    narrow: Snapshot | None = None
    switched: Snapshot | None = None
    """After a live switch to the dark theme."""

    clicked: str | None = None
    """The label of what we clicked."""
    steps_run: bool = False
    step_failure: StepFailure | None = None
    step_pictures: list[tuple[str, bytes]] = field(default_factory=list, repr=False)

    redelivered_ms: float | None = None
    origin_probes: dict[tuple[str, str], Literal["reached", "blocked", "silent"]] | None = None
    """By kind and URL."""
    navigation: dict[str, Literal["opened", "sandbox", "browser"]] | None = None
    """For `window.open` and for a link: whether it opened, or what blocked it."""
    second: Handshake | None = None
    leaks: list[str] = field(default_factory=list)
    """The channels by which the second instance's result reached the first."""
    teardown: JsonObject | None = None

    log: tuple[LogEntry, ...] = field(default=(), repr=False)
    log_dropped: int = 0
    webm: bytes | None = field(default=None, repr=False)
    frames: list[tuple[int, bytes]] = field(default_factory=list, repr=False)
    """JPEG frames and how long each shows, where no video could be encoded."""
