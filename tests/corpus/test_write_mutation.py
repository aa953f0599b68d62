"""Plants the helpdesk's kinds of bug in real apps that write, and counts how many the gate catches."""

import functools
import json
import re

import pytest

from tests.corpus.manifest import load_app
from tests.corpus.visit import visit
from tests.corpus.write_mutations import PAST_A_WRITE
from tests.end_to_end.outcome import MORE_MOUNTS_BUT_PAINTS
from tests.support.command import COMMAND

pytestmark = [pytest.mark.corpus, pytest.mark.timeout(600)]

_NO_ANSWER = "its tool does not say what it returns, so the view is left waiting"
KNOWN_MISSES = {
    "wingman: crash after a write": _NO_ANSWER,
    "erpnext: crash after a write": _NO_ANSWER,
}


def each_planting():
    for name, planting in PAST_A_WRITE.items():
        marks = [pytest.mark.xfail(reason=KNOWN_MISSES[name], strict=True)] if name in KNOWN_MISSES else []
        yield pytest.param(planting, id=name, marks=marks)


@pytest.fixture(scope="module")
def findings_of(tmp_path_factory):
    """By check, with nothing planted if `planted` is empty."""

    @functools.cache
    def scan(view, disposable, planted):
        out = tmp_path_factory.mktemp(view.app)
        gate = [COMMAND, "--profile", "spec", "--tool", view.tool, "--no-video", "--report-dir", str(out)]
        gate += [word for check in MORE_MOUNTS_BUT_PAINTS for word in ("--skip", check)]
        if view.arguments:
            gate += ["--args", view.arguments]
        if disposable:
            gate.append("--disposable")
        assert visit(load_app(view.app), out, gate=gate, planted=planted) in (0, 1), f"See {out}."
        writes = [it for it in json.loads((out / "called.json").read_text()) if re.fullmatch(view.writes, it)]
        assert bool(writes) == disposable, writes
        (app,) = json.loads((out / "report.json").read_text())["apps"]
        return {finding["check"]: finding for finding in app["findings"]}

    return scan


@pytest.mark.parametrize("planting", list(each_planting()))
def test_a_planted_bug_gets_a_finding_that_the_real_app_lacks(planting, findings_of):
    mutation = planting.mutation
    (check,) = mutation.checks
    before = findings_of(planting.view, planting.disposable, "")[check]
    after = findings_of(planting.view, planting.disposable, planting.name)[check]
    times_before, times_after = (len(re.findall(mutation.says, it["detail"])) for it in (before, after))
    assert after["status"] in mutation.statuses and times_after > times_before, after["detail"]
