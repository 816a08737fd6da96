"""Interactive users, held to what can be worked out by hand."""

import json
import math
from dataclasses import replace

import pytest

from vmq.cli.main import run
from vmq.model.resources import Resources
from vmq.model.units import DAY_S, HOUR_S
from vmq.scheduling.snapshot import Host
from vmq.simulation.interactive import Population, find_capacity, simulate_users

HOST = Host(name="a", size=Resources(8, 4096, 2**40), save_mib_s=512, restore_mib_s=512)
FOUR_AT_ONCE = Population(hosts=(HOST,), vm=Resources(1, 1024), suspend_idle_s=1800)
CLUSTER = ["simulate", "--hosts=1", "--host-cpus=4", "--host-memory=8G"]


def test_with_room_for_all_a_wake_takes_the_time_to_restore():
    waits = simulate_users(replace(FOUR_AT_ONCE, duration_s=20 * DAY_S), 4)
    assert (waits.median_wait_s, waits.p95_wait_s) == pytest.approx((2, 2))
    assert waits.sessions == pytest.approx(4 * 20 * 24 / 5, rel=0.1)
    assert waits.wakes / waits.sessions == pytest.approx(math.exp(-0.5 / 4), abs=0.04)
    assert waits.occupancy == pytest.approx((1 + 4 * (1 - math.exp(-0.5 / 4))) / 5, rel=0.1)


def test_a_crowded_host_is_as_full_as_the_finite_source_queue_says():
    """With suspension at once and for free, this is the M/M/c queue with N customers."""
    users, room, load = 16, 4, 1 / 4
    weights = [1.0]
    for wanting in range(1, users + 1):
        weights.append(weights[-1] * (users - wanting + 1) * load / min(wanting, room))
    busy = sum(min(wanting, room) * weight for wanting, weight in enumerate(weights))

    waits = simulate_users(replace(FOUR_AT_ONCE, suspend_idle_s=1, duration_s=10 * DAY_S), users)
    assert waits.occupancy == pytest.approx(busy / sum(weights) / room, rel=0.06)
    assert waits.p95_wait_s > 600


def test_the_capacity_is_the_last_number_that_meets_the_limit():
    tried = []
    best = find_capacity(FOUR_AT_ONCE, 120, tried.append)
    assert FOUR_AT_ONCE.room < best.users < FOUR_AT_ONCE.room / FOUR_AT_ONCE.awake_fraction
    (next_up,) = (each for each in tried if each.users == best.users + 1)
    assert best.p95_wait_s <= 120 < next_up.p95_wait_s
    assert find_capacity(FOUR_AT_ONCE, 1) is None


def test_vms_that_never_fall_idle_leave_room_for_nobody_else():
    never = replace(FOUR_AT_ONCE, suspend_idle_s=1000 * HOUR_S)
    assert find_capacity(never).users == never.room


def test_a_seed_gives_the_same_figures_and_another_gives_others(capsys):
    def figures(seed):
        assert run([*CLUSTER, "--suspend-idle=30m", "--users=6", f"--seed={seed}", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    assert figures(1) == figures(1) != figures(2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "either a FILE or --suspend-idle"),
        ("jobs.csv --suspend-idle=1h", "either a FILE or --suspend-idle"),
        ("--suspend-idle=0s", "--suspend-idle must be more than 0"),
        ("--suspend-idle=1h --memory=16G", "no host has room for one VM"),
        ("--suspend-idle=1h --users=many", "not a number of users"),
        ("--suspend-idle=1h --users=9000000", "over 1,000,000 sessions"),
    ],
)
def test_bad_options_are_named(capsys, options, message):
    assert run([*CLUSTER, *options.split()]) != 0
    assert message in capsys.readouterr().err
