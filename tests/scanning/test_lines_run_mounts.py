"""Which mounts count the lines that run, and which scripts."""

import pytest

from mcp_app_debug.evidence.scenarios import ERROR_RESULT, FOLLOW, MAIN, OLD_VIEW
from mcp_app_debug.gather.browser.origins import Origins, is_a_sandbox
from mcp_app_debug.scanning.lines_run import may_run_new_lines
from tests.judge.evidence import beside_spec, evidence, resource


@pytest.mark.parametrize(("scenario", "counts"), [(MAIN, True), (ERROR_RESULT, True), (OLD_VIEW, False)])
def test_the_lead_counts_in_each_mount_of_this_release(scenario, counts):
    spec = evidence()
    assert may_run_new_lines(spec, scenario, spec) == counts


@pytest.mark.parametrize(
    ("parts", "scenario", "counts"),
    [
        ({"profile": "vscode"}, MAIN, False),
        ({"profile": "vscode"}, FOLLOW, True),
        ({"profile": "chatgpt"}, MAIN, True),
        ({"profile": "vscode", "resource": resource(html="<p>For editors</p>")}, MAIN, True),
    ],
)
def test_another_host_counts_where_the_view_may_do_something_else(parts, scenario, counts):
    spec = evidence()
    assert may_run_new_lines(beside_spec(spec, **parts), scenario, spec) == counts


def test_our_sandbox_is_told_from_a_script_of_the_apps():
    assert is_a_sandbox(Origins().new_sandbox("s1", "default-src 'none'"))
    assert not is_a_sandbox("http://app.localhost:5173/sandbox")
