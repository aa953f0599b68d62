"""The check sizing."""

import pytest

from mcp_app_debug.evidence.artifacts.layout import Narrow
from tests.judge.checks.builders import sized
from tests.judge.evidence import (
    mount,
    outcome,
    picture,
)


@pytest.mark.parametrize(
    ("seen", "profile", "status"),
    [
        (sized(150, 154), "spec", "PASS"),
        (sized(150, 155), "spec", "FAIL"),
        (sized(695, 900), "chatgpt", "PASS"),
        (sized(40, 900, 40), "spec", "FAIL"),
        (sized(400, 2000, 400), "spec", "PASS"),
        (sized(800, 800, 800), "cursor", "PASS"),
        (sized(800, 801, 801), "cursor", "INFO"),
        (sized(800, 1601, 1601), "cursor", "INFO"),
        (Narrow(picture("a", width=267, scroll_width=320)), "spec", "INFO"),
        (Narrow(picture("a", width=320, scroll_width=324)), "spec", "PASS"),
        (Narrow(picture("a", width=320, scroll_width=325)), "spec", "WARN"),
    ],
)
def test_sizing_allows_four_pixels_and_follows_the_hosts_container(seen, profile, status):
    assert outcome("sizing", profile=profile, main=mount(seen)).status == status
