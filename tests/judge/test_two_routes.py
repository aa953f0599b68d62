"""A difference between two routes counts only if it is the same one in both rounds of mounts."""

import pytest

from mcp_app_debug.evidence.artifacts.lifecycle import EmptyResult
from tests.judge.evidence import mount, outcome, picture

ALL = ("Attic", "Cellar", "Garage")
FRAME = {"headings": ("Rooms",), "labels": ("Refresh",)}


def rooms(*names):
    return picture("Tokyo", "21 °C", *names)


@pytest.mark.parametrize(
    ("at_once_again", "late", "late_again", "status"),
    [
        (ALL, ("Attic",), ("Attic",), "WARN"),
        (ALL, ("Attic",), ALL, "PASS"),
        (("Attic",), ("Attic",), ("Attic",), "PASS"),
        (ALL, ("Attic",), ("Cellar",), "PASS"),
        (("Hall", "Kitchen"), ("Attic",), ("Attic",), "PASS"),
    ],
    ids=["both times", "once", "by either route", "another each time", "from random lists"],
)
def test_text_that_a_late_result_lacks(at_once_again, late, late_again, status):
    further = {
        "at-once-again": mount(screen=rooms(*at_once_again)),
        "late": mount(screen=rooms(*late)),
        "late-again": mount(screen=rooms(*late_again)),
    }
    found = outcome("delivery", main=mount(screen=rooms(*ALL)), further=further)
    assert found.status == status, found.detail


@pytest.mark.parametrize(
    ("after", "status"),
    [
        (picture("That could not be read."), "INFO"),
        (picture("Rooms", "No data", headings=("Rooms",)), "INFO"),
        (picture("Rooms", "No data", "Refresh", **FRAME), "PASS"),
        (picture("Tokyo", "21 °C"), "PASS"),
    ],
    ids=["the whole screen", "all but a title", "only the data", "not the result"],
)
@pytest.mark.parametrize("rows", [0, 1, 30])
def test_what_an_empty_result_replaces_however_many_rows_there_were(after, status, rows):
    before = picture("Rooms", "Tokyo", "21 °C", *(f"Room {n}" for n in range(rows)), "Refresh", **FRAME)
    late = mount(EmptyResult(before, after), screen=before)
    found = outcome("delivery", main=mount(screen=before), further={"late": late, "late-again": late})
    assert found.status == status, found.detail
