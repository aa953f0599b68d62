"""Whether the view's CSP is declared where hosts look, in the form that they read.

A misplaced declaration that has blocked nothing, a listing that differs from the content, and an entry that
is not an origin only warn.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from typing import Any

from mcp_app_debug.evidence.survey import OPENAI_CSP_LISTS
from mcp_app_debug.hosts.policy import LIST_OF_DIRECTIVE
from mcp_app_debug.hosts.sources import CSP_LISTS, declared_sources, entries_in, parse_source
from mcp_app_debug.judge.declare import check
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import Outcome, Problem, worst
from mcp_app_debug.judge.readings.violations import real_violations
from mcp_app_debug.protocol.names import OPENAI_CSP, dig
from mcp_app_debug.util.text import clip, compact_json

_PLACE = "Put it in _meta.ui.csp of the content item that resources/read returns."
_IGNORED = "Hosts do not look there, so they block those origins."
_LOCAL_SCHEMES = ("blob", "data")
"""To declare one does no harm. Where a host blocks such a URL, `csp` says so."""
_DOUBTFUL_ENTRIES = {
    "schemeless": ("has no scheme", "Claude drops such an entry."),
    "scheme-only": ("names a scheme and no host", "Claude and Goose drop such an entry."),
    "star": ("allows every origin", "Some hosts drop it, and a review may refuse it."),
    "unsafe": ("is not an origin", "Hosts drop such an entry."),
}


@check(
    "csp-declaration",
    "CSP is declared where hosts read it",
    failing="The CSP is not declared as hosts read it",
    fix=_PLACE,
    needs="mount",
)
def csp_declaration(e: Evidence) -> Outcome:
    """_meta.ui.csp has the right types and keys, and is on the content that hosts read."""
    failures = list(_wrong_types(e.resource.ui))
    warnings = []
    blocked = [violation.blocked for violation in real_violations(e)]
    in_force = [source for name in CSP_LISTS for source in declared_sources(e.resource.csp, name)]
    for where, stray, fix in _strays(e):
        lost = [source for source in map(parse_source, entries_in(stray)) if source not in in_force]
        hit = next((url for url in blocked for source in lost if source.covers(url)), None)
        if hit:
            failures.append(
                Problem(f"{e.privacy.url(hit)} was blocked: it is declared {where}.", _IGNORED, fix, where)
            )
        elif lost:
            seen = f"{clip(lost[0].text)} is declared only {where}."
            is_harmless = all(source.scheme in _LOCAL_SCHEMES for source in lost)
            warnings.append(Problem(seen, _IGNORED, fix, where, is_minor=is_harmless))
    listed = dig(e.resource.listing, "_meta", "ui", "csp")
    if listed and not warnings and set(entries_in(listed)) != set(entries_in(e.resource.csp)):
        seen = "The resource's listing and its content declare different origins."
        warnings.append(Problem(seen, "A host may use either.", "Give both the same csp.", "listing differs"))
    for source in in_force:
        if source.kind != "origin":
            what, why = _DOUBTFUL_ENTRIES[source.kind]
            local = source.scheme in _LOCAL_SCHEMES or source.text.startswith("'")
            fix = (
                "Remove it: a host decides by itself what it allows of that."
                if local
                else "Write it as https://host."
            )
            seen = f'The entry "{clip(source.text)}" {what}.'
            is_harmless = source.scheme in _LOCAL_SCHEMES
            warnings.append(Problem(seen, why, fix, source.text, is_minor=is_harmless))
    fine = "The declaration is well formed." if e.resource.csp is not None else "Nothing is declared."
    return worst(failures, warnings, fine)


def _wrong_types(ui: Any) -> Iterator[Problem]:
    why = "A host drops the declaration, or refuses the resource."
    csp = dig(ui, "csp")
    for path, value in (("_meta.ui", ui), ("_meta.ui.csp", csp)):
        if value is not None and not isinstance(value, dict):
            fix = 'Write it as {"ui": {"csp": {"connectDomains": ["https://host"]}}}.'
            yield Problem(f"{path} is {clip(compact_json(value), 80)}, not an object.", why, fix, path)
    for name in CSP_LISTS:
        value = dig(csp, name)
        if value is not None and not (
            isinstance(value, list) and all(isinstance(item, str) for item in value)
        ):
            seen = f"{name} is {clip(compact_json(value), 80)}, not an array of strings."
            yield Problem(seen, why, f'Write it as "{name}": ["https://host"].', name)


def _advice_on(key: str) -> str:
    """All four keys end alike, so only what comes before that tells which was meant."""
    stem = re.sub(r"(domains?|src|origins?)$", "", re.sub("[^a-z]", "", key.lower()))
    stems = {name.lower().removesuffix("domains"): name for name in CSP_LISTS}
    near = [stems[found] for found in difflib.get_close_matches(stem, stems, n=1, cutoff=0.75)]
    if near:
        return f'Rename that key. Did you mean "{near[0]}"?'
    if holder := LIST_OF_DIRECTIVE.get(f"{stem.replace('image', 'img')}-src"):
        return f'There is no such key. Those origins go in "{holder}".'
    return f"There is no such key. Choose from: {', '.join(CSP_LISTS)}."


def _strays(e: Evidence) -> Iterator[tuple[str, Any, str]]:
    """Each declaration that hosts will not see: where it is, its value, and the fix."""
    meta, ui, csp = dig(e.resource.item, "_meta"), e.resource.ui, e.resource.csp
    for key, value in _members(csp):
        if key not in CSP_LISTS:
            yield f'under the key "{clip(key)}"', value, _advice_on(key)
    legacy = dig(meta, OPENAI_CSP) if e.resource.with_openai_keys else None
    known = (*OPENAI_CSP_LISTS.values(), "redirect_domains")
    for key, value in _members(legacy):
        if key not in known:
            yield f'in {OPENAI_CSP}, under the key "{clip(key)}"', value, f"Its keys are {', '.join(known)}."
    holders = (
        ("on the content", "_meta.", meta),
        ("on the content", "_meta.ui.", ui),
        ("on the read result", "_meta.ui.", dig(e.resource.read and e.resource.read.result, "_meta", "ui")),
        ("on the listing entry", "_meta.", dig(e.resource.listing, "_meta")),
        ("on the listing entry", "_meta.ui.", dig(e.resource.listing, "_meta", "ui")),
        ("on the tool", "_meta.", dig(e.app.tool, "_meta")),
        ("on the tool", "_meta.ui.", dig(e.app.tool, "_meta", "ui")),
    )
    for place, prefix, holder in holders:
        for key, value in _members(holder):
            # Beside a real declaration, the old OpenAI key is there for ChatGPT alone.
            if (
                value != csp
                and re.search("(?i)csp|domains$|security.?policy", key)
                and not (key == OPENAI_CSP and (csp or (holder is meta and isinstance(legacy, dict))))
            ):
                yield f"{place}, as {prefix}{clip(key)}", value, _PLACE


def _members(value: object) -> list[tuple[str, Any]]:
    """None, if a server sent anything but an object."""
    return list(value.items()) if isinstance(value, dict) else []
