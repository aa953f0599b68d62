"""The host descriptor format. A knob that is added defaults to what every host did without it."""

from __future__ import annotations

from typing import Annotated, Literal, get_args

from pydantic import ConfigDict, Field

from mcp_app_debug.model import Model
from mcp_app_debug.protocol import INVALID_PARAMS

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

    width: Pixels | None = None
    max_width: Pixels | None = None
    height: Pixels | None = None
    max_height: Pixels | None = 6000
    min_height: Pixels | None = None
    initial_height: Pixels = 150
    unannounced_width: int = Field(default=0, ge=0, le=100, description="The frame is this much wider.")


class ClientInfo(_Strict):
    name: str
    version: str = "1.0.0"


class Provenance(_Strict):
    kind: Literal["spec", "source", "docs", "probe", "report"]
    date: str = Field(pattern=r"^\d{4}(-\d\d){0,2}$", description="A year, a month or a day.")
    about: str = ""


class Profile(_Strict):
    schema_version: Literal[1, 2] = Field(
        default=1, description="Version 1 extends a built-in profile as it was in release 1.0.0."
    )
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._ -]*$", max_length=64)
    description: str = ""
    extends: str | None = Field(default=None, description="A built-in name, or a path from this file.")
    sources: tuple[Annotated[str, Field(pattern=r"\S")], ...] = Field(min_length=1)
    evidence: tuple[Provenance, ...] = ()
    disputed: dict[str, str] = Field(default_factory=dict, description="By knob: why its value is in doubt.")
    caveat: str = Field(default="", description="Said with each finding that only this host gives.")
    unobserved: tuple[str, ...] = Field(default=(), description="Knobs that a measurement could not see.")

    sandbox_tokens: tuple[Annotated[str, Field(pattern=r"^allow-[a-z-]+$")], ...] = (
        "allow-scripts",
        "allow-same-origin",
        "allow-forms",
    )
    popups_allowed: bool = False
    permissions: tuple[Permission, ...] = get_args(Permission)

    csp: Csp = Field(default_factory=Csp)
    applies_resource_csp: bool = True
    csp_lists: tuple[CspList, ...] = Field(
        default=get_args(CspList), description="Declared lists that apply."
    )
    csp_drops: tuple[Literal["schemeless", "scheme-only", "star"], ...] = ()
    csp_cuts_to_origin: bool = False
    reads_listed_csp: bool = Field(default=False, description="It falls back to the resources/list entry.")

    checks_view_resource: bool = Field(default=True, description="Its ui:// scheme and its MIME type.")
    checks_handshake: bool = Field(default=True, description="It rejects ui/initialize with invalid params.")

    honours_ui_domain: bool = True
    ui_domain_format: Literal["any", "claude"] = "any"
    sandbox_origins: tuple[SandboxOrigin, ...] = Field(
        default=("local",), min_length=1, description="The view's requests carry the first that is allowed."
    )
    sends_referer: bool = True
    third_party_cookies: bool = True

    container: Container = Field(default_factory=Container)
    display_modes: tuple[DisplayMode, ...] = get_args(DisplayMode)
    fullscreen_needs_gesture: bool = False
    max_concurrent_instances: int = Field(default=2, ge=1)
    light_dark_colors: bool = Field(default=False, description="Style variables use light-dark().")
    style_variables: dict[str, str] = Field(default_factory=dict, description="They replace ours by name.")
    injected_css: tuple[CssLine, ...] = Field(default=(), description="A style sheet, in lines.")
    platform: Literal["web", "desktop", "mobile"] = Field(default="web", description="Mobile is by touch.")
    scrolls_inline: bool = Field(default=True, description="A user can scroll down inside an inline view.")
    missing_apis: Literal["ios-safari"] | None = None
    browser_user_agent: str | None = Field(default=None, description="What navigator.userAgent says.")
    omitted_context_fields: tuple[ContextField, ...] = ()
    wraps_message_listeners: bool = False

    methods: tuple[ViewRequest, ...] = get_args(ViewRequest)
    unclaimed_capabilities: tuple[Capability, ...] = Field(default=(), description="Their methods work.")
    sends: tuple[HostMessage, ...] = get_args(HostMessage)
    tool_info: bool = True
    window_openai: bool = False
    openai_lacks: tuple[OpenaiMember, ...] = Field(default=(), description="Left out of window.openai.")
    openai_metadata: bool = Field(default=False, description="It mounts views that have only OpenAI's keys.")
    sends_data_before_initialized: bool = False
    routes_unlisted_tools: bool = True
    refused_call_code: int = Field(default=INVALID_PARAMS, description="For a hidden or unlisted tool.")
    redelivers_tool_result: bool = True
    mounts_each_call: bool = Field(default=False, description="A later result goes to a new view.")
    max_result_chars: int | None = Field(default=None, ge=1)
    dropped_result_fields: tuple[Literal["_meta", "structuredContent", "content", "isError"], ...] = ()
    tool_name_rewrite: str | None = Field(default=None, min_length=1)

    user_agent: str | None = Field(default=None, pattern=r"^[ -~]+$")
    client_info: ClientInfo | None = None
    mcp_revisions: tuple[Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d$")], ...] = Field(
        default=(), description="Those that it speaks. None means any."
    )

    @property
    def touch(self) -> bool:
        return self.platform == "mobile"

    @property
    def insets_inline(self) -> bool:
        """No phone host's insets for an inline view are known, and a guess must not fail one."""
        return not self.touch

    @property
    def host_name(self) -> str:
        """What a view is told in `hostInfo.name`."""
        return f"mcp-app-debug ({self.name})"
