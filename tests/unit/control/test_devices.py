"""Jobs with PCI devices, from the queue to their guests and back."""

import math

import pytest

from tests.unit.control.test_estimates import book_maintenance
from tests.unit.control.test_queue import why
from vmq.control.accounts import projects, usage
from vmq.control.monitoring.checkup import checkup
from vmq.model.errors import Invalid, Refused
from vmq.model.units import HOUR_S
from vmq.store.tables import Project

FIRST, SECOND = (("0000:01:00.0", "0000:01:00.1"), ("0000:02:00.0", "0000:02:00.1"))
ONE = {"gpu": 1}


@pytest.fixture
def cluster(make_cluster):
    cluster = make_cluster(1)
    cluster.add_host("g", gpus=2)
    return cluster


def functions_of(cluster, job):
    (vm,) = cluster.job(job).vms
    assert cluster.hosts["g"].hypervisor.guests[vm.id].pci_functions == vm.pci_functions
    return vm.pci_functions


def states(cluster):
    return [device.state for device in cluster.host("g").devices]


def test_each_job_gets_its_own_device_with_its_group_and_the_next_gets_the_one_that_is_freed(
    cluster,
):
    for name in ("one", "two", "three"):
        cluster.submit(name, devices=ONE)
    cluster.deliver()
    assert (functions_of(cluster, "one"), functions_of(cluster, "two")) == (FIRST, SECOND)
    assert (states(cluster), cluster.host("g").booked.devices) == (["in use"] * 2, {"gpu": 2})
    assert "device gpu" in why(cluster, "three").reason

    cluster.hosts["g"].restart_worker()
    cluster.act("two", "destroy")
    cluster.advance(30)
    assert functions_of(cluster, "three") == SECOND
    cluster.power_off("one")
    cluster.deliver()
    assert (states(cluster), cluster.job("one").vms[0].pci_functions) == (["free", "in use"], ())


def test_a_member_needs_the_projects_allowance_and_usage_counts_the_hours(cluster):
    for project, terms in (("arts", {}), ("lab", {"devices": {"gpu": 2}})):
        cluster.add_project(project, **terms)
        cluster.add_user(f"of-{project}", project)
    with pytest.raises(Refused, match="vmq project set arts --devices gpu=N"):
        cluster.submit(by="of-arts", devices=ONE)
    cluster.run(by="of-lab", devices={"gpu": 2}, time_s=HOUR_S / 2)
    for span_s, hours in ((HOUR_S / 4, 0.5), (HOUR_S / 4, 1), (HOUR_S, 1)):
        cluster.advance(span_s)
        with cluster.plane.read() as tx:
            (row,) = usage.usage(tx, cluster.callers["admin"], 0, math.inf, None)
        assert row.device_hours == {"gpu": pytest.approx(hours, rel=0.01)}


@pytest.mark.parametrize(
    ("devices", "error", "message"),
    [
        ({"fpga": 1}, Refused, "it needs device fpga, which no host has"),
        ({"gpu": 3}, Refused, "it needs 3 of device gpu; the largest host has 2"),
        ({"gpu": 0}, Invalid, "at least 1"),
        ({"gpu": 17}, Invalid, "at most 16 devices"),
        ({"<gpu>": 1}, Invalid, "not a valid device name"),
    ],
)
def test_what_no_host_could_give_is_refused(cluster, devices, error, message):
    with pytest.raises(error, match=message):
        cluster.submit(devices=devices)


def test_it_is_neither_saved_nor_moved_and_an_evacuation_waits_for_its_end(cluster):
    cluster.run("train", devices=ONE, time_s=600, keep=True)
    for ask in (lambda: cluster.act("train", "suspend"), lambda: cluster.migrate("train")):
        with pytest.raises(Refused, match="devices cannot be saved; its time runs out at"):
            ask()
    assert "never suspended or moved" in why(cluster, "train").reason
    cluster.drain("g", evacuate=True)
    cluster.advance(30)
    assert "its time runs out at" in cluster.host("g").reason
    cluster.advance(700)
    job = cluster.job("train")
    assert (job.state, job.vms[0].host, cluster.host("g").evacuating) == ("stopped", "a", False)


def test_a_device_that_fails_to_attach_is_set_aside_and_costs_the_job_no_attempt(cluster):
    host = cluster.add_host("h", gpus=4)
    cluster.drain("g")
    host.hypervisor.broken_functions = {"0000:01:00.1", "0000:02:00.0", "0000:03:00.0"}
    cluster.run("lucky", devices=ONE)
    cluster.submit("waits", devices=ONE)
    cluster.advance(30)
    devices = cluster.host("h").devices
    assert [device.state for device in devices] == ["set aside"] * 3 + ["in use"]
    assert "failed to attach (vfio 0000:01:00.1" in devices[0].problem
    assert sum("of host h is set aside" in message for message in cluster.events()) == 3
    assert "host h has gpu devices set aside" in why(cluster, "waits").reason
    (finding,) = (each for each in checkup(cluster.plane) if each.check == "devices")
    assert "gpu 0000:01:00.0 of h" in finding.text

    host.hypervisor.broken_functions.clear()
    host.restart_worker()
    cluster.advance(30)
    assert cluster.state("waits") == "running"


def test_a_device_that_a_stray_vm_has_after_a_restore_is_not_given_out(cluster):
    backup = cluster.backup()
    cluster.run(devices=ONE)
    cluster.restore(backup)
    cluster.advance(60)
    assert [device.problem for device in cluster.host("g").devices] == ["a stray VM has it", None]
    cluster.run("next", devices=ONE)
    assert functions_of(cluster, "next") == SECOND


def test_withdrawing_an_allowance_holds_back_the_jobs_that_wait(cluster):
    def allow(devices):
        with cluster.plane.write() as tx:
            project = tx.session.get_one(Project, "lab")
            projects.change(tx, project, {"devices": devices})
            return project.terms.devices

    cluster.add_project("lab", devices={"gpu": 1, "fpga": 1})
    cluster.add_user("ada", "lab")
    cluster.run("first", by="ada", devices=ONE)
    cluster.submit("second", by="ada", devices=ONE)
    assert allow({}) == {"gpu": 0}
    cluster.act("first", "destroy")
    cluster.advance(30)
    assert cluster.state("second") == "queued"
    assert "cap of project lab is 0" in why(cluster, "second").reason
    cluster.act("second", "destroy")
    assert allow({}) == {}


def test_the_advice_for_a_further_kind_keeps_the_allowance_of_the_others(cluster):
    cluster.add_project("lab", devices={"fpga": 3})
    cluster.add_user("ada", "lab")
    with pytest.raises(Refused, match="--devices fpga=3,gpu=N"):
        cluster.submit(by="ada", devices=ONE)


def test_a_card_that_is_named_under_two_kinds_is_offered_once_and_reported_once(cluster):
    host = cluster.add_host("h", devices={"gpu": "10de:2330", "big": FIRST[0]})
    host.pci_bus.add_gpus(1)
    cluster.advance(60)
    assert cluster.host("h").bookable.devices == {"big": 0, "gpu": 1}
    assert "offered as gpu 0000:01:00.0 already" in cluster.host("h").devices[1].problem
    assert not [message for message in cluster.events() if f"gpu {FIRST[0]} of" in message]


def test_the_vms_of_a_gang_get_a_device_each_and_a_crash_frees_one(cluster):
    cluster.run("pair", count=2, devices=ONE)
    assert {vm.pci_functions for vm in cluster.job("pair").vms} == {FIRST, SECOND}
    cluster.crash("pair-0")
    cluster.advance(30)
    assert states(cluster).count("in use") == cluster.host("g").booked.devices.get("gpu", 0) < 2


def test_a_reservation_for_a_device_suspends_what_has_the_vcpus_and_starts_on_time(cluster):
    cluster.run("plain", host="g", cpus=4, time_s=HOUR_S)
    cluster.submit("exam", devices=ONE, at=cluster.time_in(300), time_s=600)
    cluster.advance(302, step_s=2)
    assert (cluster.state("exam"), functions_of(cluster, "exam")) == ("running", FIRST)


def test_an_extension_may_not_run_into_maintenance_or_a_reservation(cluster):
    cluster.run("train", devices={"gpu": 2}, time_s=600)
    cluster.submit("exam", devices=ONE, at=cluster.time_in(HOUR_S), time_s=600)
    with pytest.raises(Refused, match="booked from"):
        cluster.extend("train", HOUR_S)
    cluster.act("exam", "destroy")
    book_maintenance(cluster, "g", HOUR_S, 600)
    with pytest.raises(Refused, match="booked from"):
        cluster.extend("train", HOUR_S)
