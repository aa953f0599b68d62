"""What the sandbox's policy blocked.

An `eval` that only tests whether it is allowed does not count. A refused worker that the view does without is
an INFO.
"""

from __future__ import annotations

import functools
import re
from dataclasses import replace

from mcp_app_debug.evidence.addresses import steady
from mcp_app_debug.evidence.artifacts.layout import Fonts
from mcp_app_debug.evidence.observation import Observation, Violation, own
from mcp_app_debug.evidence.paths import Visit
from mcp_app_debug.evidence.privacy import origin_of
from mcp_app_debug.hosts.policy import granted_origins
from mcp_app_debug.judge.declare import check
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import (
    Outcome,
    Problem,
    worst,
)
from mcp_app_debug.judge.readings.explored import explored, in_use, screens, visit_of
from mcp_app_debug.judge.readings.hidden_controls import draws_as_usual
from mcp_app_debug.judge.readings.spare_libraries import does_without
from mcp_app_debug.judge.readings.violations import directive_of, is_in, list_for, real_violations
from mcp_app_debug.util.text import clip

_META_TAG = re.compile(r"<meta\s[^<>]{0,2000}>", re.IGNORECASE)
_NOT_MARKUP = re.compile(r"<script\b.*?(?:</script|\Z)|<!--.*?(?:-->|\Z)", re.IGNORECASE | re.DOTALL)
_ANCESTORS = re.compile(r"frame-ancestors([^;\"]*)", re.IGNORECASE)
_SILENT = "The browser drops it, and the user sees no error."


@check(
    "csp",
    "CSP permits embedding & assets",
    failing="The CSP blocks something that the view needs",
    fix="Declare each outside origin in the resource's _meta.ui.csp, and do without eval.",
    needs="mount",
    watches_the_view=True,
    artifacts=(Fonts,),
)
def csp(e: Evidence) -> Outcome:
    """Nothing that the view does is blocked by the policy that the host builds from _meta.ui.csp."""
    failures, warnings = _forbids_embedding(e.resource.html or ""), []
    for violation in real_violations(e):
        problem = replace(_blocked(e, violation), about=violation)
        if violation.source == "worker":
            why = "It was in a worker, which may or may not do without it."
            warnings.append(replace(problem, seen=f"In a worker, {problem.seen}", why=why))
        elif _does_without_worker(e, violation):
            why = "The view draws the same without it, but its work may slow the chat down."
            fix = "Nothing, if the fallback is fast enough."
            warnings.append(replace(problem, why=why, fix=fix, is_minor=True))
        elif _is_an_unused_font(e, violation):
            why = "No text that we saw is set in that font, so users may never miss it."
            fix = f"{problem.fix} Or remove its @font-face."
            warnings.append(replace(problem, why=why, fix=fix))
        elif _does_without_font(e, violation):
            why = "Users of this host read the text in the view's next font."
            fix = "Nothing, if that font will do."
            warnings.append(replace(problem, why=why, fix=fix, is_minor=True))
        elif does_without(e, violation):
            why = "A library in the view tries it, and the view draws the same without it."
            warnings.append(replace(problem, why=why))
        else:
            failures.append(problem)
    declared = (
        f"_meta.ui.csp {clip(e.privacy.json(e.resource.csp))}" if e.resource.csp else "nothing declared"
    )
    return worst(failures, warnings, f"No violations under this host's policy, with {declared}.").citing(
        "violation"
    )


def _does_without_worker(e: Evidence, violation: Violation) -> bool:
    if e.is_reference or directive_of(violation) != "worker-src":
        return False
    if visit := visit_of(e, violation):
        return _ends_as_usual(e, visit) and all(error.visit != violation.visit for error in in_use(e).errors)
    return violation.phase != "use" and draws_as_usual(e.main, e.reference.main) and not own(e.main.errors)


def _ends_as_usual(e: Evidence, visit: Visit) -> bool:
    """An action that changes nothing in the leading column cannot show that the view has a fallback."""
    usual = (explored(e.reference) or Observation()).visits
    before, after = (
        next((it.screen for it in usual if it.path == path), None) for path in (visit.path[:-1], visit.path)
    )
    if not (before and after and visit.screen and after.adds_to(before)):
        return False
    is_as_finished = visit.screen.busy == after.busy and len(visit.screen.drawings) >= len(after.drawings)
    return (
        is_as_finished
        and visit.screen.media >= after.media
        and after.words - before.words <= visit.screen.words
    )


def _is_an_unused_font(e: Evidence, violation: Violation) -> bool:
    seen = [fonts for visit in screens(e) if (fonts := visit.get(Fonts))]
    if directive_of(violation) != "font-src" or not any(fonts.unused for fonts in seen):
        return False
    file = violation.blocked.partition("?")[0].rpartition("/")[2]
    return not any(file in source or not source for fonts in seen for source in fonts.missed)


def _does_without_font(e: Evidence, violation: Violation) -> bool:
    """Only where this host is the stricter one. A font that no host loads is a slip to mend."""
    if e.is_reference or directive_of(violation) != "font-src":
        return False
    if any(directive_of(usual) == "font-src" for usual in real_violations(e.reference)):
        return False
    seen = [fonts for visit in screens(e) if (fonts := visit.get(Fonts))]
    return bool(seen) and all(fonts.has_stand_ins for fonts in seen)


def _blocked(e: Evidence, violation: Violation) -> Problem:
    directive, blocked = directive_of(violation), violation.blocked
    key = f"{directive} {steady(origin_of(blocked))}"
    if blocked == "eval":
        seen = f"{directive} blocked eval of {e.privacy.quote(violation.sample)}."
        why = "The policy has no 'unsafe-eval', so that code never runs, even if the error is caught."
        return Problem(seen, why, "Use a build that needs neither eval nor new Function.", key)
    if blocked == "wasm-eval":
        why = "The policy has no 'wasm-unsafe-eval', and a view cannot ask for it."
        return Problem(
            f"{directive} blocked WebAssembly.",
            why,
            "Fall back to JavaScript, or do the work in a tool.",
            key,
        )
    if blocked.startswith("/"):
        why = "A relative URL goes to the host's sandbox, which has none of the app's files."
        fix = "Inline it, or give it an absolute URL on a declared origin."
        return Problem(f"{directive} blocked {e.privacy.url(blocked)}.", why, fix, key)
    if "://" not in blocked:
        what = "inline code" if blocked == "inline" else f"a {blocked.partition(':')[0]}: URL"
        fix = "Load it from an origin in resourceDomains, or do without it where it is refused."
        if directive == "worker-src":
            fix = (
                "Fall back to the main thread when the worker fails, and start none that you can do without."
            )
        return Problem(f"{directive} blocked {what}.", _SILENT, fix, key)
    seen, name = f"{directive} blocked {e.privacy.url(blocked)}.", list_for(violation)
    if is_in(granted_origins(e.profile, e.resource.csp), violation):
        why = "The host allows that URL. It redirects to an undeclared one, or a <meta> policy forbids it."
        fix = f"Declare where it ends up in {e.resource.place_of(name)}, or widen the view's <meta> policy."
        return Problem(seen, why, fix, key)
    if is_in(e.resource.csp, violation):
        why = f"It is declared, but {e.profile.name} does not let that entry into its policy."
        fix = "Bundle it into the view, or fetch it in a tool."
        if e.profile.applies_resource_csp and name in e.profile.csp_lists:
            fix = f'Declare it as "{origin_of(blocked)}". Or: {fix.lower()}'
        return Problem(seen, why, fix, key)
    place = e.resource.place_of(name)
    fix = f'Add "{origin_of(blocked)}" to {place} in the content that resources/read returns.'
    return Problem(seen, _SILENT, fix if name else "No declaration allows this. Do without it.", key)


@functools.lru_cache(maxsize=8)  # A view of megabytes is judged in each column and in each round.
def _frame_ancestors(html: str) -> tuple[str, ...]:
    """The sources of each such directive in its <meta> policies."""
    if "frame-ancestors" not in html.lower():
        return ()
    tags = [
        tag
        for tag in _META_TAG.findall(_NOT_MARKUP.sub("", html))
        if "content-security-policy" in tag.lower()
    ]
    return tuple(found[1] for tag in tags if (found := _ANCESTORS.search(tag)))


def _forbids_embedding(html: str) -> list[Problem]:
    rules = [sources.split() for sources in _frame_ancestors(html)]
    why = (
        "A host that applies it cannot embed the view. Chromium ignores it in a <meta> tag, "
        "so it protects nothing."
    )
    return [
        Problem(
            f"The HTML sets frame-ancestors {clip(' '.join(rule))}.",
            why,
            "Remove that directive.",
            "frame-ancestors",
        )
        for rule in rules
        if "*" not in rule
    ]
