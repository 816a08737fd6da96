"""Firmware, TPMs and models of device, from the request to the host and through its moves."""

from dataclasses import replace

import pytest

from tests.fakes.hypervisor import Q35, SWTPM_DIR
from vmq.control.jobs.lookup import find_job
from vmq.model.commands import Command
from vmq.model.errors import Invalid, Refused
from vmq.model.platforms import DiskBus, Firmware, NicModel, Platform
from vmq_workers.reporting.heartbeats import HeartbeatCollector

UEFI, BIOS = Firmware.UEFI, Firmware.BIOS


def hardware_of(cluster, job):
    (vm,) = cluster.job(job).vms
    return cluster.hosts[vm.host].hypervisor.guests[vm.id].hardware


def advertise(cluster, monkeypatch, host, **changes):
    present = HeartbeatCollector._capabilities

    def capabilities(collector, *arguments):
        offered = present(collector, *arguments)
        return replace(offered, **changes) if collector._settings.name == host else offered

    monkeypatch.setattr(HeartbeatCollector, "_capabilities", capabilities)
    cluster.advance(30)


@pytest.mark.parametrize(
    ("image", "job", "expected"),
    [
        ({}, {}, {}),
        ({}, {"secure_boot": True}, {"firmware": UEFI, "secure_boot": True}),
        ({"firmware": UEFI, "tpm": True}, {}, {"firmware": UEFI, "tpm": True}),
        ({"secure_boot": True}, {"secure_boot": False}, {"firmware": UEFI}),
        ({"secure_boot": True, "tpm": True}, {"firmware": BIOS, "tpm": False}, {}),
        (
            {"disk_bus": DiskBus.IDE},
            {"nic_model": NicModel.E1000},
            {"disk_bus": DiskBus.IDE, "nic_model": NicModel.E1000},
        ),
    ],
)
def test_a_vm_has_a_video_card_and_what_its_job_or_else_its_image_asks_for(
    cluster, image, job, expected
):
    cluster.add_image("base", **image)
    shown = cluster.run("web", image="base", **job).platform
    hardware = hardware_of(cluster, "web")
    assert shown == hardware.platform == Platform(video=True, channels=4, **expected)
    assert (hardware.machine == Q35) == (hardware.loader is not None) == shown.is_uefi


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"firmware": BIOS, "secure_boot": True}, Invalid, "Secure Boot needs UEFI"),
        ({"firmware": UEFI, "disk_bus": DiskBus.IDE}, Invalid, "has no IDE"),
        ({"firmware": UEFI, "memory_mib": 64}, Refused, "needs at least 128 MiB"),
        ({"disk_bus": DiskBus.IDE, "data_disks_mib": (1, 1)}, Refused, "only one data disk"),
        ({"install": True}, Invalid, "give --disk"),
        ({"install": True, "disk_mib": 9, "command": Command(argv=("ls",))}, Invalid, "a command"),
    ],
)
def test_a_machine_that_cannot_be_built_is_refused(cluster, fields, error, message):
    with pytest.raises(error, match=message):
        cluster.submit(**fields)


def test_no_option_goes_to_a_worker_that_would_ignore_it(cluster, monkeypatch):
    advertise(cluster, monkeypatch, "a", features=())
    for fields in (
        {"firmware": UEFI},
        {"secure_boot": True},
        {"tpm": True},
        {"disk_bus": DiskBus.SATA},
        {"nic_model": NicModel.RTL8139},
        {"install": True, "disk_mib": 9},
    ):
        with pytest.raises(Refused, match="support for"):
            cluster.submit(host="a", **fields)
    cluster.run(host="a")


@pytest.mark.parametrize(
    ("lacking", "message"),
    [({"features": ()}, "support for"), ({"loaders": ("/other.fd",)}, "firmware /plain.fd")],
)
def test_a_vm_moves_only_to_a_host_that_can_build_the_same_machine(
    cluster, monkeypatch, lacking, message
):
    cluster.run("web", host="a", firmware=UEFI)
    advertise(cluster, monkeypatch, "b", **lacking)
    with pytest.raises(Refused, match=message):
        cluster.migrate("web", "b")


def test_a_job_of_the_first_release_gets_a_video_card_only_if_it_has_never_run(cluster):
    cluster.run("old", keep=True)
    cluster.act("old", "shutdown")
    cluster.advance(30)
    cluster.submit("waiting")
    with cluster.plane.write() as tx:
        old, waiting = (find_job(tx, cluster.callers["admin"], name) for name in ("old", "waiting"))
        old.platform = waiting.platform = None
        old.vms[0].hardware = replace(old.vms[0].hardware, platform=Platform())
    cluster.act("old", "start")
    cluster.advance(30)
    assert not hardware_of(cluster, "old").platform.video
    assert hardware_of(cluster, "waiting").platform.video


@pytest.mark.parametrize("shared", [False, True])
def test_the_variables_and_the_tpm_follow_the_vm_and_end_with_it(make_cluster, shared):
    cluster = make_cluster(0)
    for name in "ab":
        cluster.add_host(name, shared=shared)
    (vm,) = cluster.run("web", firmware=UEFI, tpm=True, keep=True).vms
    for verb in ("suspend", "resume", "shutdown", "start"):
        cluster.act("web", verb)
        cluster.advance(30)
        source = cluster.job("web").vms[0].host
        cluster.migrate("web")
        cluster.advance(30)
        with_state = [name for name in "ab" if cluster.hosts[name].hypervisor.tpm_state(vm.id)]
        assert with_state == [cluster.job("web").vms[0].host] != [source]
    assert cluster.state("web") == "running"
    assert [host.hypervisor.lost_states for host in cluster.hosts.values()] == [[], []]
    cluster.act("web", "destroy")
    cluster.advance(30)
    cluster.assert_empty()


def test_a_vm_whose_tpm_has_gone_is_not_given_a_new_one(cluster):
    (vm,) = cluster.run("web", tpm=True, keep=True, host="a").vms
    cluster.act("web", "shutdown")
    cluster.advance(30)
    cluster.hosts["a"].files.delete(SWTPM_DIR / vm.id)
    cluster.act("web", "start")
    cluster.advance(600)
    assert cluster.state("web") == "stopped"
    assert "TPM" in cluster.job("web").reason


def test_an_installation_has_a_blank_disk_which_is_kept(cluster):
    cluster.add_image("iso")
    (vm,) = cluster.run("new", image="iso", install=True, disk_mib=1).vms
    guest = cluster.hosts[vm.host].hypervisor.guests[vm.id]
    assert (guest.vm.cdrom, guest.paths.base(guest.vm)) == (guest.vm.image, None)
    cluster.power_off("new")
    cluster.deliver()
    assert cluster.state("new") == "stopped"
