"""With no configuration, the gate finds faults that others reported in public, and passes each fixed twin."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

import pytest

from tests.corpus.reported import servers
from tests.support.app_server import AppServer
from tests.support.command import run_command

pytestmark = pytest.mark.corpus


@dataclass(frozen=True)
class Report:
    address: str
    server: Callable[[bool], AppServer]
    status: str
    check: str
    says: str
    """What the finding that names the fault says, or would say."""
    known_miss: str = ""


DEAD_LINK = Report(
    "https://github.com/github/github-mcp-server/pull/2593",
    servers.plain_link_after_a_write,
    "WARN",
    "browser-apis",
    "new-tab link",
    known_miss="The link is behind a write that has no outputSchema to build an answer from.",
)
REPORTS = (
    Report(
        "https://github.com/qdonnars/ohmywind/pull/78",
        servers.client_info_in_handshake,
        "FAIL",
        "ui-initialize",
        "appInfo is missing",
    ),
    Report(
        "https://github.com/atlassian/atlassian-mcp-server/issues/235",
        servers.undeclared_script_origin,
        "FAIL",
        "csp",
        "script-src blocked .*card.js",
    ),
    Report(
        "https://github.com/anthropics/claude-ai-mcp/issues/729",
        servers.undeclared_extension,
        "WARN",
        "ui-extension-declared",
        "capabilities.extensions",
        known_miss="It is only noted, since most real servers omit it.",
    ),
    Report(
        "https://github.com/antonio-ivanovski/spliit-cloud/pull/93",
        servers.own_origin_as_domain,
        "FAIL",
        "ui-domain",
        "not in Claude's form",
    ),
    Report(
        "https://github.com/usalu/semio/issues/1113",
        servers.diagram_never_measured,
        "WARN",
        "paints",
        "blank|no size",
    ),
    Report(
        "https://github.com/tableau/tableau-mcp/pull/685",
        servers.empty_result_after_the_real_one,
        "WARN",
        "delivery",
        'carries nothing.*shows only "The chart could not be read',
        known_miss="It is only noted, since a quarter of real apps do the same.",
    ),
    Report(
        "https://github.com/PrefectHQ/fastmcp/issues/5041",
        servers.app_only_tool_unlisted,
        "FAIL",
        "tool-visibility",
        "contacts_page.*not in tools/list",
    ),
    Report(
        "https://github.com/modelcontextprotocol/ext-apps/issues/413",
        servers.only_window_openai,
        "FAIL",
        "no-crash",
        "toolOutput",
    ),
    Report(
        "https://github.com/akutishevsky/nutrition-mcp/pull/37",
        servers.height_never_reported,
        "FAIL",
        "sizing",
        "never reports its size",
    ),
    DEAD_LINK,
)
each_report = pytest.mark.parametrize("report", REPORTS, ids=lambda report: report.server.__name__)


def scan(report, folder, *flags, fixed):
    """The exit code, and the statuses of the findings that name the report's fault."""
    with report.server(fixed).serving() as url:
        finished = run_command(url, "--profile", "all", "--no-video", "--report-dir", folder, *flags)
    (app,) = json.loads((folder / "report.json").read_text())["apps"]
    roots = [it for it in app["findings"] if it["check"] == report.check and not it["causedBy"]]
    statuses = {it["status"] for it in roots if re.search(report.says, it["detail"])}
    return finished.returncode, statuses & {"FAIL", "WARN"}


@each_report
def test_a_broken_app_is_caught_unless_it_is_a_known_miss(report, tmp_path):
    exit_code, statuses = scan(report, tmp_path, fixed=False)
    if report.known_miss:
        assert (exit_code, statuses) == (0, set()), "It is caught now: delete its known_miss."
        pytest.xfail(report.known_miss)
    assert report.status in statuses
    assert exit_code == (1 if report.status == "FAIL" else 0)


@each_report
def test_a_fixed_twin_is_not_blocked_and_lacks_the_finding(report, tmp_path):
    assert scan(report, tmp_path, fixed=True) == (0, set())


def test_the_link_behind_a_write_is_found_on_a_disposable_server(tmp_path):
    assert scan(DEAD_LINK, tmp_path / "broken", "--disposable", fixed=False) == (0, {"WARN"})
    assert scan(DEAD_LINK, tmp_path / "fixed", "--disposable", fixed=True) == (0, set())
