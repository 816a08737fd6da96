"""Failures of real guests and their images, and that no secret leaks meanwhile."""

import random
import re
import stat

import httpx2
import psutil
import pytest

from tests.lab.cluster import local_cluster
from tests.lab.programs import run
from tests.lab.waiting import wait_for
from vmq.client import Verb
from vmq.model.commands import Command
from vmq.model.tick import tick_image
from vmq.model.units import MIB
from vmq.settings.loading import read_table

MANY = 20
FAILING_HOOK = '[ "$VMQ_HOOK_VM" != unwelcome ] || { echo "the firewall is full"; exit 1; }'


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    verbose = {"log": {"level": "debug"}}
    with local_cluster(
        tmp_path_factory.mktemp("home"),
        control=verbose | {"timing": {"host_timeout": "5m"}},
        worker=verbose | {"hooks": {"before_create": [{"command": ["sh", "-c", FAILING_HOOK]}]}},
        host_cpus=MANY,
        host_memory="128M",
        flower=True,
    ) as cluster:
        yield cluster


@pytest.fixture
def cluster(running_cluster):
    yield running_cluster
    running_cluster.clear()


def test_twenty_vms_from_an_image_that_the_host_lacks_make_one_download(cluster):
    image = tick_image() + random.Random(0).randbytes(32 * MIB)
    cluster.client.images.upload("large", [image])
    (api,) = map(psutil.Process, cluster.pids("api"))
    before = api.io_counters().read_chars
    cluster.submit("crowd", image="large", count=MANY, memory_mib=2, networks=())
    job = cluster.wait_for_state("crowd", "running", timeout_s=200)
    assert (api.io_counters().read_chars - before) // len(image) == 1
    assert len(cluster.guest_pids()) == MANY
    for vm in job.vms:
        wait_for(lambda vm=vm: cluster.counts(vm.name), f"{vm.name} to boot")


@pytest.mark.parametrize(("kind", "ending"), [("raw", "qcow2"), ("qcow2", "raw")])
def test_a_base_boots_whatever_its_file_is_called(cluster, tmp_path, kind, ending):
    (sector := tmp_path / "sector").write_bytes(tick_image())
    run("qemu-img", "convert", "-f", "raw", "-O", kind, sector, tmp_path / f"base.{ending}")
    assert cluster.json("image", "add", kind, tmp_path / f"base.{ending}")["format"] == kind
    cluster.submit("web", image=kind, memory_mib=4)
    assert cluster.wait_for_more_counts("web")[0] == 0


@pytest.mark.parametrize(
    ("form", "packer"),
    [("vmdk -o subformat=streamOptimized", "gzip"), ("vhdx", "zstd"), ("vdi", "xz")],
)
def test_an_image_boots_as_its_vendor_publishes_it(cluster, tmp_path, form, packer):
    (sector := tmp_path / "sector").write_bytes(tick_image())
    run("qemu-img", "convert", "-f", "raw", "-O", *form.split(), sector, tmp_path / "disk")
    (path := tmp_path / "published").write_bytes(run(packer, "-c", tmp_path / "disk", text=False))
    added = cluster.json("image", "add", packer, path, "--checksum", run("sha512sum", path))
    assert added["format"] == "qcow2"
    cluster.submit("web", image=packer, memory_mib=4)
    assert cluster.wait_for_more_counts("web")[0] == 0


def test_a_killed_qemu_frees_its_room(cluster):
    victim = cluster.submit("victim", memory_mib=128)
    cluster.wait_for_state("victim", "running")
    assert cluster.submit("next", memory_mib=128).state == "queued"
    (pid,) = cluster.guest_pids()
    psutil.Process(pid).kill()
    assert "crashed" in cluster.wait_for_state(victim.id, "failed").reason
    cluster.wait_for_state("next", "running")


def test_a_failing_hook_fails_the_start_with_its_message(cluster):
    result = cluster.run("submit", "--image", "tick", "--name", "unwelcome", "--wait")
    assert result.returncode == 1
    assert "hook sh failed: the firewall is full" in result.stderr
    assert cluster.domains("host1") == []
    assert cluster.client.hosts.get("host1").booked.memory_mib == 0


def flower_pages(url):
    query = {"draw": 1, "start": 0, "length": 10_000, "search[value]": "", "order[0][column]": 0}
    query |= {"columns[0][data]": "name", "order[0][dir]": "desc"}
    with httpx2.Client(base_url=url, trust_env=False, timeout=60) as web:

        def tasks():
            table = web.get("/tasks/datatable", params=query)
            return "vmq.step.open_display" in table.text and table

        table = wait_for(tasks, "Flower to show the last step")
        own = [task["uuid"] for task in table.json()["data"] if "secretive" in str(task["args"])]
        paths = ("/", "/workers?json=1", "/broker", "/metrics", *(f"/task/{each}" for each in own))
        return {"Flower's table": table.text} | {path: web.get(path).text for path in paths}


def test_secrets_show_in_no_log_event_or_flower_page_and_their_files_are_private(cluster):
    cluster.client.images.upload("mute", [tick_image() + bytes(512)])  # `tick` takes no commands
    command = Command(argv=("true",), env={"KEY": "a-secret-variable"})
    fields = {"image": "mute", "memory_mib": 16, "user_data": "a-secret-script", "command": command}
    token = cluster.json("user", "add", "ada", "--project", "default")["token"]
    cluster.vmq("list", token=token)
    cluster.refused("list", token="a-secret-mistyped-token")
    failed = cluster.submit("unwelcome", **fields)
    job = cluster.submit("secretive", vnc=True, **fields)
    cluster.wait_for_state(failed.id, "failed")
    cluster.wait_for_state(job.id, "running")
    display = cluster.client.vms.open_display("secretive")
    cluster.client.operations.wait(display.operation.id)
    cluster.client.jobs.act(job.id, Verb.SUSPEND)
    cluster.wait_for_state(job.id, "suspended")

    settings = sorted(cluster.home.glob("generated/*"))
    text = "".join(path.read_text() for path in settings)
    passwords = re.findall(r"redis://[^:]*:(\w+)@", text)
    assert len(passwords) == 2, "those of the control plane and of the host"
    host_token = read_table(cluster.home / "generated/host1.toml")["host_token"]
    admin_token = re.search(r'"token": "(.+)"', (cluster.home / "client.json").read_text())[1]
    secrets = ["a-secret", display.password, token, admin_token, host_token, *passwords]

    shown = {log.name: log.read_text() for log in cluster.home.glob("logs/*.log")}
    shown["events"] = str(cluster.client.reports.events(limit=1000))
    shown |= flower_pages(cluster.json("status")["flower_url"])
    assert "secretive" in shown["events"]
    assert [(at, each) for at, text in shown.items() for each in secrets if each in text] == []

    of_guest = (cluster.state_dir("host1") / "vms" / job.vms[0].id).iterdir()
    for path in (*settings, cluster.home / "client.json", *of_guest):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600, path
    assert stat.S_IMODE((cluster.home / "control").stat().st_mode) == 0o700
