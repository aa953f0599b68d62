"""Builds the sandbox's Content-Security-Policy and permissions from a profile and a view's metadata."""

from __future__ import annotations

from collections.abc import Sequence

from mcp_app_debug.hosts.descriptor import CspList, Permission, Profile
from mcp_app_debug.hosts.sources import CSP_LISTS, declared_sources, parse_source
from mcp_app_debug.protocol.names import dig

LIST_OF_DIRECTIVE: dict[str, CspList] = {
    "script-src": "resourceDomains",
    "style-src": "resourceDomains",
    "img-src": "resourceDomains",
    "font-src": "resourceDomains",
    "media-src": "resourceDomains",
    "worker-src": "resourceDomains",
    "connect-src": "connectDomains",
    "frame-src": "frameDomains",
    "base-uri": "baseUriDomains",
}
WITHOUT_FALLBACK = ("base-uri", "form-action", "frame-ancestors")
"""The directives for which default-src does not stand in."""
_SOURCES_THAT_ALLOW = {
    "eval": ("'unsafe-eval'",),
    "wasm-eval": ("'unsafe-eval'", "'wasm-unsafe-eval'"),
    "inline": ("'unsafe-inline'",),
    "blob": ("blob:",),
    "data": ("data:",),
}
TOKEN_OF_API = {
    "popup": "allow-popups",
    "new-tab link": "allow-popups",
    "same-frame link": None,
    "download": "allow-downloads",
    "dialog": "allow-modals",
}
"""For each way out of the frame, the sandbox token that allows it."""
FEATURES: dict[Permission, str] = {
    "camera": "camera",
    "microphone": "microphone",
    "geolocation": "geolocation",
    "clipboardWrite": "clipboard-write",
}


def granted_origins(profile: Profile, csp: object) -> dict[CspList, list[str]]:
    """The declared entries that this host lets into its policy, by list."""
    granted: dict[CspList, list[str]] = {}
    for name in CSP_LISTS:
        if profile.applies_resource_csp and name in profile.csp_lists:
            kept = [s for s in declared_sources(csp, name) if s.kind not in ("unsafe", *profile.csp_drops)]
            if "wildcard" in profile.csp_drops:
                kept = [s for s in kept if "*" not in s.host]
            if kept:
                granted[name] = [s.without_path if profile.csp_cuts_to_origin else s.text for s in kept]
    return granted


def directives(profile: Profile, csp: object) -> dict[str, list[str]]:
    granted = granted_origins(profile, csp)
    policy = {}
    for key, base in profile.csp:
        if base is None:
            continue
        directive = key.replace("_", "-")
        added = granted.get(LIST_OF_DIRECTIVE[directive], []) if directive in LIST_OF_DIRECTIVE else []
        policy[directive] = list(dict.fromkeys(s for s in [*base.split(), *added] if s != "'none'"))
    return policy


def sources_for(profile: Profile, csp: object, directive: str) -> list[str] | None:
    """None if this host's policy does not restrict that directive."""
    policy = directives(profile, csp)
    if directive == "worker-src" and directive not in policy:
        directive = "script-src"
    return policy.get(directive, None if directive in WITHOUT_FALLBACK else policy.get("default-src"))


def permits(profile: Profile, csp: object, directive: str, blocked: str) -> bool:
    """Whether this host's policy allows what a violation names: a URL, a scheme or a keyword."""
    return allows(sources_for(profile, csp, directive), blocked)


def allows(sources: Sequence[str] | None, blocked: str) -> bool:
    """`sources` is as `sources_for` gives it."""
    if sources is None:
        return True
    if "://" in blocked:
        return any(parse_source(source).covers(blocked) for source in sources)
    return not set(sources).isdisjoint(_SOURCES_THAT_ALLOW.get(blocked, ("'self'", f"{blocked}:")))


def policy_header(
    profile: Profile,
    csp: object,
    *,
    host_origin: str,
    nonce: str,
    also: Sequence[str] = (),
    allows_eval: bool = False,
) -> str:
    """The host's policy, plus the least that our own page and observers need to work under it.

    A control mount may also let through some origins, or eval.
    """
    policy = directives(profile, csp)
    for name in policy.keys() & {"connect-src", "script-src", "img-src", "media-src"}:
        policy[name] += also
    if "frame-ancestors" in policy:
        policy["frame-ancestors"].append(host_origin)
    scripts = policy.get("script-src", policy.get("default-src"))
    if scripts is not None:
        ours = [] if "'unsafe-inline'" in scripts else [f"'nonce-{nonce}'"]
        # The sample tells a test of whether eval exists from a real use of it.
        for_eval = ["'unsafe-eval'"] if allows_eval else []
        policy["script-src"] = [*scripts, *ours, *for_eval, "'report-sample'"]
    return "; ".join(" ".join([name, *(sources or ["'none'"])]) for name, sources in policy.items())


def declared_permissions(ui: object) -> list[Permission]:
    asked = dig(ui, "permissions")
    return [name for name in FEATURES if dig(asked, name) not in (None, False)]


def granted_permissions(profile: Profile, ui: object) -> list[Permission]:
    return [name for name in declared_permissions(ui) if name in profile.permissions]
