"""The manual names every check, host and descriptor key."""

import re
from pathlib import Path
from typing import get_args

from mcp_app_debug.browser.scenarios import SCENARIOS
from mcp_app_debug.checks import all_checks
from mcp_app_debug.hosts import descriptor
from mcp_app_debug.hosts.catalog import builtin_names, load_profile

DOCS = Path(__file__).parents[2] / "docs"
CHECKS, PROFILES = (DOCS / "checks.md").read_text(), (DOCS / "profiles.md").read_text()


def undocumented(names, page):
    return [name for name in names if f"`{name}`" not in page]


def test_every_check_has_a_heading_whose_anchor_is_its_id():
    assert sorted(re.findall(r"^### (.*)$", CHECKS, re.MULTILINE)) == sorted(
        check.id for check in all_checks()
    )


def test_every_further_mount_is_documented():
    alone = {name for name, scenario in SCENARIOS.items() if not scenario.parts}
    assert undocumented(alone - {"main"}, CHECKS + (DOCS / "exploration.md").read_text()) == []


def test_every_descriptor_key_and_method_is_documented():
    models = (
        descriptor.Profile,
        descriptor.Csp,
        descriptor.Container,
        descriptor.ClientInfo,
        descriptor.Provenance,
    )
    keys = [field.alias for model in models for field in model.model_fields.values()]
    assert (
        undocumented([*keys, *get_args(descriptor.ViewRequest), *get_args(descriptor.HostMessage)], PROFILES)
        == []
    )


def test_every_host_has_a_row_with_the_dates_of_its_evidence_and_its_disputes():
    for name in builtin_names():
        profile, rows = (
            load_profile(name),
            " ".join(re.findall(rf"^\| `{name}` \|.*", PROFILES, re.MULTILINE)),
        )
        assert all(evidence.date in rows for evidence in profile.evidence), name
        assert undocumented(profile.disputed, rows) == []


def test_the_example_descriptor_loads(tmp_path):
    path = tmp_path / "ours.json"
    path.write_text(re.search(r"```json\n(.*?)```", PROFILES, re.DOTALL)[1])
    assert load_profile(path).container.width == 480
