"""Which of the tools that share a view are tested in full."""

import pytest

from mcp_app_debug.scanning.shared_views import TriedInFull
from tests.judge.evidence import RESULT, model_call

ROWS = {"rows": [{"id": 1, "note": None}]}


@pytest.mark.parametrize(
    ("results", "stand_ins"),
    [
        ([ROWS, {"rows": [{"id": 2}, {"id": 3}]}, {"rows": []}], [None, "0", "0"]),
        ([ROWS, {"rows": [{"id": 2, "chart": []}]}, {"rows": [{"chart": []}]}], [None, None, "1"]),
        ([{"view": "list", "title": "a"}, {"view": "map", "title": "a"}, {"view": "map"}], [None, None, "1"]),
        ([{"a": 1}, {"b": 1}, {"c": 1}, {"d": 1}], [None, None, None, "0"]),
    ],
    ids=["other values", "other fields", "another screen by name", "at most three"],
)
def test_a_tool_is_tested_in_full_if_its_result_has_a_new_shape(results, stand_ins):
    tried, found = TriedInFull(), []
    for number, data in enumerate(results):
        call = model_call(RESULT | {"structuredContent": data})
        found.append(tried.standing_in_for(call))
        tried = tried.after(str(number), call)

    assert found == stand_ins
