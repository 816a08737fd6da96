"""Jobs with PCI devices under Maui, which knows nothing of devices."""

import pytest

from tests.unit.wiki.test_actions import OK, is_refused

ONE = {"gpu": 1}


@pytest.fixture(autouse=True)
def _host_with_two_gpus(cluster):
    cluster.add_host("g", gpus=2)


def test_only_jobs_whose_devices_are_free_are_idle(cluster, maui):
    jobs = [cluster.submit(devices=ONE) for _ in range(3)]
    assert [maui.state(job) for job in jobs] == ["Idle", "Idle", "Hold"]
    assert maui.record(jobs[0])["HOSTLIST"] == "g"
    assert is_refused(maui.start(jobs[0], "a"), "host a does not suit it")
    assert [maui.start(job, "g") for job in jobs[:2]] == [OK, OK]
    cluster.deliver()
    assert [maui.state(job) for job in jobs] == ["Running", "Running", "Hold"]
    assert is_refused(maui.start(jobs[2], "g"), "device gpu")

    maui.cancel(jobs[0])
    assert maui.start(jobs[2], "g") == OK
    cluster.advance(30)
    assert cluster.job(jobs[2].id).vms[0].pci_functions == ("0000:01:00.0", "0000:01:00.1")


def test_only_a_short_job_passes_one_that_waits_for_both_devices(cluster, maui, run):
    run("first", "g", devices=ONE, time_s=600)
    jobs = [cluster.submit(devices={"gpu": 2})]
    jobs += [cluster.submit(devices=ONE, time_s=time_s) for time_s in (6000, 60)]
    assert [maui.state(job) for job in jobs] == ["Hold", "Hold", "Idle"]


def test_a_reservation_takes_no_device_before_its_time(cluster, maui):
    later = cluster.submit(devices={"gpu": 2}, at=cluster.time_in(600), time_s=60)
    short = cluster.submit(devices=ONE, time_s=60)
    assert (maui.state(later), maui.state(short)) == ("Hold", "Idle")
    cluster.advance(601, step_s=10)
    assert (maui.state(later), maui.state(short)) == ("Idle", "Hold")


def test_maui_cannot_suspend_it(cluster, maui, run):
    job = run("train", "g", devices=ONE)
    assert is_refused(maui.suspend(job), "devices cannot be saved")
    assert cluster.state("train") == "running"
