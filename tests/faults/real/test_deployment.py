"""Follows `docs/deployment.md` on three machines made of namespaces, and then loses a host.

Every shell block but SELinux's is run as it stands. The scripts in `stand_ins/bin` stand in for:

    apt-get           the programs are here already; it makes PostgreSQL's cluster and some folders,
                      and turns off libvirt's cgroups, namespaces and security driver
    python3 -m venv   makes a folder, and its pip links the vmq under test into /opt/vmq
    systemctl         runs each unit's real ExecStart as its User, with no sandbox and no restarts;
                      libvirt's units and dnsmasq's are those in `stand_ins/units`
    scp               copies between the nodes' homes
    ipmitool          asks the test, which cuts the node's power

The lab provides the names, the checkouts and the guests' bridge. Variables choose TCG and shorten
the heartbeat and the timeouts. All that the page writes stays in the nodes' own mounts.

Debian 12 has no virtqemud and virtproxyd. If $MODULAR_DAEMONS names a folder with those two
programs, built from the installed libvirt's source, host2 runs them in place of libvirtd.
"""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.faults.real.deployment import CHECKOUT, URL, blocks_by_section, empty_machines
from tests.lab.cluster import VMQ
from tests.lab.counts import assert_unbroken, counts_in, wait_for_more
from tests.lab.debian_guest import debian_image
from tests.lab.linux_guest import linux_image
from tests.lab.waiting import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

LATER = ("Backup", "Upgrades")
NEVER = ("SELinux",)
SHARE = "/var/lib/share"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with empty_machines(tmp_path_factory.mktemp("lab")) as site:
        site.follow(*(each for each in blocks_by_section() if each not in LATER + NEVER))
        for host in site.hosts:
            site.wait_for_state(f"hosts/{host}", "up")
        yield site


def start(site, name, *options, image="tick"):
    """Return the host that the job runs on, and the other one."""
    site.vmq("submit", "--name", name, "--image", image, *options)
    host = site.wait_for_state(f"jobs/{name}", "running")["vms"][0]["host"]
    (other,) = site.hosts.keys() - {host}
    return host, other


def domain_of(site, job):
    return f"vmq-{site.get(f'jobs/{job}')['vms'][0]['id']}"


def assert_count_goes_on(site, vm):
    assert_unbroken(wait_for_more(lambda vm: counts_in(site.read(f"vms/{vm}/logs")), vm))


def test_systemd_finds_no_fault_in_the_units(site):
    units = [f"/etc/systemd/system/{unit.name}" for unit in (CHECKOUT / "config/systemd").iterdir()]
    result = site.attempt(site.control, "systemd-analyze", "verify", *units)
    assert result.returncode == 0, result.stderr
    assert [line for line in result.stderr.splitlines() if "vmq" in line] == []


def test_each_host_runs_one_kind_of_libvirt_daemon_and_the_workers_unit_starts_neither(site):
    for host in site.hosts.values():
        running = site.shell(host, "ls /run/*.running")
        assert ("libvirtd" in running) != ("virtqemud" in running)
    unit = (CHECKOUT / "config/systemd/vmq-worker.service").read_text()
    assert not re.search("^(Wants|Requires|BindsTo)=.*virt", unit, re.M)


def test_the_services_run_as_vmq_and_only_their_users_can_read_the_secrets(site):
    pid_files = " ".join(f"/run/vmq-{role}.service.running" for role in ("api", "control", "beat"))
    owners = site.shell(
        site.control, f"for pid in $(cat {pid_files}); do stat -c %U /proc/$pid; done"
    )
    assert owners.split() == ["vmq"] * 3
    for node, secrets in (
        (site.control, "/etc/vmq/control.{toml,key} /etc/redis/{vmq.conf,control.key}"),
        (site.control, "/var/lib/vmq/login.json ~/certificates/*.key"),
        (site.hosts["host1"], "/etc/vmq/worker.toml /etc/pki/libvirt/private/*"),
    ):
        assert set(site.shell(node, f"stat -c %a {secrets}").split()) == {"600"}


def test_a_client_without_the_ca_is_told_what_to_do(site):
    result = site.attempt(site.hosts["host1"], "vmq", "list", VMQ_URL=URL, VMQ_TOKEN=site.token)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, "certificate verify failed" in line) == (1, True)
    assert "--ca-file" in line


def test_redis_speaks_only_tls_and_a_host_without_the_ca_is_told_what_to_do(site):
    host = site.hosts["host1"]
    assert site.attempt(host, "redis-cli", "-h", "control", "ping").returncode == 1
    site.shell(host, "umask 077; sed 's/?ssl_ca_certs=[^\"]*//' /etc/vmq/worker.toml > /run/no-ca")
    result = site.attempt(host, "vmq", "doctor", "--config", "/run/no-ca", COLUMNS=1000)
    assert re.search("certificate verify failed.*ssl_ca_certs in broker_url", result.stdout)


def test_a_linux_guest_on_the_bridge_shows_its_address_and_migrates_live(site):
    image = site.control.folder / "linux.qcow2"
    image.write_bytes(linux_image().read_bytes())
    site.vmq("image", "add", "linux", image, "--memory", "128M")
    first, second = start(site, "web", "--network", "lan", image="linux")
    address = wait_for(lambda: site.get("jobs/web")["vms"][0]["addresses"], "an address")[0]
    assert f" {address} " in site.control.run("cat", "/var/lib/misc/dnsmasq.leases")
    assert address in site.vmq("list")
    assert address in site.vmq("show", "web")

    site.vmq("migrate", "web", "--wait")
    (vm,) = json.loads(site.vmq("show", "web", "--json"))["vms"]
    assert (vm["host"], address in vm["addresses"]) == (second, True)
    assert (site.domains(first), site.domains(second)) == ([], [domain_of(site, "web")])
    assert_count_goes_on(site, "web")
    wait_for(lambda: site.control.succeeds("busybox", "ping", "-c1", "-W1", address), "a pong")
    site.vmq("destroy", "web", "--wait")


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("name", "image", "memory"), [("small", linux_image, "128M"), ("debian", debian_image, "512M")]
)
def test_clones_on_the_bridge_get_addresses_of_their_own(site, name, image, memory):
    shutil.copyfile(image(), copy := site.control.folder / f"{name}.qcow2")
    site.vmq("image", "add", name, copy, "--memory", memory)
    script = "cat /sys/class/net/eth0/address; ip -4 -o address show eth0; sleep 600"
    run = ("run", "--image", name, "--warm", "--network=lan", "--boot-timeout=20m", "--detach")
    for job in ("one", "two"):
        site.vmq(*run, "--name", job, "--", "sh", "-c", script)

    def printed(job):
        view = site.get(f"jobs/{job}")
        assert view["result"] is None, view["reason"]
        text = site.read(f"vms/{job}/logs?stream=stdout") if view["state"] == "running" else ""
        return re.match(r"(\S+)\n.* inet ([\d.]+)/", text)

    seen = [wait_for(partial(printed, job), job, 1500).groups() for job in ("one", "two")]
    leases = site.control.run("cat", "/var/lib/misc/dnsmasq.leases")
    for job, (mac, address) in zip(("one", "two"), seen, strict=True):
        assert site.get(f"jobs/{job}")["vms"][0]["macs"] == [mac]
        assert f" {mac} {address} " in leases
        assert site.control.succeeds("busybox", "ping", "-c1", "-W20", address)
    assert seen[0][1] != seen[1][1]
    site.vmq("destroy", "one", "two", "--wait")


def test_a_job_on_a_partitioned_host_is_unknown_and_starts_nowhere_else(site):
    first, second = start(site, "islander", "--requeue")
    site.hosts[first].cut_off()
    try:
        site.wait_for_state("jobs/islander", "unknown")
        start(site, "witness")  # so placement has had its chance
        assert site.domains(second) == [domain_of(site, "witness")]
        assert site.get("jobs/islander")["state"] == "unknown"
    finally:
        site.hosts[first].reconnect()
    assert site.wait_for_state("jobs/islander", "running")["vms"][0]["host"] == first
    assert_count_goes_on(site, "islander")
    site.vmq("destroy", "islander", "witness", "--wait")


def test_a_fenced_host_gives_up_its_job_and_is_cleaned_before_it_takes_work(site):
    first, second = start(site, "mover", "--requeue")
    lost, stale = site.hosts[first], domain_of(site, "mover")
    lost.cut_off()
    site.wait_for_state(f"hosts/{first}", "down")
    with ThreadPoolExecutor() as pool:
        fencing = pool.submit(site.vmq, "host", "fence", first)
        wait_for(lambda: site.control.succeeds("test", "-e", f"/run/bmc/{first}-bmc.asked"))
        assert site.get("jobs/mover")["state"] == "unknown", "while the host still has power"
        lost.power_off()
        site.control.run("touch", f"/run/bmc/{first}-bmc.off")
        assert "fenced" in fencing.result()
    assert site.wait_for_state("jobs/mover", "running")["vms"][0]["host"] == second
    assert (lost.folder / f"libvirt/qemu/{stale}.xml").exists()

    site.power_on(lost)
    site.wait_for_state(f"hosts/{first}", "up")
    assert (site.domains(first), lost.run("ls", "/var/lib/vmq-worker/vms")) == ([], "")
    messages = [
        event["message"] for event in site.get("events?limit=1000") if event["host"] == first
    ]
    assert messages[-2:] == ["sweep of mover succeeded", f"host {first} is up"]
    assert start(site, "newcomer", "--host", first)[0] == first
    assert site.domains(second) == [domain_of(site, "mover")]
    site.vmq("destroy", "mover", "newcomer", "--wait")


def test_a_guest_runs_on_through_a_backup_and_an_upgrade(site):
    start(site, "steady")
    site.follow(*LATER)
    assert site.shell(site.control, "stat -c %a /var/lib/vmq-backups/*.db").split() == ["600"]
    site.wait_for_state("jobs/steady", "running")
    for verb in ("suspend", "resume"):
        site.vmq(verb, "steady", "--wait")
    assert_count_goes_on(site, "steady")
    site.vmq("destroy", "steady", "--wait")


def test_a_suspended_guest_outlasts_the_unmounting_of_its_share_and_then_migrates(site):
    share = site.control.folder.with_name("share")
    share.mkdir()
    mount, restart = f"mount --bind {share} {SHARE}", "systemctl restart vmq-worker"
    settings = f'[shared_storage]\nname = "nas"\ndir = "{SHARE}"'
    for host in site.hosts.values():
        site.shell(host, f"echo '{settings}' >> /etc/vmq/worker.toml")
        site.shell(host, f"mkdir {SHARE}; {mount}; {restart}")
    query = "runuser -u vmq -- psql -Atc 'SELECT capabilities FROM hosts'"
    wait_for(lambda: site.shell(site.control, query).count('"nas"') == 2, "both to report it")
    name, _ = start(site, "sharer")
    site.vmq("suspend", "sharer", "--wait")

    def doctor():
        command = (VMQ, "doctor", "--json", "--config", "/etc/vmq/worker.toml")
        answer = site.attempt(host, *command)
        assert answer.stdout, answer.stderr
        findings = json.loads(answer.stdout)
        return [each["text"] for each in findings if each["level"] == "problem"]

    host = site.hosts[name]
    host.run("umount", SHARE)
    wait_for(lambda: "not mounted" in (site.get(f"hosts/{name}")["problem"] or ""), "the problem")
    assert doctor() == [f"nothing is mounted at {SHARE}, and it has no .vmq-share"]
    assert (site.get("jobs/sharer")["state"], host.run("ls", "-A", SHARE)) == ("suspended", "")

    site.shell(host, f"{mount}; chmod 700 {SHARE}")
    qemu = host.run("id", "-u", "libvirt-qemu").strip()
    assert doctor() == [f"QEMU's user ({qemu}) may not pass through {SHARE}"]
    host.run("chmod", "755", SHARE)
    for verb in ("resume", "migrate"):
        site.vmq(verb, "sharer", "--wait")
    assert_count_goes_on(site, "sharer")
    site.vmq("destroy", "sharer", "--wait")
    assert host.run("ls", "-A", SHARE).split() == [".vmq-share"]


def test_no_service_has_logged_a_traceback_or_a_python_warning(site):
    logs = site.logs()
    assert {f"vmq-{role}.service.log" for role in ("control", "worker")} <= {f.name for f in logs}
    for log, text in logs.items():
        assert not re.search(r"Traceback|\wWarning:", text), f"{log}:\n{text}"
