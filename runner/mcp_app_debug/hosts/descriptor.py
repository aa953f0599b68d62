"""The host descriptor format. A knob that is added defaults to what every host did without it."""

from __future__ import annotations

from typing import Annotated, Literal, get_args

from pydantic import ConfigDict, Field

from mcp_app_debug.protocol.names import INVALID_PARAMS
from mcp_app_debug.util.model import Model

ViewRequest = Literal[
    "ping",
    "tools/list",
    "tools/call",
    "resources/list",
    "resources/templates/list",
    "resources/read",
    "prompts/list",
    "sampling/createMessage",
    "notifications/message",
    "ui/open-link",
    "ui/download-file",
    "ui/message",
    "ui/request-display-mode",
    "ui/update-model-context",
    "ui/set-view-state",
]
HostMessage = Literal[
    "tool-input-partial",
    "tool-input",
    "tool-result",
    "tool-cancelled",
    "host-context-changed",
    "resource-teardown",
]
CspList = Literal["resourceDomains", "connectDomains", "frameDomains", "baseUriDomains"]
Permission = Literal["camera", "microphone", "geolocation", "clipboardWrite"]
OpenaiMember = Literal[
    "uploadFile", "selectFiles", "getFileDownloadUrl", "requestModal", "requestClose", "mcp_tool_result"
]
DisplayMode = Literal["inline", "fullscreen", "pip"]
ContextField = Literal[
    "theme",
    "styles",
    "displayMode",
    "availableDisplayModes",
    "containerDimensions",
    "locale",
    "timeZone",
    "userAgent",
    "platform",
    "deviceCapabilities",
    "safeAreaInsets",
]
Capability = Literal[
    "serverTools",
    "serverResources",
    "logging",
    "sampling",
    "openLinks",
    "downloadFile",
    "message",
    "updateModelContext",
    "viewState",
]
NEWEST_VERSION = 2
NOT_KNOBS = {
    "schema_version",
    "name",
    "description",
    "extends",
    "sources",
    "evidence",
    "disputed",
    "unobserved",
    "caveat",
}
"""The fields that describe a descriptor, and not its host."""

# Printable ASCII without the two characters that would start another directive or policy.
Sources = Annotated[str, Field(pattern=r"^[ -+\--:<-~]+$")]
# One line, with nothing that could end a <style> element.
CssLine = Annotated[str, Field(pattern=r"^[ -;=-~]+$")]
SandboxOrigin = Annotated[str, Field(pattern=r"^(local|[a-z][a-z-]*://([a-z0-9.:*-]|\{hash\})+)$")]
Pixels = Annotated[int, Field(ge=1, le=100_000)]


class _Strict(Model):
    model_config = ConfigDict(extra="forbid")


class Csp(_Strict):
    """Each directive's sources before the view's declared origins are added. Null leaves it out."""

    default_src: Sources | None = "'self' 'unsafe-inline'"
    script_src: Sources | None = "'self' 'unsafe-inline' blob: data:"
    style_src: Sources | None = "'self' 'unsafe-inline' blob: data:"
    img_src: Sources | None = "'self' data: blob:"
    font_src: Sources | None = "'self' data: blob:"
    media_src: Sources | None = "'self' data: blob:"
    connect_src: Sources | None = "'self'"
    worker_src: Sources | None = "'self' blob:"
    frame_src: Sources | None = "'none'"
    object_src: Sources | None = "'self' 'unsafe-inline'"
    base_uri: Sources | None = "'none'"
    frame_ancestors: Sources | None = "'self'"
    form_action: Sources | None = None


class Container(_Strict):
    """The room that a view gets, in pixels. `width` and `height` are fixed; a `max` lets the view choose."""

    width: Pixels | None = Field(
        default=None, description="A fixed width. Without any width the frame is 720 wide."
    )
    max_width: Pixels | None = Field(default=None, description="The widest frame.")
    height: Pixels | None = Field(default=None, description="A fixed height.")
    max_height: Pixels | None = Field(default=6000, description="The tallest frame.")
    min_height: Pixels | None = Field(default=None, description="The shortest frame.")
    initial_height: Pixels = Field(default=150, description="The height before the view reports a size.")
    unannounced_width: int = Field(default=0, ge=0, le=100, description="The frame is this much wider.")


class ClientInfo(_Strict):
    name: str
    version: str = "1.0.0"


class Provenance(_Strict):
    kind: Literal["spec", "source", "docs", "probe", "report"]
    date: str = Field(pattern=r"^\d{4}(-\d\d){0,2}$", description="A year, a month or a day.")
    about: str = ""


class Profile(_Strict):
    schema_version: Literal[1, 2] = Field(default=1, description="The version of this format.")
    name: str = Field(
        pattern=r"^[A-Za-z0-9][A-Za-z0-9._ -]*$", max_length=64, description="The name of its column."
    )
    description: str = Field(default="", description="One line for listings.")
    extends: str | None = Field(default=None, description="A built-in name, or a path from this file.")
    sources: tuple[Annotated[str, Field(pattern=r"\S")], ...] = Field(
        min_length=1, description="Where the facts come from. Required unless inherited."
    )
    evidence: tuple[Provenance, ...] = Field(
        default=(), description="The kind and date of each piece of evidence."
    )
    disputed: dict[str, str] = Field(default_factory=dict, description="By knob: why its value is in doubt.")
    caveat: str = Field(default="", description="Said with each finding that only this host gives.")
    unobserved: tuple[str, ...] = Field(default=(), description="Knobs that a measurement could not see.")

    sandbox_tokens: tuple[Annotated[str, Field(pattern=r"^allow-[a-z-]+$")], ...] = Field(
        default=("allow-scripts", "allow-same-origin", "allow-forms"),
        description="The view's sandbox attribute.",
    )
    popups_allowed: bool = Field(default=False, description="The host means popups to work.")
    permissions: tuple[Permission, ...] = Field(
        default=get_args(Permission), description="Granted if the view declares them."
    )

    csp: Csp = Field(default_factory=Csp, description="The policy before declared origins are added.")
    applies_resource_csp: bool = Field(default=True, description="Declared origins reach the policy.")
    csp_lists: tuple[CspList, ...] = Field(
        default=get_args(CspList), description="Declared lists that apply."
    )
    csp_drops: tuple[Literal["schemeless", "scheme-only", "star", "wildcard"], ...] = Field(
        default=(), description="Kinds of declared entry that are dropped."
    )
    csp_cuts_to_origin: bool = Field(default=False, description="A declared entry loses its path.")
    reads_listed_csp: bool = Field(default=False, description="It falls back to the resources/list entry.")

    checks_view_resource: bool = Field(default=True, description="Its ui:// scheme and its MIME type.")
    checks_handshake: bool = Field(default=True, description="It rejects ui/initialize with invalid params.")

    honours_ui_domain: bool = Field(default=True, description="_meta.ui.domain is checked.")
    ui_domain_format: Literal["any", "claude"] = Field(
        default="any", description="claude fails a ui.domain in another form."
    )
    sandbox_origins: tuple[SandboxOrigin, ...] = Field(
        default=("local",),
        min_length=1,
        description="The view's requests carry the first that is allowed. local is ours, {hash} is the "
        "endpoint's, and * is taken from ui.domain or else is that hash.",
    )
    sends_referer: bool = Field(default=True, description="Cross-origin requests have a Referer.")
    third_party_cookies: bool = Field(default=True, description="Cross-origin requests have cookies.")

    container: Container = Field(default_factory=Container, description="The frame's size.")
    display_modes: tuple[DisplayMode, ...] = Field(
        default=get_args(DisplayMode), description="A view gets those of these that it declares."
    )
    fullscreen_needs_gesture: bool = Field(
        default=False, description="Fullscreen is refused until the view is used."
    )
    max_concurrent_instances: int = Field(default=2, ge=1, description="Copies of one view in a page.")
    light_dark_colors: bool = Field(default=False, description="Style variables use light-dark().")
    style_variables: dict[str, str] = Field(default_factory=dict, description="They replace ours by name.")
    injected_css: tuple[CssLine, ...] = Field(default=(), description="A style sheet, in lines.")
    platform: Literal["web", "desktop", "mobile"] = Field(default="web", description="Mobile is by touch.")
    scrolls_inline: bool = Field(default=True, description="A user can scroll down inside an inline view.")
    missing_apis: Literal["ios-safari"] | None = Field(
        default=None, description="Removes the APIs that this browser lacks."
    )
    browser_user_agent: str | None = Field(default=None, description="What navigator.userAgent says.")
    omitted_context_fields: tuple[ContextField, ...] = Field(
        default=(), description="What hostContext lacks."
    )
    wraps_message_listeners: bool = Field(default=False, description="As VS Code wraps them.")

    methods: tuple[ViewRequest, ...] = Field(
        default=get_args(ViewRequest),
        description="What a view may ask; others get -32601. Capabilities follow from these.",
    )
    unclaimed_capabilities: tuple[Capability, ...] = Field(default=(), description="Their methods work.")
    sends: tuple[HostMessage, ...] = Field(
        default=get_args(HostMessage), description="What the host sends to a view."
    )
    tool_info: bool = Field(default=True, description="hostContext has toolInfo.")
    window_openai: bool = Field(default=False, description="The view gets window.openai.")
    openai_lacks: tuple[OpenaiMember, ...] = Field(default=(), description="Left out of window.openai.")
    openai_metadata: bool = Field(default=False, description="It mounts views that have only OpenAI's keys.")
    sends_data_before_initialized: bool = Field(
        default=False, description="Data follows the reply to ui/initialize at once."
    )
    routes_unlisted_tools: bool = Field(
        default=True, description="A view may call a tool that tools/list lacks."
    )
    refused_call_code: int = Field(default=INVALID_PARAMS, description="For a hidden or unlisted tool.")
    redelivers_tool_result: bool = Field(default=True, description="A later call's result reaches a view.")
    mounts_each_call: bool = Field(default=False, description="A later result goes to a new view.")
    max_result_chars: int | None = Field(
        default=None, ge=1, description="A result whose JSON is longer is not delivered."
    )
    dropped_result_fields: tuple[Literal["_meta", "structuredContent", "content", "isError"], ...] = Field(
        default=(), description="What a result loses on its way to the view."
    )
    tool_name_rewrite: str | None = Field(
        default=None, min_length=1, description="The prefix that a gateway gives to tool names."
    )

    user_agent: str | None = Field(
        default=None, pattern=r"^[ -~]+$", description="The User-Agent that the server is sent."
    )
    client_info: ClientInfo | None = Field(default=None, description="The client that the server is told of.")
    mcp_revisions: tuple[Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d$")], ...] = Field(
        default=(), description="Those that it speaks. None means any."
    )

    @property
    def touch(self) -> bool:
        return self.platform == "mobile"

    @property
    def has_opaque_origin(self) -> bool:
        return "allow-same-origin" not in self.sandbox_tokens

    @property
    def insets_inline(self) -> bool:
        """No phone host's insets for an inline view are known, and a guess must not fail one."""
        return not self.touch

    @property
    def host_name(self) -> str:
        """What a view is told in `hostInfo.name`."""
        return f"mcp-app-debug ({self.name})"
