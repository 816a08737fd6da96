"""A job's variables and user data last as long as it may run, and no longer."""

import pytest

from tests.lab import memory_database
from vmq.model.commands import Command
from vmq.model.units import DAY_S, WEEK_S

SECRETS = {"a secret variable", "secret user data"}
BUILD = {
    "image": "debian",
    "command": Command(argv=("make",), env={"TOKEN": "a secret variable"}),
    "user_data": "secret user data",
}


@pytest.fixture
def cluster(make_cluster):
    """No job can be retried. `test_results.py` covers that."""
    cluster = make_cluster(2, memory="256M", settings={"timing": {"retry_window": "0s"}})
    cluster.add_image("debian")
    return cluster


def secrets_in(anything):
    return {secret for secret in SECRETS if secret in str(anything)}


def stored(cluster):
    return secrets_in(list(memory_database.raw(cluster.plane.database).iterdump()))


def secrets_of(order):
    return secrets_in([order.vm.user_data, order.vm.command.env])


def test_they_go_when_the_command_is_over_and_the_command_is_still_shown(cluster):
    cluster.run("build", **BUILD)
    assert stored(cluster) == SECRETS
    cluster.finish("build")
    assert (cluster.state("build"), cluster.job("build").command) == ("done", ("make",))
    assert stored(cluster) == secrets_in(cluster.backup()) == set()
    cluster.assert_empty()  # and so the seed is gone


def test_they_go_with_a_job_that_never_ran(cluster):
    cluster.submit("build", **BUILD)
    cluster.act("build", "destroy")
    assert stored(cluster) == set()


def test_a_job_that_can_be_started_again_is_started_with_them(cluster):
    cluster.run("build", **BUILD)
    cluster.crash("build")
    cluster.deliver()
    assert cluster.state("build") == "failed"
    cluster.act("build", "start")
    cluster.deliver()
    assert (cluster.broker.sent[-1].action, cluster.state("build")) == ("start", "running")
    assert secrets_of(cluster.broker.sent[-1]) == SECRETS


def test_they_go_with_the_last_disk_of_a_job_that_failed(cluster):
    cluster.run("build", count=2, **BUILD)
    cluster.power_off("build-0")
    cluster.crash("build-1")
    cluster.deliver()
    cluster.advance(DAY_S - 60, step_s=DAY_S)
    assert stored(cluster) == SECRETS
    cluster.advance(120, step_s=120)
    assert stored(cluster) == set()


def test_a_kept_job_has_them_until_it_is_destroyed(cluster):
    cluster.run("build", keep=True, **BUILD)
    cluster.power_off("build")
    cluster.advance(WEEK_S, step_s=WEEK_S)
    assert (cluster.state("build"), stored(cluster)) == ("stopped", SECRETS)
    cluster.act("build", "destroy")
    cluster.deliver()
    assert stored(cluster) == set()


def test_the_order_that_sweeps_a_fenced_host_has_none(cluster):
    cluster.run("build", host="a", **BUILD)
    cluster.hosts["a"].cut_off()
    cluster.advance(90, step_s=15)
    cluster.fence("a")
    cluster.act("build", "destroy")
    cluster.advance(60, step_s=15)
    assert (cluster.state("build"), stored(cluster)) == ("failed", set())
    assert (cluster.broker.sent[-1].host, secrets_of(cluster.broker.sent[-1])) == ("a", set())
