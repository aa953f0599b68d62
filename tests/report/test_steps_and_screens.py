"""What the reports say of a case's steps, and of exploration."""

import pytest
from junitparser import Failure, JUnitXml, Skipped

from mcp_app_debug.report.github import annotation_lines
from mcp_app_debug.report.html import report_html
from mcp_app_debug.report.json_shapes import stdout_json
from mcp_app_debug.report.junit import junit_xml
from mcp_app_debug.report.summary import summary_markdown
from mcp_app_debug.report.terminal import results_text
from mcp_app_debug.run import Cause, Explored, ExploredScreen, SourceLine, StepResult, UnusedControl
from tests.report.runs import TWO, app, failing, run_of

STEPS = (
    StepResult(number=1, says="click a"),
    StepResult(number=2, says="click b", outcome="failed"),
    StepResult(number=3, says="click c", outcome="skipped", why="Step 2 failed."),
)
EXPLORED = Explored(
    found=16,
    used=14,
    unused=(UnusedControl(name="Export", why="disabled"), UnusedControl(name="Pay", why="covered")),
    screens=(ExploredScreen(path=""), ExploredScreen(path="Open A-1, then Refund")),
)


def failed_step(*others, file="gate.toml", **fields):
    step = failing("steps", steps=STEPS, source=SourceLine(file=file, line=14), **fields)
    return run_of(app("a", step, *others, checks=("no-crash", "steps")))


@pytest.mark.parametrize(("blocking", "kind"), [(True, Failure), (False, Skipped)])
def test_each_step_is_a_junit_case_that_fails_only_where_it_blocks(blocking, kind):
    (suite,) = JUnitXml.fromstring(junit_xml(failed_step(blocking=blocking)).encode())
    assert [(case.name, *map(type, case.result)) for case in suite] == [
        ("no-crash",),
        ("steps", kind),
        ("step 1: click a",),
        ("step 2: click b", kind),
        ("step 3: click c", Skipped),
    ]


def test_an_annotation_has_the_line_by_its_path_in_the_repository(tmp_path, monkeypatch):
    (tmp_path / "a,b").mkdir()
    monkeypatch.chdir(tmp_path / "a,b")
    (inside,) = annotation_lines(failed_step(), str(tmp_path))
    (outside,) = annotation_lines(failed_step(file="../../gate.toml"), str(tmp_path))
    assert inside.startswith("::error file=a%2Cb/gate.toml,line=14,title=steps")
    assert outside.startswith("::error title=steps")


def test_a_step_that_follows_from_a_crash_still_shows_its_line():
    run = failed_step(failing("no-crash"), caused_by="no-crash")
    (annotation,) = annotation_lines(run)
    assert annotation.startswith("::error file=gate.toml,line=14,title=no-crash")
    assert "steps (gate.toml:14)" in results_text(run)
    assert stdout_json(run)["checks"][1]["source"] == {"file": "gate.toml", "line": 14}


def test_a_step_that_a_cover_stops_under_every_host_is_listed_under_the_cover():
    same = {"steps": STEPS, "causes": (Cause(fingerprint="1", label="It is covered by #veil."),)}
    steps = [*failing("steps", caused_by="controls", **same), *failing("steps", ["grok"], **same)]
    run = run_of(app("a", failing("controls"), steps, profiles=TWO, checks=("controls", "steps")))
    (annotation,) = annotation_lines(run)
    assert annotation.startswith("::error title=controls")


@pytest.mark.parametrize("write", [results_text, summary_markdown, report_html])
def test_every_report_counts_the_controls_and_says_why_not_the_rest(write):
    text = " ".join(write(run_of(app("a", explored=EXPLORED))).split())
    assert [it for it in ("14 of 16 controls used", "Export", "disabled", "covered") if it not in text] == []


def test_many_gaps_take_few_lines_and_the_rest_are_counted():
    apps = [app(f"v{n}", untested=tuple(f"gap {n}.{m}" for m in range(30))) for n in range(20)]
    text = " ".join(results_text(run_of(*apps), verbose=True).split())
    assert text.count("Not fully tested") == 7
    assert "gap 0.3; and 26 more gaps" in text and "420 more gaps" in text
