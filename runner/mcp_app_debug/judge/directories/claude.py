"""The rules of Claude's directory that a machine can check."""

from __future__ import annotations

from mcp_app_debug.judge.directories import shared_rules, tools, views
from mcp_app_debug.judge.directories.rule import Rule
from mcp_app_debug.judge.directories.tools import hint, is_text, tools_where
from mcp_app_debug.protocol.names import dig
from mcp_app_debug.run import Status

_DOCS = "https://claude.com/docs/connectors/building"
_SUBMISSION, _REVIEW = f"{_DOCS}/submission", f"{_DOCS}/review-criteria"
_DESIGN = f"{_DOCS}/mcp-apps/design-guidelines"

RULES = (
    Rule(
        "public-url",
        views.unfit_endpoint,
        "The server needs a public HTTPS URL, and has",
        "Serve it over HTTPS on a public host, and pass that URL as --public-url.",
        _SUBMISSION,
    ),
    Rule(
        "title",
        tools_where(
            lambda tool: not (is_text(tool.get("title")) or is_text(dig(tool, "annotations", "title")))
        ),
        "There is no title on",
        "Give every tool a title.",
        _REVIEW,
    ),
    Rule(
        "hints",
        tools_where(lambda tool: hint(tool, "readOnly") is None and hint(tool, "destructive") is None),
        "There is neither readOnlyHint nor destructiveHint on",
        "Annotate a tool that only reads with readOnlyHint: true, and any other with destructiveHint.",
        _SUBMISSION,
    ),
    Rule(
        "name-length",
        tools_where(lambda tool: len(tool["name"]) > 64),
        "A name may have 64 characters, which is too few for",
        "Shorten the name.",
        _REVIEW,
    ),
    Rule(
        "read-and-write",
        tools_where(tools.takes_any_http_method),
        "Both safe and unsafe HTTP methods are taken by",
        "Split it into a tool that reads and tools that write.",
        _REVIEW,
    ),
    Rule(
        "instructions",
        tools.with_instructions,
        "There are hidden or overriding instructions to the model in",
        "Say only what the tool does. `mcp-app-debug inspect` quotes the text.",
        _REVIEW,
    ),
    Rule(
        "error-detail",
        tools.with_generic_error,
        "An error with no detail came from",
        "Say in the error what was wrong, and what to send instead.",
        _REVIEW,
    ),
    Rule(
        "write-hint",
        tools_where(lambda tool: {hint(tool, "readOnly"), hint(tool, "destructive")} - {None} == {False}),
        "Neither readOnlyHint nor destructiveHint is true on",
        "Set destructiveHint: true if the tool modifies or deletes data.",
        _REVIEW,
        Status.WARN,
    ),
    Rule(
        "frames",
        views.frames,
        "Claude restricts frames, and the view declares",
        "Draw that content in the view, or link to it.",
        _DESIGN,
        Status.WARN,
    ),
    Rule(
        "tap-targets",
        views.small_targets,
        "On a phone, a tap target is under 44 by 44 px:",
        "Give each control a height and a width of 44 px or more on touch screens.",
        _DESIGN,
        Status.WARN,
        of_the_screen=True,
    ),
    shared_rules.sideways(_DESIGN),
    shared_rules.nested_scrolling(_DESIGN),
    Rule(
        "menus",
        views.menus,
        "Inline, a menu or a popover is opened by",
        "Show the choices as segmented buttons or toggles.",
        _DESIGN,
        Status.WARN,
        of_the_screen=True,
    ),
    Rule(
        "themes",
        views.one_theme,
        "The view's background has the opposite theme in",
        "Take colours from the host's style variables.",
        _DESIGN,
        Status.WARN,
        of_the_screen=True,
    ),
    Rule(
        "safe-area",
        views.outside_safe_area,
        "On a phone, the host's own bars can cover",
        "Apply hostContext.safeAreaInsets as padding on the root.",
        _DESIGN,
        Status.WARN,
        of_the_screen=True,
    ),
)
