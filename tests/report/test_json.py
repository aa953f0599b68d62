import json

from mcp_app_debug.report.json_shapes import report_json, stdout_json
from mcp_app_debug.report.json_text import json_text
from tests.report.runs import CHECKS, TWO, URL, aborted, app, failing, never_connects, run_of, warning


def picked(value, *keys):
    return [value[key] for key in keys]


def test_without_a_profile_it_is_a_list_of_checks():
    shape = stdout_json(never_connects(["spec"]))
    assert picked(shape, "schemaVersion", "server", "tool", "mode") == [1, URL, "stock", "trusted"]
    assert picked(shape, "passed", "failed", "warned", "skipped") == [2, 2, 1, 1]
    assert shape["checks"][0] == {
        "id": "resource-uri",
        "title": "Title of resource-uri",
        "pass": True,
        "status": "pass",
        "detail": "fine in 40 ms",
        "ms": 40,
        "tool": "stock",
    }
    assert [(check["status"], check["pass"], check.get("causedBy")) for check in shape["checks"][1:5]] == [
        ("warn", True, None),
        ("fail", False, None),
        ("fail", False, "ui-initialize"),
        ("skip", True, "ui-ready"),
    ]
    assert "matrix" not in shape


def test_with_a_profile_it_is_a_matrix_and_evidence():
    limit = failing("sizing", ["grok"], blocking=False, host_limit=True)
    shape = stdout_json(run_of(app("a", failing("csp", ["grok"]), limit, profiles=TWO), profile="grok"))
    assert picked(shape, "verdict", "profile") == ["APP-OK-HOST-SUSPECT", "grok"]
    fine, bad = ["PASS", "PASS"], ["PASS", "FAIL"]
    assert shape["matrix"] == {
        "checks": list(CHECKS),
        "profiles": ["spec", "grok"],
        "cells": [fine, bad, fine, fine, bad, fine],
    }
    assert len(shape["evidence"]) == 12
    assert [entry for entry in shape["evidence"] if "blocking" in entry] == [
        {
            "check": "csp",
            "profile": "grok",
            "observation": "FAIL: csp broke.",
            "timestampMs": None,
            "rawMessages": ["+5ms browser csp frame"],
            "tool": "a",
            "why": "Users see nothing.",
            "fix": "mend csp.",
            "blocking": True,
        }
    ]
    assert "checks" not in shape


def test_the_top_level_holds_the_worst_of_each_check_and_apps_hold_their_own():
    accepted = app("a", failing("csp", blocking=False, accepted=True), warning("sizing"))
    shape = stdout_json(run_of(accepted, app("b", failing("csp")), app("c")))
    assert [(c["id"], c["status"], c["tool"]) for c in shape["checks"] if c["status"] != "pass"] == [
        ("csp", "fail", "b"),
        ("sizing", "warn", "a"),
    ]
    assert [(one["tool"], one["checks"][1]["status"], one["blocking"]) for one in shape["apps"]] == [
        ("a", "fail", 0),
        ("b", "fail", 1),
        ("c", "pass", 0),
    ]


def test_a_failed_run_has_no_verdict_and_says_why():
    shape = stdout_json(aborted())
    assert picked(shape, "verdict", "exitCode", "checks", "passed") == [None, 2, [], 0]
    assert picked(shape["error"], "cause", "nextStep") == ["The server went away.", "Start it again."]


def test_report_json_holds_every_field_of_stdout():
    for run in (never_connects(), never_connects(["spec"])):
        stored, printed = (json.loads(json_text(shape(run))) for shape in (report_json, stdout_json))
        assert printed.pop("apps")[0].items() <= stored["apps"][0].items()
        assert printed.items() <= stored.items()
        assert {"checks", "matrix", "evidence", "catalog", "hosts"} <= stored.keys()


def test_numbers_that_json_lacks_become_null():
    assert json_text({"a": [float("nan"), float("inf")], "b": "NaN"}) == '{"a":[null,null],"b":"NaN"}'
