"""Every real app under every host. docs/corpus.md explains each finding that is expected here."""

import pytest

from tests.corpus import real_apps
from tests.scenarios.outcome import explained, gate, troubles

pytestmark = [pytest.mark.corpus, pytest.mark.timeout(900)]

EVERY_HOST = (
    "spec",
    "claude-desktop",
    "claude-web",
    "chatgpt",
    "grok",
    "vscode",
    "goose",
    "cursor",
    "m365-copilot",
)
WITHOUT_EVAL = tuple(host for host in EVERY_HOST if not host.startswith("claude"))

UNDECLARED_EXTENSION = ("ui-extension-declared", "WARN", EVERY_HOST)
NO_SECOND_RESULT = ("tool-result-redelivery", "FAIL", ("grok",))
MISHAP_UNHANDLED = ("delivery", "WARN", ("spec",))
TOO_WIDE = ("sizing", "WARN", EVERY_HOST)

FINDINGS = {
    **{name: [MISHAP_UNHANDLED] for name in real_apps.REAL_APPS if name.startswith("basic-")},
    "budget-allocator": [MISHAP_UNHANDLED],
    "cohort-heatmap": [NO_SECOND_RESULT],
    "customer-segmentation": [NO_SECOND_RESULT],
    "scenario-modeler": [NO_SECOND_RESULT, MISHAP_UNHANDLED],
    "shadertoy": [NO_SECOND_RESULT],
    "sheet-music": [NO_SECOND_RESULT, ("resource-csp-effective", "FAIL", ("claude-web",))],
    "system-monitor": [TOO_WIDE],
    "threejs": [
        NO_SECOND_RESULT,
        ("csp", "FAIL", WITHOUT_EVAL),
        ("bridge-messages", "WARN", ("goose", "cursor")),
    ],
    "transcript": [TOO_WIDE],
    real_apps.FASTMCP: [NO_SECOND_RESULT, MISHAP_UNHANDLED],
}
# What these say depends on the machine's microphone.
UNSTATED = {"transcript": ("no-crash", "WARN")}


@pytest.mark.parametrize("name", real_apps.REAL_APPS)
def test_a_real_app_gets_just_the_findings_that_are_true_of_it(name):
    with real_apps.serving(name) as url:
        run = gate(url, profiles=("all",))
    (app,) = run.apps
    seen = {(*trouble, host) for host in EVERY_HOST for trouble in troubles(run, app.name, host).items()}
    print(f"\n{name}: {run.verdict}, exit {run.exit_code}; {_in_words(seen)}")

    findings = FINDINGS.get(name, []) + ([] if name == real_apps.FASTMCP else [UNDECLARED_EXTENSION])
    expected = {(check, status, host) for check, status, hosts in findings for host in hosts}
    stated = {cell for cell in seen if cell[:2] != UNSTATED.get(name)}
    assert stated == expected, [explained(run, app.name, host) for *_, host in stated ^ expected]
    assert app.drawn
    assert (run.verdict == "APP-FAULT") == (name == real_apps.NEEDS_EVAL)


def _in_words(cells):
    hosts = {}
    for check, status, host in sorted(cells):
        hosts.setdefault(f"{check} {status}", []).append(host)
    listed = (
        f"{what} ({'all' if len(under) == len(EVERY_HOST) else ', '.join(under)})"
        for what, under in hosts.items()
    )
    return "; ".join(listed) or "no findings"
