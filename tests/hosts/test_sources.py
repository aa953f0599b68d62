"""Entries of _meta.ui.csp, and the policy header that each host builds from them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_app_debug.hosts.catalog import builtin_names
from mcp_app_debug.hosts.descriptor import Csp
from mcp_app_debug.hosts.policy import directives, granted_origins, granted_permissions, policy_header
from mcp_app_debug.hosts.sources import CSP_LISTS, origin_probes, parse_source
from tests.judge.evidence import host
from tests.support.any_json import any_json

CDN, API = "https://cdn.example.com", "https://api.example.com"


def header(profile, csp=None):
    return policy_header(profile, csp, host_origin="http://host.localhost", nonce="N")


def parsed(policy):
    return [(name, sources) for name, *sources in map(str.split, policy.split(";"))]


@pytest.mark.parametrize(
    ("entry", "kind", "unprobeable"),
    [
        (CDN, "origin", None),
        ("https://user:word@cdn.example.com", "origin", None),
        (f"{CDN}/logo.png", "origin", "names one file"),
        ("wss://live.example.com", "origin", "not an http origin"),
        ("https://*", "origin", "names no host"),
        ("cdn.example.com", "schemeless", "names no scheme"),
        ("localhost:3000", "schemeless", "names no scheme"),
        ("https:", "scheme-only", "names no host"),
        ("*", "star", "names no host"),
        *[
            (entry, "unsafe", "not a source expression")
            for entry in (
                "",
                "'unsafe-eval'",
                f"{CDN} {API}",
                f"{CDN};",
                "https://",
                "https:/x.org",
                "\u017f:",
            )
        ],
    ],
)
def test_an_entry_is_told_by_its_form(entry, kind, unprobeable):
    source = parse_source(entry)
    assert (source.kind, source.unprobeable) == (kind, unprobeable)


def test_probes_go_under_a_path_and_to_a_stand_in_for_a_wildcard():
    csp = {
        "resourceDomains": ["https://*.example.com", f"{CDN}/assets/"],
        "connectDomains": [f"{API}:8443"] * 2,
    }
    assert [(probe.kind, probe.source.probe_url) for probe in origin_probes(csp)] == [
        ("image", "https://mcp-app-debug-probe.example.com/__mcp-app-debug-probe"),
        ("image", f"{CDN}/assets/__mcp-app-debug-probe"),
        ("fetch", f"{API}:8443/__mcp-app-debug-probe"),
    ]


@pytest.mark.parametrize(
    ("entry", "inside", "outside"),
    [
        (CDN, f"{CDN}:443/a?b", f"{CDN}:8443/a"),
        ("HTTPS://CDN.example.com", CDN, "http://cdn.example.com"),
        ("http://cdn.example.com", CDN, "ws://cdn.example.com"),
        ("https://*.example.com", "https://a.b.example.com", "https://example.com"),
        ("http://localhost:*", "http://localhost:81", "http://localhost.example.com"),
        (f"{CDN}/a/", f"{CDN}/a/b.js", f"{CDN}/ab.js"),
        (f"{CDN}/@a.js", f"{CDN}/%40a.js?v=2", f"{CDN}/@a.js/b"),
        ("cdn.example.com", CDN, "wss://cdn.example.com"),
        ("https:", CDN, "http://cdn.example.com"),
        ("*", CDN, "data:text/plain,a"),
    ],
)
def test_an_entry_covers_what_a_browser_would_match(entry, inside, outside):
    assert [parse_source(entry).covers(url) for url in (inside, outside, "http://[")] == [True, False, False]


def test_a_star_is_a_wildcard_only_as_a_whole_label():
    assert not parse_source("https://*example.com").covers("https://myexample.com")


def test_each_declared_list_goes_to_its_own_directives():
    csp = {"resourceDomains": [CDN], "connectDomains": [API], "frameDomains": ["https://maps.example.com"]}
    assert directives(host("vscode"), csp) == {
        "default-src": [],
        "script-src": ["'self'", "'unsafe-inline'", CDN],
        "style-src": ["'self'", "'unsafe-inline'", CDN],
        "img-src": ["'self'", "data:", CDN],
        "font-src": ["'self'", CDN],
        "media-src": ["'self'", "data:", CDN],
        "connect-src": ["'self'", API],
        "frame-src": ["https://maps.example.com"],
        "object-src": [],
        "base-uri": ["'self'"],
    }


@pytest.mark.parametrize(
    ("name", "kept", "frames"),
    [
        ("spec", [f"{CDN}/a/", "x.org", "https:", "*"], True),
        ("claude-desktop", [f"{CDN}/a/", "*"], False),
        ("goose", [CDN, "x.org"], True),
        ("claude-web", None, False),
    ],
)
def test_hosts_filter_entries_in_their_own_ways(name, kept, frames):
    csp = {"resourceDomains": [f"{CDN}/a/", "x.org", "https:", "*", "'self'"], "frameDomains": [CDN]}
    granted = granted_origins(host(name), csp)
    assert (granted.get("resourceDomains"), "frameDomains" in granted) == (kept, frames)


@pytest.mark.parametrize(("name", "is_kept"), [("spec", True), ("ai-sdk", False)])
def test_the_ai_sdk_loses_an_origin_with_a_wildcard(name, is_kept):
    kept = granted_origins(host(name), {"connectDomains": [API, "https://*.example.com"]})["connectDomains"]
    assert API in kept and ("https://*.example.com" in kept) == is_kept


def test_a_policy_without_inline_scripts_lets_in_only_our_own():
    strict = host("spec").model_copy(update={"csp": Csp(default_src="'none'", script_src=None)})
    policy = dict(parsed(header(strict)))
    assert policy["default-src"] == ["'none'"]
    assert policy["script-src"] == ["'nonce-N'", "'report-sample'"]


def test_a_permission_is_declared_by_an_empty_object_and_granted_by_the_host():
    ui = {"permissions": {"camera": {}, "microphone": False, "telepathy": {}}}
    assert granted_permissions(host("spec"), ui) == ["camera"]
    assert granted_permissions(host("m365-copilot"), ui) == []


_PIECES = (CDN, "https:", "*", "/", ":", "@", "'unsafe-eval'", "sandbox", *" ;,'\"\t\n\r\f\x00\x85\xa0\u212a")
ENTRIES = st.lists(st.sampled_from(_PIECES) | st.text(max_size=2), max_size=4).map("".join)


@given(st.sampled_from(builtin_names()), st.lists(ENTRIES, max_size=12))
def test_no_entry_can_add_a_directive_a_policy_or_a_keyword(name, entries):
    def keywords(policy):
        return [(name, {s for s in sources if "'" in s} - {"'none'"}) for name, sources in parsed(policy)]

    policy = header(host(name), dict.fromkeys(CSP_LISTS, entries))
    assert policy.isascii() and policy.isprintable() and "," not in policy
    assert keywords(policy) == keywords(header(host(name)))


@given(any_json(CSP_LISTS), ENTRIES)
def test_any_json_as_a_declaration_gives_a_header_and_probes(csp, entry):
    assert header(host("spec"), csp).startswith("default-src ")
    for probe in origin_probes(csp) + origin_probes({"connectDomains": [entry, f"https://{entry}"]}):
        assert probe.source.covers(entry) in (True, False)
        assert probe.source.unprobeable or probe.source.probe_url.startswith("http")
