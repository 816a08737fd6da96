from types import SimpleNamespace

from vmq.messaging import rate_limit


def test_a_burst_goes_through_at_once_and_is_earned_again_by_resting(monkeypatch):
    clock = SimpleNamespace(now=100.0, monotonic=lambda: clock.now)
    clock.sleep = lambda span_s: setattr(clock, "now", clock.now + span_s)
    monkeypatch.setattr(rate_limit, "time", clock)
    limiter = rate_limit.RateLimiter(interval_s=2, burst=3)

    def times(count):
        return [limiter.wait() or clock.now for _ in range(count)]

    assert times(5) == [100, 100, 100, 102, 104]
    clock.sleep(96)
    assert times(4) == [200, 200, 200, 202]
