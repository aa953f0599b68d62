"""Plain data about one mount. The browser records it and never judges it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeVar

from mcp_app_debug.run import LogEntry

INITIALIZE_DEADLINE_MS = 3000
READY_DEADLINE_MS = 5000
NARROW_WIDTH = 320
FAINT_RATIO = 1.5
INSTANCE_MARKER = "io.github.mcp-app-debug/instance"

Scenario = Literal[
    "main", "at-once-again", "late", "late-again", "dark", "error", "cancelled", "no-meta", "no-structured"
]
Phase = Literal["load", "result", "use", "resize", "redelivery", "probe", "second", "switch", "teardown"]
"""`load` and `use` are the view as a user meets it. In the others we are trying something on it."""
Loss = Literal["frozen", "memory", "crashed", "flooded", "tampered", "navigated"]
Extra = Literal[
    "sizing", "steps", "links", "redelivery", "origins", "navigation", "second", "teardown", "contrast"
]
"""Work in the main mount that only some check needs."""


_ORDINARY: tuple[Phase, ...] = ("load", "result", "use")
# protobuf.js evaluates "require" to find out whether it runs under Node.
_TRIVIAL_CODE = re.compile(
    r"(?:\(functionanonymous\()?(?:\)\{)?(?:return)?(?:this|true|!0|\d+|require)?;?(?:\}\)?)?"
)
_LOADING = re.compile(
    r"\W*(?:(?:loading|connecting|initiali[sz]ing|please wait|one moment)\W*"
    r"|(?:loading|fetching|connecting|initiali[sz]ing|preparing|rendering|please wait"
    # A view that waits for a person is not loading.
    r"|a?waiting(?! (?:for )?(?:an? |the )?(?:you|your|opponent|players?)\b))"
    r"\b.*(?:\.\.\.|…)"
    r"|(?:loading|fetching|waiting for|awaiting) (?:the |your |tool )*"
    r"(?:data|results?|response|content|input)\W*"
    r"|(?:cargando|chargement|carregando|caricamento|wird geladen|lädt|laden"
    r"|загрузка|加载中|載入中|読み込み中|로딩 중)\W*)",
    re.IGNORECASE,
)
# Less certain wordings, which count when they are all that the view shows.
_LONE_LOADING = re.compile(r"loading( [a-z]+){1,3}|(?!a?waiting)[a-z]{3,}ing\b.*(\.\.\.|…)", re.IGNORECASE)


class _Phased(Protocol):
    @property
    def phase(self) -> Phase: ...


_Event = TypeVar("_Event", bound=_Phased)


def own(events: Iterable[_Event], by: Phase = "use") -> list[_Event]:
    """The events of ordinary use up to the end of a phase, without those that we provoked."""
    phases = _ORDINARY[: _ORDINARY.index(by) + 1]
    return [event for event in events if event.phase in phases]


@dataclass(kw_only=True)
class ViewMessage:
    method: str
    phase: Phase = "load"
    at_ms: float = 0
    params: Any = None
    is_request: bool = True
    early: bool = False
    """Sent before `initialized`, and not in answer to data that a host sent as early."""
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

    @property
    def is_feature_test(self) -> bool:
        """An eval of nothing, or of a constant: the code only wants to know whether eval works."""
        return self.blocked == "eval" and _TRIVIAL_CODE.fullmatch(re.sub(r"\s", "", self.sample)) is not None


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


@dataclass(frozen=True, kw_only=True)
class ApiUse:
    api: str
    """popup, new-tab link, same-frame link, download or dialog."""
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
    canvases: int = 0
    drawings: tuple[str, ...] = ()
    """A digest of the pixels of each canvas that is not all of one colour."""
    boxes: int = 0
    """Elements that paint a background or border."""
    width: int = 0
    height: int = 0
    scroll_width: int = 0
    scroll_height: int = 0
    png: bytes | None = field(default=None, repr=False)
    flat: bool = False
    """Every pixel has the colour of the page behind the content."""
    digest: str = ""
    contrast: Contrast | None = None

    @property
    def blank(self) -> bool:
        """One painted box with nothing in it is an empty card. Several may be a chart."""
        empty = not (self.texts or self.media or self.busy) and self.boxes <= 1
        return self.height < 2 or self.flat or empty

    @property
    def loading_texts(self) -> tuple[str, ...]:
        """In code, a bare `loading` is a name. With dots after it, it is a placeholder."""
        alone = len(self.texts) == 1 and not self.media and _LONE_LOADING.fullmatch(self.texts[0])
        messages = (text for text in self.texts if len(text) < 80 and (alone or _LOADING.fullmatch(text)))
        return tuple(text for text in messages if text.endswith(("...", "…")) or text in self.prose)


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

    @property
    def connected(self) -> bool:
        return self.by_openai or (self.accepted and self.ready_ms is not None)

    @property
    def overdue_ms(self) -> float:
        """How far past its deadline the later of the two messages came."""
        return max(0, self.initialize_overdue_ms, self.ready_overdue_ms)

    @property
    def initialize_overdue_ms(self) -> float:
        return (self.initialize_ms or 0) - self.starved_ms - INITIALIZE_DEADLINE_MS

    @property
    def ready_overdue_ms(self) -> float:
        return (self.ready_ms or 0) - self.starved_ms - self.excused_ms - READY_DEADLINE_MS


@dataclass(frozen=True, kw_only=True)
class SizeLoop:
    start: int
    end: int
    steps: int
    grows: bool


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
    lost: Loss | None = None
    lost_to: str = ""
    """What the view flooded the browser with, or which built-ins it replaced."""
    lost_in: Phase | None = None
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
    clicked_unfilled: bool = False
    """A form field was empty when we clicked."""
    bare_links: list[ApiUse] = field(default_factory=list)
    """Links in the view that no handler takes over."""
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

    log: tuple[LogEntry, ...] = field(default=(), repr=False)
    log_dropped: int = 0
    webm: bytes | None = field(default=None, repr=False)
    frames: list[tuple[int, bytes]] = field(default_factory=list, repr=False)
    """JPEG frames and how long each shows, where no video could be encoded."""

    @property
    def picture(self) -> bytes | None:
        return self.shown.png if self.shown else None
