"""Both ends at once: the scan judges the probe app while the probe app judges the scan."""

import json

import pytest

from mcp_app_debug.hosts.catalog import load_profile
from tests.end_to_end.outcome import ONE_MOUNT
from tests.support.command import COMMAND, run_command
from tests.tools.host.knobs import observed
from tests.tools.host.running import CHECK_IDS, ids_with, running_host


@pytest.mark.corpus
def test_the_scan_and_the_fixture_pass_each_other_over_stdio(tmp_path):
    scan = run_command("--json", "--stdio", "--", COMMAND, "host", "--stdio", "--report-dir", tmp_path)

    statuses = {check["id"]: check["status"] for check in json.loads(scan.stdout)["checks"]}
    assert (scan.returncode, statuses["tool-call"]) == (0, "pass")
    assert not {"fail", "warn"} & set(statuses.values()), scan.stdout
    assert ids_with("pass", json.loads((tmp_path / "report.json").read_text())) == CHECK_IDS


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("measured")
    with running_host("--save-profile", folder / "host.json", "--report-dir", folder) as host:
        # The probe prints all that it is sent, so any other result or context rightly changes its screen.
        scan = run_command(host.url, "--profile", "vscode,claude-web", "--json", *ONE_MOUNT)
        host.stop()
    return folder, json.loads(scan.stdout)["matrix"]


@pytest.mark.xdist_group("measured")
def test_measuring_trips_only_the_checks_that_it_must(measured):
    folder, matrix = measured
    assert ids_with("pass", json.loads((folder / "report.json").read_text())) == CHECK_IDS
    tripped = {
        (check, profile)
        for check, row in zip(matrix["checks"], matrix["cells"], strict=True)
        for profile, cell in zip(matrix["profiles"], row, strict=True)
        if cell in ("FAIL", "WARN")
    }
    # That host ignores the origin that the beacon declares, as it would any app's.
    assert tripped == {("resource-csp-effective", "claude-web")}


@pytest.mark.xdist_group("measured")
@pytest.mark.parametrize("name", ["vscode", "claude-web"])
def test_the_saved_descriptor_matches_the_profile_on_every_observed_knob(measured, name):
    saved = load_profile(measured[0] / f"host.{name}.json")
    pairs = observed(saved, load_profile(name))
    body = ["body { margin: 0px; padding: 0px 20px; font-size: 13px; }"] if name == "vscode" else []

    assert pairs.pop("injectedCss")[0] == body
    assert {key: pair for key, pair in pairs.items() if pair[0] != pair[1]} == {}
    assert pairs.keys() >= {
        *("platform", "omittedContextFields", "wrapsMessageListeners", "container.unannouncedWidth"),
        *("sandboxTokens", "csp.baseUri", "appliesResourceCsp", "permissions", "displayModes"),
        *("container.width", "container.maxHeight", "container.minHeight", "container.initialHeight"),
        *("toolInfo", "sendsDataBeforeInitialized", "userAgent", "methods.tools/call", "droppedResultFields"),
    }
    # The probe sends no message to the chat, and takes the host's word for it.
    unclaimed = {"ui/message"} if name == "vscode" else set()
    assert set(saved.methods) == set(load_profile(name).methods) - unclaimed
