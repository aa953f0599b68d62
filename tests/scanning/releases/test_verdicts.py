"""What a run says of approving a difference."""

import pytest

from mcp_app_debug.report.commands import approval
from mcp_app_debug.report.summary import summary_markdown
from mcp_app_debug.report.terminal import results_text
from mcp_app_debug.run import FoundProblem, Status
from tests.support.judged_runs import CHECKS, app, failure, judged


def changed(check, *tools):
    problems = [FoundProblem(fingerprint=it, status=Status.FAIL, seen="", to_approve=it) for it in tools]
    return failure(check, *tools, problems=problems)


def run_of(*apps, **fields):
    fields = {"against": "last", "reproduce": ("--against", "last")} | fields
    return judged(*apps, checks=(*CHECKS, "changes"), **fields)


@pytest.mark.parametrize("write", [results_text, summary_markdown])
def test_a_change_is_not_called_a_fault_and_one_command_approves_all_of_it(write):
    drift = changed("tool-drift", "a", "--disposable")
    run = run_of(app("a", changed("changes", "a"), drift), app("b", drift))
    assert (run.exit_code, run.verdict) == (1, "APP-FAULT")
    assert "fault" not in write(run).lower()
    assert "mcp-app-debug approve a --name=--disposable --profile spec --against last" in write(run)


def test_the_changes_of_a_view_that_fails_are_not_offered():
    run = run_of(app("a", changed("changes", "a"), failure("csp", "font")), app("b", changed("changes", "b")))
    assert approval(run).startswith("mcp-app-debug approve b --")
    assert not any(approval(run, finding) for finding in run.apps[0].findings)


def test_a_difference_from_a_running_server_cannot_be_approved():
    assert approval(run_of(app("a", changed("changes", "a")), against="https://mcp.example/mcp")) == ""
