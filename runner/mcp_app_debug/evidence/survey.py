"""What the server said, before any view was mounted."""

from __future__ import annotations

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from mcp_app_debug.config.cases import Case, Lookup
from mcp_app_debug.evidence.server import Negotiation, Reply
from mcp_app_debug.hosts.descriptor import Profile
from mcp_app_debug.protocol.names import APPS_MIME_TYPE, OPENAI_CSP, OPENAI_MIME_TYPE, JsonObject, dig
from mcp_app_debug.secrets.search import FoundSecret

OPENAI_CSP_LISTS = {
    "connectDomains": "connect_domains",
    "resourceDomains": "resource_domains",
    "frameDomains": "frame_domains",
}


@dataclass(frozen=True, kw_only=True)
class Survey:
    negotiation: Negotiation
    tools: list[Any] = field(default_factory=list)
    """As listed, malformed ones too."""
    tools_error: JsonObject | None = None
    resources: list[Any] = field(default_factory=list)
    credentials: bool = False
    ping: Reply | None = None
    """None where the revision has no ping."""
    uris_on_reconnect: Mapping[str, Any] | None = None
    """Each tool's view as a second connection lists it. None if there was no second connection."""
    pinned_uris: Mapping[str, bool] = field(default_factory=dict)
    """For each view URI of the baseline that no tool names any more, whether it still resolves."""
    hosts_shut_out: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The hosts of the run that need the `initialize` which the server refuses, with their revisions."""
    invalid_headers: Mapping[str, str] = field(default_factory=dict)
    """By tool, what is wrong with an `x-mcp-header` of its schema."""

    @cached_property
    def tools_by_name(self) -> dict[str, JsonObject]:
        return named_tools(self.tools)


def named_tools(listed: list[Any]) -> dict[str, JsonObject]:
    return {tool["name"]: tool for tool in listed if isinstance(dig(tool, "name"), str)}


def is_visible_to(tool: JsonObject, audience: Literal["model", "app"]) -> bool:
    visibility = dig(tool, "_meta", "ui", "visibility")
    if isinstance(visibility, list):
        return audience in visibility
    return audience == "app" or dig(tool, "_meta", "openai/visibility") != "private"


def entry_points(tool: JsonObject) -> list[Any]:
    """The types of the places from which a user opens the tool's view with no model."""
    listed = (dig(tool, "_meta", key, "entrypoints") for key in ("ui", "openai/ui"))
    return [dig(entry, "type") for entries in listed if isinstance(entries, list) for entry in entries]


def is_entry_point(tool: JsonObject) -> bool:
    """Whether a host calls it with `{}`."""
    return any(kind in ("global", "thread") for kind in entry_points(tool))


def is_view_uri(uri: object) -> bool:
    return isinstance(uri, str) and uri.startswith("ui://") and len(uri) > len("ui://")


def is_read_by(host: Profile, uri: object) -> bool:
    return is_view_uri(uri) or (not host.checks_view_resource and isinstance(uri, str) and bool(uri))


@dataclass(frozen=True, kw_only=True)
class ViewResource:
    """A tool's view as one kind of host is shown it."""

    uri: Any
    read: Reply | None = None
    """None if `uri` is nothing that a host would read."""
    listing: JsonObject | None = None
    reads_twice: bool = True
    reads_listed_csp: bool = False
    """This host takes the listing's `csp` where the content has none."""
    secrets: tuple[FoundSecret, ...] = ()
    """What the HTML held before it was redacted."""
    passing_tokens: tuple[str, ...] = field(default=(), repr=False)
    """Tokens in the HTML that soon expire, or that a second read had replaced."""
    with_openai_keys: bool = False
    """The host also reads the keys and the MIME type of ChatGPT's own apps."""
    of_any_type: bool = False
    """The host mounts it whatever its MIME type."""

    @property
    def contents(self) -> list[Any]:
        contents = dig(self.read.result, "contents") if self.read else None
        return contents if isinstance(contents, list) else []

    @property
    def item(self) -> JsonObject:
        return self.contents[0] if self.contents and isinstance(self.contents[0], dict) else {}

    @property
    def ui(self) -> Any:
        """The stable specification has hosts take this from the content that they read, not the listing."""
        ui, listed = dig(self.item, "_meta", "ui"), dig(self.listing, "_meta", "ui", "csp")
        if self.reads_listed_csp and listed and isinstance(ui, dict | None) and dig(ui, "csp") is None:
            return (ui or {}) | {"csp": listed}
        return _with_aliases(ui, dig(self.item, "_meta")) if self.with_openai_keys else ui

    @property
    def is_skybridge(self) -> bool:
        return self.item.get("mimeType") == OPENAI_MIME_TYPE

    @property
    def has_known_type(self) -> bool:
        return self.item.get("mimeType") == APPS_MIME_TYPE or (self.is_skybridge and self.with_openai_keys)

    def place_of(self, csp_list: str | None) -> str:
        """Where the view keeps this list of origins, or should."""
        meta, alias = dig(self.item, "_meta"), OPENAI_CSP_LISTS.get(csp_list or "")
        if alias and self.with_openai_keys and dig(meta, OPENAI_CSP) and not dig(meta, "ui", "csp"):
            return f'_meta["{OPENAI_CSP}"].{alias}'
        return f"_meta.ui.csp.{csp_list}"

    @property
    def csp(self) -> Any:
        return dig(self.ui, "csp")

    @cached_property
    def html(self) -> str | None:
        if isinstance(text := self.item.get("text"), str):
            return text
        try:
            return base64.b64decode(self.item["blob"]).decode("utf-8-sig", errors="replace")
        except (KeyError, TypeError, ValueError):
            return None

    @property
    def mountable(self) -> bool:
        has_html = bool(self.html and not self.html.isspace())
        return len(self.contents) == 1 and (self.has_known_type or self.of_any_type) and has_html


def _with_aliases(ui: Any, meta: Any) -> Any:
    """`_meta.ui`, with what it lacks taken from OpenAI's keys. A malformed one stays as it is."""

    def filled(standard: Any, aliases: JsonObject) -> Any:
        given = {key: value for key, value in aliases.items() if value is not None}
        return given | (standard or {}) if given and isinstance(standard, dict | None) else standard

    csp = filled(dig(ui, "csp"), {name: dig(meta, OPENAI_CSP, old) for name, old in OPENAI_CSP_LISTS.items()})
    aliases = {
        "csp": csp,
        "domain": dig(meta, "openai/widgetDomain"),
        "availableDisplayModes": dig(meta, "openai/ui", "availableDisplayModes"),
    }
    merged = filled(ui, aliases)
    return merged | {"csp": csp} if csp and isinstance(merged, dict) else merged


@dataclass(frozen=True, kw_only=True)
class FoundValue:
    """Where the value of one argument came from."""

    argument: str
    source: str
    """A tool's name, or a phrase. It holds none of the server's data."""
    lookup: Lookup | None = None
    """How a case gets it again, if one can."""


@dataclass(frozen=True, kw_only=True)
class ModelCall:
    """A call of the view's tool, as the model would make it."""

    arguments: JsonObject
    origin: Literal["user", "entry-point", "none-taken", "schema", "invented", "found"]
    """Where the arguments came from. `schema`: its defaults and examples alone. `found`: the server."""
    reply: Reply | None = None
    canned: bool = False
    withheld: str | None = None
    """Why we did not call it."""
    permit: str = ""
    """What would have had it called, as a sentence."""
    built_result: JsonObject | None = None
    """If we did not call it, the one that we built from its `outputSchema`, for exploration alone."""
    timed_out: str | None = None
    found: tuple[FoundValue, ...] = ()
    nothing: Literal["refusal", "empty", "no-data"] | None = None
    """The result is no error, but other made-up values got the same one, and it has no data."""
    is_empty: bool = False
    """It has no data, and no experiment lays that to our arguments."""
    is_superseded: bool = False
    """We have since tried other values, and could not make this call again. The server may remember those."""
    could_find: tuple[FoundValue, ...] = ()
    """Lookups that look promising, and that only a case may make."""
    advice: str = ""
    """What came of the search for real values, or what would let it go further, as a sentence."""

    @property
    def succeeded(self) -> bool:
        return self.reply is not None and self.reply.succeeded

    @property
    def lookups(self) -> dict[str, Lookup]:
        return {it.argument: it.lookup for it in self.found if it.lookup}

    @property
    def has_data(self) -> bool:
        return self.succeeded and not (self.nothing or self.is_empty)

    @property
    def result(self) -> JsonObject | None:
        result = self.reply.result if self.reply else None
        return result if isinstance(result, dict) else None

    @property
    def refusal(self) -> str:
        """The words with which the server refused it, if it did."""
        if not self.reply or self.succeeded:
            return ""
        return text_of(self.result) or str(dig(self.reply.error, "message"))

    def was_refused_for(self, parameter: str) -> bool:
        """We left it out, and the refusal names it. A schema cannot say that it is only sometimes needed."""
        if not self.refusal or parameter in self.arguments:
            return False
        return bool(re.search(rf"(?<![\w-]){re.escape(parameter)}(?![\w-])", self.refusal))


@dataclass(frozen=True, kw_only=True)
class AppSurvey:
    tool: JsonObject
    case: Case = field(default_factory=Case)
    call: ModelCall
    second_call: ModelCall | None = None
    """For redelivery. Its `withheld` says why there was none to make."""

    @property
    def name(self) -> str:
        return str(self.tool.get("name", ""))


def text_of(result: object) -> str:
    """The text blocks of a tool's result."""
    blocks = dig(result, "content")
    texts = [dig(block, "text") for block in blocks] if isinstance(blocks, list) else []
    return "\n".join(text for text in texts if isinstance(text, str))
