"""The policy violations that count against a view."""

from __future__ import annotations

import re

from mcp_app_debug.evidence.observation import Violation, own
from mcp_app_debug.judging.declare import Evidence


def real_violations(e: Evidence) -> list[Violation]:
    return [violation for violation in own(e.main.violations) if not _is_harmless(violation)]


def directive_of(violation: Violation) -> str:
    return re.sub("-(elem|attr)$", "", violation.directive)


def csp_root(e: Evidence, *directives: str) -> str | None:
    """`csp`, if it fails and one of these directives blocked something."""
    blocked = any(directive_of(violation) in directives for violation in real_violations(e))
    return e.root_among("csp") if blocked else None


def _is_harmless(violation: Violation) -> bool:
    """Frameworks write a relative <base> by default. With or without it, URLs go to the sandbox."""
    return violation.is_feature_test or (
        violation.directive == "base-uri" and violation.blocked.startswith("/")
    )
