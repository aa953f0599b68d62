"""A mount ends when the view has settled, however busy it looks."""

import time

from tests.scenarios.fixture import Fixture, serving
from tests.scenarios.outcome import assert_judged, gate

NEVER_STILL = (Fixture("clock", "waiting/clock"), Fixture("animation", "waiting/animation"))
TIMEOUT = 200


def test_a_ticking_clock_and_an_endless_animation_do_not_run_to_the_timeout():
    started = time.monotonic()
    with serving(NEVER_STILL) as (_, url):
        run = gate(url, timeout=TIMEOUT)
    assert time.monotonic() - started < TIMEOUT
    for fixture in NEVER_STILL:
        assert_judged(run, fixture)
