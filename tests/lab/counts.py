"""The counts that `tick` and the lab's Linux guest print, from 0 at each boot."""

import re

from tests.lab.waiting import wait_for


def counts_in(output):
    found = re.findall(r"\b(tick|count) ([0-9a-f]+)\r*\n", output)
    return [int(digits, 16 if word == "tick" else 10) for word, digits in found]


def wait_for_more(read_counts, vm):
    """Return `read_counts(vm)` once the guest has printed more than it has by now."""
    before = len(read_counts(vm))
    return wait_for(lambda: len(now := read_counts(vm)) > before and now, f"{vm} to print")


def assert_unbroken(counts):
    """The guest booted once, and nothing that it printed was lost or repeated."""
    assert counts == list(range(len(counts)))
