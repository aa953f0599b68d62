"""The committed evidence is current and small, and is judged as it was pinned."""

import lzma
import re

import pytest

from mcp_app_debug.judge.blame.table import TABLE
from mcp_app_debug.judge.checks import all_checks
from tests.end_to_end.fixture import Fixture
from tests.golden import archive, recording
from tests.golden.blame_rows import rows_fired
from tests.golden.recording import FOLDER, GROUP, Recording, all_recordings
from tests.golden.summary import summary

pytestmark = GROUP
RECORDINGS = all_recordings()
ROWS_THAT_NO_FIXTURE_REACHES = {
    "starved-machine",
    "spent-token",
    "further-mount-refused",
    "empty-missed-early-result",
    "doubtful-after-failure",
    "doubtful-lacked-data",
    "broken-after-paints",
    "looks-of-unjudged-screen",
    "step-under-cover",
    "looks-without-data",
    "logged-refusal",
    "logged-by-a-broken-view",
    "error-of-a-spare-library",
    "error-after-the-first-crash",
}


@pytest.mark.parametrize("name", RECORDINGS)
def test_the_findings_and_the_mounts_asked_for_are_the_pinned_ones(name):
    recorded = RECORDINGS[name]
    run = recorded.judged
    unsaved = [note for note in run.notes if "were not saved" in note]
    assert unsaved == [], f"Record it again: make record NAMES={name}"
    with archive.unpacked(recorded.archive) as folder:
        now = summary(run, folder)
    assert now == recorded.golden.read_text(), "If a rule was changed on purpose: make pin, and read the diff"


def test_every_check_is_tripped_by_committed_evidence():
    cells = [cell for it in RECORDINGS.values() for app in it.judged.apps for cell in app.findings]
    tripped = {cell.check for cell in cells if cell.status in ("FAIL", "WARN", "INFO") and cell.problems}
    assert {check.id for check in all_checks()} - tripped == set()


def test_every_other_row_of_blame_settles_a_problem_in_committed_evidence():
    fired = set()
    for recorded in RECORDINGS.values():
        with archive.unpacked(recorded.archive) as folder:
            fired |= {name for path in folder.iterdir() for name in rows_fired(path)}
    assert {row.name for row in TABLE} - fired == ROWS_THAT_NO_FIXTURE_REACHES


def test_every_file_belongs_to_a_recording_and_together_they_stay_small():
    files = set(FOLDER.iterdir())
    assert files == {path for it in RECORDINGS.values() for path in (it.archive, it.golden)}
    assert sum(path.stat().st_size for path in files) < 2_000_000


def test_no_evidence_holds_a_path_of_the_machine_that_recorded_it():
    path = re.compile(rb"[\"' ]/(?:home|Users|root|tmp|private|var|work)/")
    archives = FOLDER.glob("*.tar.xz")
    assert [it.name for it in archives if path.search(lzma.decompress(it.read_bytes()))] == []


def test_a_fixture_that_was_changed_or_added_asks_to_be_recorded(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "FOLDER", tmp_path)
    monkeypatch.setattr(recording, "_DECLARED", {})
    before = Recording("trial", [Fixture("same"), Fixture("edited")])
    archive.pack(tmp_path, before.archive, before.sources(), pictures=False)
    after = Recording("trial", [Fixture("same"), Fixture("edited", "display-only"), Fixture("new")])

    assert before.outdated() == []
    with pytest.raises(pytest.fail.Exception, match=r"for: edited, new\.\n.*make record NAMES=trial"):
        _ = after.judged
