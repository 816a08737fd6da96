"""Kills each part of a highly available control plane, and then a whole node, under `vmq run`.

The tests share one site and one load, and run in order. `benchmarks/failover.py` times the same.
"""

import pytest

from tests.faults.real.failover.faults import FAULTS
from tests.faults.real.failover.load import STATUS, steady_load
from tests.faults.real.failover.site import highly_available_site

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with highly_available_site(tmp_path_factory.mktemp("lab")) as site:
        yield site


@pytest.fixture(scope="module")
def load(site):
    with steady_load(site) as load:
        yield load


@pytest.mark.parametrize("part", FAULTS)
def test_attached_runs_carry_on_and_new_ones_start_while_a_part_is_dead(site, load, part):
    site.wait_until_sound()
    with FAULTS[part](site, has_died=lambda: None):
        load.wait_until_all_carry_on()


def test_no_job_was_lost_and_no_command_ran_twice(site, load):
    attached = load.finish()
    assert set(attached.values()) == {STATUS}
    # With the balancer away, a command that has only its address cannot begin.
    refused = [run for run in load.runs if run.was_refused]
    assert {run.url for run in refused} <= {site.url}
    taken = [run for run in load.runs if not run.was_refused]
    for run in taken:
        expected = (STATUS, f"begun\n{run.name}\n", run.name)
        assert (run.status, run.output, run.fetched) == expected, run.errors
    names = sorted([*attached, *(run.name for run in taken)])
    assert load.times_run() == dict.fromkeys(names, 1)
    assert sorted(job["name"] for job in site.get("jobs?ended=true&limit=1000")) == names


def test_no_host_was_blamed_and_no_service_met_a_fault(site, load):
    assert [host["state"] for host in site.get("hosts")] == ["up", "up"]
    logs = "".join(text for log, text in site.logs().items() if log.name.startswith("vmq"))
    assert " is down:" not in logs
    assert "Traceback" not in logs


def test_doctor_says_what_the_dead_node_has_taken_with_it(site, load):
    (name,), findings = site.dead, "\n".join(site.findings())
    assert f"{name} does not answer" in findings
    assert "losing a standby would stop all writes" in findings
    assert f"cannot ask {name}:26379" in findings
