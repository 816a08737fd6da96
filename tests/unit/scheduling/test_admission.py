"""What is refused on submission, and the checks between passes."""

import pytest

from tests.unit.scheduling.builders import (
    accepted,
    cluster,
    host,
    job,
    running,
    waiting,
)
from vmq.model.jobs import Quota
from vmq.model.projects import Right, Terms
from vmq.model.resources import Resources
from vmq.scheduling.admission import admit, needs_timeline
from vmq.scheduling.checks import (
    check_extension,
    check_maintenance,
    check_private_quotas,
    check_start,
    choose_host,
    quote,
)
from vmq.scheduling.decisions import Accepted, Cause
from vmq.scheduling.snapshot import Maintenance


@pytest.mark.parametrize(
    ("new", "text"),
    [
        (
            waiting(1, size=Resources(1, 65536)),
            "it needs 64 GiB of memory; the largest host has 1.95 GiB",
        ),
        (waiting(1, count=5), "it needs 5 x 1 vCPU; even empty, the hosts hold 4 such VMs"),
        (waiting(1, count=3, apart=True), "it needs 3 hosts for --apart, and only 2 can run it"),
        (waiting(1, host="z"), "there is no host z"),
        (waiting(1, where="gpu"), "no host matches --where 'gpu'"),
        (
            waiting(1, size=Resources(1, 1, 0, (("gpu", 1),))),
            "it needs gpu, which no host or pool has",
        ),
        (waiting(1, count=2, project="q"), "it needs 2 vCPUs; the cap of project q is 1"),
        (waiting(1, quota=Quota.PRIVATE), "project p has no private quota"),
        (waiting(1, at=-100), "is in the past"),
        (waiting(1, 600, deadline=500), "it may run for 10m, and so cannot end by"),
    ],
)
def test_what_can_never_run_is_refused_with_the_figures(new, text):
    assert text in admit(cluster(projects={"q": Terms(max_cpus=1)}), new, 0, admin=True).reason.text


@pytest.mark.parametrize("hosts", [[], [host("a", working=False)]])
def test_an_ordinary_job_is_queued_while_no_host_works(hosts):
    assert not needs_timeline(job(1))
    assert admit(cluster(hosts), waiting(1), 0, admin=False) == Accepted()


@pytest.mark.parametrize(
    ("right", "options"),
    [
        (Right.AT, {"at": 50}),
        (Right.NOW, {"immediate": True}),
        (Right.DEADLINE, {"deadline": 5000}),
        (Right.NO_PREEMPT, {"preemptible": False}),
    ],
)
def test_each_option_that_skips_the_queue_needs_its_right(right, options):
    new = waiting(1, **options)
    assert f"no right to --{right}" in admit(cluster(), new, 0, admin=False).reason.text
    granted = cluster(projects={"p": Terms(rights=(right,))})
    assert isinstance(admit(granted, new, 0, admin=False), Accepted)


def test_rights_have_limits():
    terms = Terms(rights=(Right.AT,), max_advance_s=3600, max_reserved_cpu_hours=1.5)
    snapshot = accepted(cluster(projects={"p": terms}), waiting(1, 3600, at=50))
    assert "at most 1h ahead" in admit(snapshot, waiting(2, at=4000), 0, admin=False).reason.text
    assert "vCPU-hours" in admit(snapshot, waiting(2, 3600, at=50), 0, admin=False).reason.text
    assert isinstance(admit(snapshot, waiting(2, 1800, at=50), 0, admin=False), Accepted)


def test_an_extension_may_reach_a_slot_but_not_cross_it():
    snapshot = accepted(cluster("a", active=[running(9, "a", 100)]), waiting(1, count=2, at=500))
    assert check_extension(snapshot, 9, 400, 0) is None
    assert check_extension(snapshot, 9, 401, 0).reason.cause is Cause.RESERVED


def test_an_outside_scheduler_may_jump_the_queue_but_not_overbook():
    snapshot = cluster(waiting=[waiting(1, count=4), waiting(2, count=2)], active=[running(9, "a")])
    assert check_start(snapshot, 2, ("a", "b"), 0) is None
    assert check_start(snapshot, 2, ("a", "a"), 0).reason.cause is Cause.CPUS
    assert check_start(snapshot, 2, ("a", "z"), 0).reason.text == "host z does not exist"


def test_a_migration_takes_no_other_jobs_slot():
    snapshot = accepted(cluster("abc"), waiting(1, count=2, at=500, host="b"))
    away = {"exclude": frozenset("a")}
    assert choose_host(snapshot, waiting(9), 0, **away) == "c"
    assert choose_host(snapshot, waiting(9), 0, **away, only="b").reason.cause is Cause.RESERVED
    assert choose_host(snapshot, waiting(9, size=Resources(disk_mib=5)), 0, **away, only="b") == "b"


def test_maintenance_waits_for_a_job_that_cannot_be_suspended():
    snapshot = cluster(active=[running(8, "a", 900), running(9, "b", 900, preemptible=False)])
    assert check_maintenance(snapshot, Maintenance("a", 500, 600), 0) is None
    assert check_maintenance(snapshot, Maintenance("b", 500, 600), 0).earliest == 900


def test_private_quotas_may_not_exceed_the_cluster():
    assert check_private_quotas(cluster(projects={"p": Terms(private_cpus=4)})) is None
    refusal = check_private_quotas(cluster(projects={"p": Terms(private_cpus=5)}))
    assert (
        refusal.reason.text == "the private quotas would come to 5 vCPUs; the cluster has 4 vCPUs"
    )


def test_a_busier_cluster_quotes_a_higher_cost():
    loads = ([], [running(9, "a", 70)], [running(9, "aa", 70)])
    idle, half, full = (quote(cluster("a", active=load), waiting(1), 0) for load in loads)
    assert 0 <= idle.cost < half.cost < full.cost <= 1
    assert (half.estimated_start, full.estimated_start) == (0, 70)
