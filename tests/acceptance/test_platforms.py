"""UEFI, Secure Boot, a TPM and emulated devices, with real guests on two hosts."""

import pytest

from tests.lab import firmware_guests
from tests.lab.cluster import local_cluster
from tests.lab.waiting import wait_for
from vmq.local.home import Home

HOSTS = ("host1", "host2")


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("home"), hosts=2, host_memory="512M") as cluster:
        image = firmware_guests.counter_image()
        assert "boots with UEFI" in cluster.vmq("image", "add", "counter", image, "--memory=128M")
        yield cluster


def await_counts(cluster, vm):
    def counts():
        return firmware_guests.counts_in(cluster.output(vm))

    seen = len(counts())
    wait_for(lambda: len(counts()) > seen + 1, f"{vm} to count on", timeout_s=180)
    return counts()


def tpm_states(cluster):
    folders = {host: Home(cluster.home).daemon(host).swtpm_dir for host in HOSTS}
    return [host for host, folder in folders.items() if list(folder.glob("*"))]


def test_the_variables_and_the_tpm_go_wherever_the_vm_goes(cluster):
    def move():
        source = cluster.client.jobs.get("vault").vms[0].host
        cluster.vmq("migrate", "vault", "--wait")
        assert tpm_states(cluster) == [host for host in HOSTS if host != source]

    cluster.vmq("submit", "--image=counter", "--name=vault", "--tpm", "--keep", "--wait")
    await_counts(cluster, "vault")
    assert "UEFI, TPM" in cluster.vmq("show", "vault")
    assert cluster.client.jobs.get("vault").vms[0].machine.startswith("pc-q35-")

    cluster.vmq("suspend", "vault", "--wait")
    move()
    cluster.vmq("resume", "vault", "--wait")
    await_counts(cluster, "vault")
    move()
    await_counts(cluster, "vault")
    cluster.vmq("shutdown", "vault", "--wait")
    move()
    cluster.vmq("start", "vault", "--wait")
    wait_for(lambda: cluster.output("vault").count("BdsDxe: starting") == 2, "a second boot", 180)

    counts = await_counts(cluster, "vault")
    assert counts == [(number, number) for number in range(1, len(counts) + 1)]

    cluster.vmq("destroy", "vault", "--wait")
    assert tpm_states(cluster) == []
    assert [path for host in HOSTS for path in cluster.state_dir(host).glob("vms/*")] == []
    assert [each for each in cluster.processes() if each.name() == "swtpm"] == []


@pytest.mark.slow
def test_a_snapshot_brings_back_the_variables_and_the_tpm_of_one_moment(cluster):
    def first_counts_after(*command):
        boots = cluster.output("vault").count("BdsDxe: starting")
        cluster.vmq(*command, "--yes", "--wait")

        def counts():
            later = cluster.output("vault").split("BdsDxe: starting")[boots + 1 :]
            return firmware_guests.counts_in("".join(later))

        return wait_for(counts, "another boot", timeout_s=180)[0]

    cluster.submit("vault", image="counter", tpm=True)
    cluster.wait_for_state("vault", "running")
    before, _ = await_counts(cluster, "vault")[-1]
    cluster.vmq("snapshot", "add", "vault", "first", "--wait")
    after, _ = await_counts(cluster, "vault")[-1]
    cluster.vmq("migrate", "vault", "--wait")

    assert first_counts_after("rebuild", "vault") == (1, 1)
    variable, tpm = first_counts_after("snapshot", "restore", "vault", "first")
    assert before < tpm <= after
    assert variable - tpm in (0, 1), "the guest may have been between the two"


@pytest.mark.slow
@pytest.mark.parametrize(("bus", "model"), [("sata", "e1000e"), ("ide", "rtl8139")])
def test_a_system_is_installed_from_an_iso_onto_emulated_devices(cluster, bus, model):
    cluster.vmq("image", "add", f"iso-{bus}", firmware_guests.installer_iso(), "--memory=32M")
    devices = (f"--disk-bus={bus}", f"--nic-model={model}", "--data-disk=1M")
    cluster.vmq("submit", f"--image=iso-{bus}", "--name=new", "--install", "--disk=8M", *devices)
    cluster.wait_for_state("new", "stopped")
    cluster.vmq("migrate", "new", "--wait")
    cluster.vmq("image", "save", "new", f"installed-{bus}", "--wait")

    cluster.vmq("start", "new", "--wait")
    cluster.vmq("migrate", "new", "--wait")
    cluster.assert_count_goes_on("new")

    cluster.vmq("submit", f"--image=installed-{bus}", "--name=copy", "--wait")
    cluster.assert_count_goes_on("copy")
    devices = cluster.vmq("monitor", "copy", "info qtree")
    assert all(f"dev: {device}," in devices for device in ("ide-hd", model, "VGA"))


@pytest.mark.slow
@pytest.mark.parametrize("bus", ["virtio", "sata"])
def test_an_iso_for_uefi_boots_and_its_drive_can_be_emptied(cluster, bus):
    assert "boots with UEFI" in cluster.vmq("image", "add", bus, firmware_guests.counter_iso())
    sizes = ("--disk=8M", "--memory=128M")
    cluster.vmq("submit", f"--image={bus}", "--name=new", "--install", *sizes, f"--disk-bus={bus}")
    cluster.wait_for_state("new", "running")
    await_counts(cluster, "new")
    cluster.vmq("cdrom", "new", "--eject", "--wait")
    for verb in ("suspend", "resume", "migrate"):
        cluster.vmq(verb, "new", "--wait")
    await_counts(cluster, "new")


@pytest.mark.slow
def test_secure_boot_refuses_what_is_not_signed(cluster):
    cluster.vmq("submit", "--image=counter", "--name=strict", "--secure-boot")
    wait_for(lambda: "Access Denied" in cluster.output("strict"), "a refusal", timeout_s=180)
    for verb in ("migrate", "suspend", "resume"):
        cluster.vmq(verb, "strict", "--wait")
    assert firmware_guests.counts_in(cluster.output("strict")) == []
