"""The pace, against limiters on a clock of the test's own."""
import random
from types import SimpleNamespace

import pytest

from spiders_project.crawl.hosts import pace as pace_module
from spiders_project.crawl.hosts.pace import Pace

QUICKEST, COST_OF_A_REFUSAL = 0.002, 0.05


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(pace_module, "time", clock)
    return clock


def ask(pace, clock, requests, is_refused):
    """Returns the successes a second, and the share of requests that was refused."""
    began, refused = clock.now, 0
    for _ in range(requests):
        clock.now += max(pace.gap, QUICKEST)
        if is_refused():
            refused, sent_at = refused + 1, clock.now
            clock.now += COST_OF_A_REFUSAL
            pace.note_refusal(sent_at)
        else:
            pace.note_success()
    return (requests - refused) / (clock.now - began), refused / requests


def limiter(clock, rate, burst):
    free_at = 0.0

    def is_refused():
        nonlocal free_at
        if clock.now < free_at - burst / rate:
            return True
        free_at = max(free_at, clock.now) + 1 / rate

    return is_refused


@pytest.mark.parametrize("burst", [0, 3, 50])
@pytest.mark.parametrize("rate", [1, 5, 20, 60])
def test_a_limiters_rate_is_found_and_kept(clock, rate, burst):
    reached, refused = ask(Pace(8), clock, 1000, limiter(clock, rate, burst))
    assert reached >= 0.7 * rate and refused <= 0.2


def test_a_pause_is_not_taken_for_the_limiters_rate(clock):
    pace = Pace(8)
    ask(pace, clock, 8, lambda: False)
    sent_at, clock.now = clock.now, clock.now + 1  # Retry-After
    pace.note_success()
    pace.note_refusal(sent_at)
    assert pace.gap < 0.03


def test_the_pace_comes_back_when_the_limit_has_gone(clock):
    pace = Pace(8)
    ask(pace, clock, 200, limiter(clock, 20, 3))
    assert pace.gap
    ask(pace, clock, 3000, lambda: False)
    assert not pace.gap


@pytest.mark.parametrize("share", [0.02, 0.1])
def test_failures_at_random_do_not_slow_the_crawl_without_end(clock, share):
    chance = random.Random(1)
    assert ask(Pace(8), clock, 5000, lambda: chance.random() < share)[0] > 10


def test_timeouts_narrow_the_connections_and_successes_widen_them(clock):
    pace = Pace(8)
    pace.note_timeout(0.5)
    pace.note_timeout(0.5)  # under way at the same time
    assert pace.connections == 4
    ask(pace, clock, 50, lambda: False)
    assert pace.connections == 8


def test_two_outages_are_not_taken_for_a_limiter(clock):
    pace = Pace(8)
    for _ in range(2):
        ask(pace, clock, 3, lambda: False)
        clock.now += 4
        pace.note_recovery(was_refusing=True)
    assert ask(pace, clock, 300, lambda: False)[0] > 3
