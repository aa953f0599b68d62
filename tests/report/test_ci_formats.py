"""JUnit, the summary, and what GitHub Actions is told."""

from pathlib import PurePath

import pytest
from junitparser import Error, Failure, JUnitXml, Skipped

from mcp_app_debug.report.github import publishing
from mcp_app_debug.report.junit import junit_xml
from mcp_app_debug.report.outputs import report_paths
from mcp_app_debug.report.summary import summary_markdown
from tests.report.runs import (
    CHECKS,
    EVERY_HOST,
    MANY_CHECKS,
    TWO,
    aborted,
    app,
    failing,
    never_connects,
    run_of,
    skipped,
    warning,
)


def read_junit(run, *folder):
    return JUnitXml.fromstring(junit_xml(run, *folder).encode())


def outcomes(run):
    cases = ((suite.name, case) for suite in read_junit(run) for case in suite)
    return [(suite, case.name, type(case.result[0])) for suite, case in cases if case.result]


def test_junit_has_a_suite_for_each_app_and_profile():
    report = read_junit(run_of(app("a", profiles=TWO), app("a", profiles=TWO, case="empty")))
    assert [suite.name for suite in report] == [
        "a (spec)",
        "a (grok)",
        "a [empty] (spec)",
        "a [empty] (grok)",
    ]
    assert (report.tests, report.failures, report.errors) == (24, 0, 0)
    for suite in report:
        assert [(case.name, case.classname) for case in suite] == [(check, suite.name) for check in CHECKS]


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        (failing("csp"), Failure),
        (warning("csp", blocking=True), Failure),
        (failing("csp", blocking=False, host_limit=True), Skipped),
        (failing("csp", blocking=False, accepted=True), Skipped),
        (skipped("csp"), Skipped),
        (warning("csp"), None),
    ],
)
def test_junit_fails_exactly_when_the_exit_code_does(findings, expected):
    run = run_of(app("a", findings))
    assert outcomes(run) == ([("a (spec)", "csp", expected)] if expected else [])
    assert read_junit(run).failures == run.exit_code


def test_a_junit_failure_has_its_message_fix_time_and_picture():
    (suite,) = read_junit(run_of(app("a", failing("csp"))), PurePath("out"))
    case = list(suite)[1]
    assert case.result[0].message == "FAIL (blocks the release): csp broke."
    assert case.result[0].text.startswith(f"{case.result[0].message}\nUsers see nothing.\nFix: mend csp.")
    assert (case.time, case.system_out) == (0, "[[ATTACHMENT|out/media/a/spec.png]]")


def test_junit_shows_a_failed_run_as_an_error_and_left_out_checks_as_skipped():
    assert outcomes(aborted(app())) == [("mcp-app-debug", "run", Error)]
    assert outcomes(run_of(app("a"), left_out=["paints"])) == [("a (spec)", "paints", Skipped)]


def test_junit_names_are_unique():
    assert [suite.name for suite in read_junit(run_of(app("a"), app("a")))] == ["a (spec)", "a (spec) (2)"]


def test_a_green_summary_is_three_lines_and_folded_detail():
    summary = summary_markdown(run_of(app("a", warning("csp"), profiles=EVERY_HOST, checks=MANY_CHECKS)))
    unfolded = summary[: summary.index("<details>")] + summary[summary.rindex("</details>") + 10 :]
    assert [line for line in unfolded.splitlines() if line] == [
        "## ✅ Passed: nothing blocks the release (APP-OK)",
        "1 of 1 views drawn.",
        "mcp-app-debug on `http://localhost:3001/mcp`: 1 view, 10 profiles, 2.3 s.",
    ]


def test_a_red_summary_leads_with_the_root_cause():
    headings = [line for line in summary_markdown(never_connects()).splitlines() if line.startswith("#")]
    assert headings == [
        "## ❌ Release blocked: the app needs a fix (APP-FAULT)",
        "### FAIL `ui-initialize`: Title of ui-initialize",
    ]


def test_a_summary_stays_under_the_limit_and_is_cut_between_blocks():
    long = "|😀" * 5000
    apps = [app(f"{n}{long}", failing("csp", detail=f"{n}{long}", fix=long), mounts=()) for n in range(150)]
    run = run_of(*apps, notes=[long] * 500)
    assert len(summary_markdown(run).encode()) < 1024 * 1024
    short = summary_markdown(run, limit=50_000)
    assert len(short.encode()) <= 50_000
    assert short.endswith("It is in the HTML report.*\n")


def publish(run, written, environ):
    with publishing(run, written, environ):
        pass


def test_github_gets_outputs_a_summary_and_annotations_on_stderr(tmp_path, capsys):
    outputs, summary = tmp_path / "outputs", tmp_path / "summary"
    outputs.write_text("earlier=1\n")
    environ = {"GITHUB_ACTIONS": "true", "GITHUB_OUTPUT": str(outputs), "GITHUB_STEP_SUMMARY": str(summary)}
    publish(never_connects(), report_paths(tmp_path), environ)
    assert dict(line.split("=", 1) for line in outputs.read_text().splitlines()) == {
        "earlier": "1",
        "verdict": "APP-FAULT",
        "conclusion": "failure",
        "exit-code": "1",
        "passed": "4",
        "failed": "4",
        "warned": "2",
        "skipped": "2",
        "blocking": "4",
        **{name: str(path) for name, path in report_paths(tmp_path).items()},
    }
    assert summary.read_text() == summary_markdown(never_connects())
    out, err = capsys.readouterr()
    assert out == ""
    assert [line.partition("%0A")[0] for line in err.splitlines()] == [
        "::error title=ui-initialize (stock · all profiles)::ui-initialize broke.",
        "::warning title=csp (stock · all profiles)::csp broke.",
    ]


def test_a_failed_run_is_an_error_to_github(tmp_path, capsys):
    publish(aborted(), {}, {"GITHUB_ACTIONS": "true", "GITHUB_OUTPUT": str(tmp_path / "outputs")})
    assert (tmp_path / "outputs").read_text().startswith("verdict=\nconclusion=error\nexit-code=2\n")
    assert capsys.readouterr().err.endswith("::The server went away.%0AStart it again.\n")


def test_annotations_keep_to_githubs_ten_of_a_kind(capsys):
    apps = [app(f"t{n}", failing("csp", detail=f"{n}: 100%", fix="x" * 9000), mounts=()) for n in range(25)]
    publish(run_of(*apps), {}, {"GITHUB_ACTIONS": "true"})
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) == 10
    assert "0: 100%25%0A" in lines[0] and len(lines[0]) < 4096
    assert lines[-1].endswith("16 more are in the report.")


def test_a_path_with_a_line_break_cannot_add_an_output(tmp_path):
    publish(
        never_connects(), {"report-dir": tmp_path / "a\nverdict=APP-OK"}, {"GITHUB_OUTPUT": f"{tmp_path}/o"}
    )
    opening, _, forged, closing = (tmp_path / "o").read_text().splitlines()[8:12]
    assert (opening, forged) == (f"report-dir<<{closing}", "verdict=APP-OK")


def test_outside_github_nothing_happens_and_a_broken_runner_file_is_only_reported(tmp_path, capsys):
    publish(never_connects(), {}, {})
    assert capsys.readouterr() == ("", "")
    publish(never_connects(), {}, {"GITHUB_OUTPUT": str(tmp_path)})
    assert "Cannot write to GitHub's file" in capsys.readouterr().err
