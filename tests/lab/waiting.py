"""Waiting for a condition, which is the only way that a test waits."""

import time


def wait_for(condition, what="the condition", timeout_s=90.0):
    """Return the first true value of `condition()`."""
    deadline, pause_s = time.monotonic() + timeout_s, 0.01
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause_s)
        pause_s = min(pause_s * 1.5, 0.25)
    return value
