"""The rules of OpenAI's directory that a machine can check."""

from __future__ import annotations

from mcp_app_debug.judge.directories import shared_rules, tools, views
from mcp_app_debug.judge.directories.rule import Rule
from mcp_app_debug.judge.directories.tools import hint, is_text, tools_where
from mcp_app_debug.run import Status

_DOCS = "https://developers.openai.com/plugins"
_ERRORS, _REVIEW = f"{_DOCS}/deploy/submission-errors", f"{_DOCS}/deploy/app-review"
_REFERENCE, _GUIDELINES = f"{_DOCS}/reference", f"{_DOCS}/plugin-guidelines"
_DESIGN = f"{_DOCS}/concepts/ui-guidelines"

RULES = (
    Rule(
        "public-url",
        views.unfit_endpoint,
        "The server needs a public HTTPS URL, and has",
        "Serve it over HTTPS on a public host, and pass that URL as --public-url.",
        _ERRORS,
    ),
    Rule(
        "hints",
        tools_where(lambda tool: None in (hint(tool, it) for it in ("readOnly", "destructive", "openWorld"))),
        "One of readOnlyHint, destructiveHint and openWorldHint is missing on",
        "Set all three to true or false in the annotations of every tool.",
        _ERRORS,
    ),
    Rule(
        "read-only",
        tools_where(lambda tool: hint(tool, "readOnly") and hint(tool, "destructive")),
        "Both readOnlyHint and destructiveHint are true on",
        "Set destructiveHint: false on a tool that only reads.",
        _GUIDELINES,
    ),
    Rule(
        "description",
        tools_where(lambda tool: not is_text(tool.get("description"))),
        "There is no description on",
        "Say what the tool does, and when to use it.",
        _GUIDELINES,
    ),
    Rule(
        "unique-names",
        tools.listed_twice,
        "More than one tool is named",
        "Give each tool a name of its own.",
        _GUIDELINES,
    ),
    Rule(
        "status-length",
        tools_where(tools.has_long_status),
        "A text under openai/toolInvocation has over 64 characters on",
        "Shorten that text.",
        _REFERENCE,
    ),
    Rule(
        "file-inputs",
        tools_where(tools.has_malformed_file_input),
        "A field in openai/fileParams lacks the schema of a file on",
        "Declare download_url, file_id, mime_type and file_name, and require only the first two.",
        _REFERENCE,
    ),
    Rule(
        "domain",
        views.no_own_domain,
        "A view needs a domain of its own, and this one declares",
        "Set openai/widgetDomain in the content's _meta to an HTTPS origin that is yours.",
        _REFERENCE,
    ),
    Rule(
        "csp",
        views.no_csp,
        "A view needs a CSP, and this one declares",
        "Set _meta.ui.csp on the content, with empty lists if the view loads nothing.",
        _REVIEW,
    ),
    Rule(
        "exact-origins",
        views.inexact_origins,
        "The CSP must name exact domains, and allows any host by",
        "List each origin that the view uses.",
        _REVIEW,
    ),
    Rule(
        "frames",
        views.frames_in_chatgpt,
        "The submission must justify a frame, and the view declares",
        "Embed only pages of the server's own domain, and explain each in the submission.",
        _GUIDELINES,
        Status.WARN,
    ),
    Rule(
        "restricted-inputs",
        tools.restricted_inputs,
        "Credentials, private data or the conversation seem to be asked for by",
        "Remove that input. Credentials belong in OAuth.",
        _GUIDELINES,
        Status.WARN,
    ),
    Rule(
        "promotional-names",
        tools_where(tools.is_promotional),
        "A promotional word is in the name of",
        "Name the tool for its action.",
        _GUIDELINES,
        Status.WARN,
    ),
    Rule(
        "output-schema",
        tools.without_output_schema,
        "There is structuredContent and no outputSchema for",
        "Declare the result's outputSchema.",
        _REFERENCE,
        Status.WARN,
    ),
    shared_rules.sideways(_GUIDELINES),
    shared_rules.nested_scrolling(_DESIGN),
    Rule(
        "fonts",
        views.own_fonts,
        "Text is not in the system's font, but in",
        "Use the system's font stack.",
        _DESIGN,
        Status.WARN,
        of_the_screen=True,
    ),
    Rule(
        "contrast",
        views.breaches_of("color-contrast"),
        "Text is below the contrast of WCAG AA in",
        "Keep text at 4.5:1 or more.",
        _DESIGN,
        Status.WARN,
        of_the_screen=True,
    ),
    Rule(
        "alt-text",
        views.breaches_of("image-alt"),
        "There is no alt text on",
        "Give every image an alt attribute.",
        _DESIGN,
        Status.WARN,
        of_the_screen=True,
    ),
)
