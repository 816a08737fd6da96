"""Who builds a template, who waits for it, who may use it, and what happens when it goes wrong."""

from dataclasses import replace

import pytest

from tests.fakes.faults import Killed, Moment
from tests.lab.memory_broker import Step
from tests.lab.memory_cluster import MemoryCluster
from vmq.control.accounts import projects
from vmq.control.catalog import templates
from vmq.control.jobs.lookup import find_job
from vmq.control.placement import explanations
from vmq.model.commands import Command
from vmq.model.errors import Forbidden, NotFound
from vmq.model.units import WEEK_S
from vmq.store.tables import Project

FAILED_SCRIPT = '{"v1": {"errors": ["runcmd failed"]}}'


@pytest.fixture
def cluster():
    with MemoryCluster(2) as cluster:
        cluster.add_image("debian")
        yield cluster


def submit(cluster, name=None, **fields):
    warm = {"image": "debian", "warm": True, "command": Command(argv=("work",))}
    return cluster.submit(name, **warm | fields)


def run(cluster, name=None, **fields):
    job = submit(cluster, name, **fields)
    cluster.deliver()
    job = cluster.job(job.id)
    assert job.state == "running", job.reason
    return job


def listed(cluster, by="admin"):
    with cluster.plane.read() as tx:
        return templates.list_templates(tx, cluster.callers[by])


def remove(cluster, template, by="admin"):
    with cluster.plane.write(by) as tx:
        templates.remove(tx, cluster.callers[by], template.id)
    cluster.deliver()


def builds(cluster):
    return sum(len(host.hypervisor.templates) for host in cluster.hosts.values())


def folders(host):
    return sorted(host.files.listing(host.settings.state_dir / "templates"))


def deliver_until_the_build(cluster):
    def is_build(message):
        return isinstance(message, Step) and message.name == "build_template"

    step = cluster.deliver(until=is_build)
    cluster.broker.messages.remove(step)
    cluster.deliver()
    return step


def test_jobs_that_arrive_together_wait_for_one_build(cluster):
    for name in "xyz":
        submit(cluster, name)
    step = deliver_until_the_build(cluster)
    first, host = cluster.job("x"), step.host
    assert (first.state, first.reason) == ("starting", f"{host} is building its template")
    with cluster.plane.read() as tx:
        caller = cluster.callers["admin"]
        why = explanations.why(tx, caller, find_job(tx, caller, "z"))
    assert (why.state, why.reason) == ("queued", f"{host} is building its template, for job 1")
    assert [each.size_bytes for each in listed(cluster)] == [None]

    cluster.carry(step)
    cluster.deliver()
    jobs = [cluster.job(name) for name in "xyz"]
    assert {(job.state, job.reason, job.warm, job.vms[0].host) for job in jobs} == {
        ("running", None, True, host)
    }
    assert builds(cluster) == 1


def test_a_second_host_builds_its_own_once_the_first_is_full(cluster):
    hosts = [run(cluster).vms[0].host for _ in range(6)]
    assert len(set(hosts[:4])) == 1
    assert builds(cluster) == 2
    assert sorted(each.host for each in listed(cluster)) == ["a", "b"]


@pytest.mark.parametrize(
    "other",
    [
        {"project": "other"},
        {"image": "ubuntu"},
        {"cpus": 2},
        {"memory_mib": 256},
        {"disk_mib": 50},
        {"user_data": "#cloud-config"},
        {"networks": ()},
        {"firmware": "uefi"},
    ],
    ids=lambda other: next(iter(other)),
)
def test_a_job_that_differs_gets_a_template_of_its_own(cluster, other):
    cluster.add_project("other")
    cluster.add_image("ubuntu", b"another image")
    run(cluster)
    run(cluster, **other)
    assert builds(cluster) == 2


def test_a_template_has_nothing_of_the_job_that_built_it(cluster):
    key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBFEGqXD+L6yPKeOCmS5VfsaYdZb1QdqWVj72YeD/pKI"
    command = Command(argv=("private-tool",), env={"TOKEN": "hunter2"})
    job = run(cluster, "private-name", command=command, ssh_keys=(key,), caches=("pip:/pip",))
    run(cluster)
    [template] = cluster.hosts[job.vms[0].host].hypervisor.templates
    known = f"{vars_of(template.vm)} {template.requests}"
    assert not [word for word in ("private-", "hunter2", key, "/pip") if word in known]
    assert builds(cluster) == 1


def vars_of(vm):
    return [getattr(vm, name) for name in vm.__slots__]


def test_in_an_isolated_project_each_user_has_their_own(cluster):
    cluster.add_project("course", isolated=True)
    for user, role in (("ada", "member"), ("bo", "member"), ("vi", "viewer")):
        cluster.add_user(user, "course", role=role)
    for user in ("ada", "bo", "ada"):
        run(cluster, by=user)
    assert builds(cluster) == 2
    [own] = listed(cluster, "ada")
    assert (own.user, len(listed(cluster, "vi"))) == ("ada", 2)
    with pytest.raises(NotFound):
        remove(cluster, own, by="bo")
    with pytest.raises(Forbidden):
        remove(cluster, own, by="vi")
    remove(cluster, own, by="ada")
    assert [each.user for each in listed(cluster)] == ["bo"]


def test_a_project_that_is_removed_leaves_no_template_to_the_next_of_its_name(cluster):
    cluster.add_project("course")
    cluster.act(run(cluster, project="course").id, "destroy")
    cluster.deliver()
    with cluster.plane.write() as tx:
        projects.remove(tx, tx.session.get_one(Project, "course"))
    cluster.advance(1)
    assert (listed(cluster), *map(folders, cluster.hosts.values())) == ([], [], [])


def test_a_project_makes_warm_the_default_for_its_commands(cluster):
    cluster.add_project("ci", warm=True)
    cases = ({}, {"warm": False}, {"command": None})
    jobs = [run(cluster, **{"project": "ci", "warm": None} | case) for case in cases]
    assert [(job.warm, job.cold_reason) for job in jobs] == [(True, None), *[(False, None)] * 2]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"tpm": True}, "clones would share the keys in its TPM"),
        ({"devices": {"gpu": 1}}, "the state of its devices cannot be saved"),
        ({"nic_model": "e1000"}, "an interface of the model e1000"),
        ({"image": "tick", "command": None}, "image tick has no cloud-init"),
    ],
)
def test_a_job_that_cannot_be_warm_starts_cold_and_says_why(cluster, fields, reason):
    cluster.add_host("c", gpus=1)
    job = run(cluster, **fields)
    assert (job.warm, builds(cluster)) == (False, 0)
    assert reason in job.cold_reason


def test_a_job_starts_cold_if_its_template_would_pass_the_storage_quota(cluster):
    cluster.add_project("small", max_storage_mib=200)
    assert run(cluster, project="small").warm
    job = run(cluster, project="small", memory_mib=256)
    assert "its template needs 256 MiB; project small has 199 MiB left" in job.cold_reason
    assert builds(cluster) == 1


def test_jobs_start_cold_on_a_host_whose_memory_files_are_of_an_unknown_format(cluster):
    cluster.hosts["a"].hypervisor.has_known_save_format = False
    for job in (run(cluster, host="a"), run(cluster, host="a")):
        assert "on a, its libvirt saves memory in a format" in job.cold_reason
    cluster.advance(30)
    assert (builds(cluster), listed(cluster), folders(cluster.hosts["a"])) == (1, [], [])


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"user_data": FAILED_SCRIPT}, "cloud-init failed in its user data: runcmd failed"),
        ({"user_data": "stopping"}, "its user data reboots or powers off the guest"),
        ({"user_data": None}, "the scripts of its user data must end"),
        ({"booted": None}, "did not answer within 5m; it needs cloud-init"),
        ({"template": "install_reseed"}, "install_reseed failed"),
        ({"identity": None}, "gave a clone that did not answer"),
    ],
)
def test_a_failed_build_fails_all_that_wait_and_leaves_nothing(cluster, answers, cause):
    for host in cluster.hosts.values():
        host.hypervisor.shell_answers = answers
    names = [submit(cluster, user_data="#!/bin/sh").name for _ in range(3)]
    array = submit(cluster, user_data="#!/bin/sh", array="0-9")
    cluster.deliver()
    cluster.advance(60)
    for job in map(cluster.job, [*names, f"{array.name}.9"]):
        assert (job.state, job.result) == ("failed", "lost")
        assert cause in job.reason
    # A template whose clone fails is built again, but not for every job.
    assert builds(cluster) <= (6 if "identity" in answers else 1)
    assert listed(cluster) == []
    assert not any(map(folders, cluster.hosts.values()))
    cluster.assert_empty()

    for host in cluster.hosts.values():
        host.hypervisor.shell_answers = {}
    cluster.act(names[0], "retry")
    cluster.deliver()
    assert cluster.state(names[0]) == "running"
    run(cluster, user_data="#!/bin/sh")


def test_a_build_that_fails_on_one_host_only_sends_its_job_to_another(cluster):
    run(cluster, "first", host="a", cpus=4)
    cluster.hosts["b"].hypervisor.shell_answers = {"booted": None}
    submit(cluster, "second", cpus=4)
    cluster.deliver()
    assert cluster.state("second") == "queued"
    cluster.finish("first")
    assert cluster.job("second").vms[0].host == "a"


def test_another_job_builds_if_the_first_is_destroyed(cluster):
    for name in "xy":
        submit(cluster, name)
    deliver_until_the_build(cluster)
    cluster.act("x", "destroy")
    cluster.advance(30)
    assert (cluster.state("x"), cluster.state("y")) == ("cancelled", "running")


def test_jobs_do_not_wait_for_the_build_of_a_silent_host(cluster):
    for name in "xy":
        submit(cluster, name)
    cluster.hosts[deliver_until_the_build(cluster).host].cut_off()
    cluster.advance(120)
    assert (cluster.state("x"), cluster.state("y")) == ("unknown", "running")


def test_a_kept_clone_whose_host_dies_before_it_has_an_identity_keeps_no_disk(cluster):
    run(cluster, "first", host="a")
    host = cluster.hosts["a"]
    host.faults.once("hypervisor.unpause", Moment.AFTER, host.cut_power)
    job = submit(cluster, "x", host="a", keep=True)
    cluster.advance(120)
    cluster.fence("a")
    host.power_on()
    cluster.advance(60)
    assert (cluster.state("x"), host.disk_of(job.vms[0].id)) == ("stopped", None)
    cluster.act("x", "start")
    cluster.deliver()
    assert cluster.state("x") == "running"


def test_a_disk_that_a_job_has_used_never_becomes_a_template():
    with MemoryCluster(2, shared=True) as cluster:
        cluster.add_image("debian")
        [vm] = run(cluster, "x", requeue=True).vms
        cluster.hosts[vm.host].hypervisor.write(vm.id, b"private")
        cluster.hosts[vm.host].cut_power()
        cluster.advance(120)
        cluster.fence(vm.host)
        cluster.advance(30)
        [peer] = (host for host in cluster.hosts.values() if host.name != vm.host)
        [template] = folders(peer)
        base = peer.settings.state_dir / "templates" / template / "base0.qcow2"
        assert (cluster.state("x"), peer.files.get(base)) == ("running", b"disk:.")


def test_a_kept_disk_that_a_restored_database_has_forgotten_is_booted_and_not_replaced(cluster):
    host = cluster.hosts["a"]
    [vm] = submit(cluster, "x", host="a", keep=True).vms
    backup = cluster.backup()
    cluster.deliver()
    host.hypervisor.write(vm.id, b"work")
    host.cut_power()
    cluster.restore(backup)
    cluster.fence("a")
    cluster.advance(60)
    host.power_on()
    cluster.advance(120)
    assert (cluster.state("x"), b"work" in host.disk_of(vm.id)) == ("running", True)


def test_a_job_whose_template_was_built_just_before_a_restore_still_runs(cluster):
    submit(cluster, "x")
    step = deliver_until_the_build(cluster)
    backup = cluster.backup()
    cluster.carry(step)
    cluster.restore(backup)
    cluster.advance(120)
    assert cluster.state("x") == "running"


def test_a_command_that_ends_as_its_worker_restarts_is_not_run_again(cluster):
    host = cluster.hosts["a"]
    run(cluster, host="a")
    [vm] = submit(cluster, "x", host="a").vms
    host.faults.once("files.sync", Moment.AFTER, Killed())
    cluster.deliver()
    host.faults.once("hypervisor.open_shell", Moment.BEFORE, lambda: cluster.power_off("x"))
    cluster.advance(60)
    assert [guest.vm.id for guest, _ in host.hypervisor.clones].count(vm.id) == 1
    assert cluster.state("x") == "done"


def test_a_job_with_a_longer_boot_timeout_outlasts_a_build_that_timed_out(cluster):
    for name, timeout_s in (("hasty", 5), ("patient", 3000)):
        submit(cluster, name, command=Command(argv=("work",), boot_timeout_s=timeout_s))
    step = deliver_until_the_build(cluster)
    answers = cluster.hosts[step.host].hypervisor.shell_answers
    answers["booted"] = None
    cluster.carry(step)
    answers.clear()
    cluster.advance(30)
    assert (cluster.state("hasty"), cluster.state("patient")) == ("failed", "running")


def test_a_job_that_was_held_during_a_failed_build_builds_again(cluster):
    cluster.act(submit(cluster, "later", host="a").id, "hold")
    cluster.hosts["a"].hypervisor.shell_answers["booted"] = None
    submit(cluster, host="a")
    cluster.deliver()
    cluster.hosts["a"].hypervisor.shell_answers.clear()
    cluster.act("later", "release")
    cluster.deliver()
    assert cluster.state("later") == "running"


def test_a_build_gives_way_to_a_reservation():
    with MemoryCluster(1) as cluster:
        cluster.add_image("debian")
        submit(cluster, "builder", cpus=4)
        deliver_until_the_build(cluster)
        cluster.run("urgent", now=True, cpus=4, time_s=60)
        job = cluster.job("builder")
        assert (job.state, job.stop_reason) == ("queued", "it made way for job 2")
        cluster.finish("urgent")
        cluster.advance(30)
        assert cluster.state("builder") == "running"


@pytest.mark.parametrize(("preemptible", "used_s"), [(True, 0), (False, 100)])
def test_a_build_counts_only_against_a_job_that_cannot_give_way(cluster, preemptible, used_s):
    submit(cluster, "x", preemptible=preemptible, time_s=500)
    step = deliver_until_the_build(cluster)
    cluster.clock.now += 100
    cluster.carry(step)
    cluster.deliver()
    assert cluster.job("x").time_used_s == pytest.approx(used_s, abs=1)


def test_a_build_that_outlasts_such_a_job_fails_no_other(cluster):
    submit(cluster, "hasty", preemptible=False, time_s=20)
    submit(cluster, "patient")
    step = deliver_until_the_build(cluster)
    answers = cluster.hosts[step.host].hypervisor.shell_answers
    answers["booted"] = None
    cluster.carry(step)
    answers.clear()
    cluster.advance(30)
    assert "its time ran out while it built its template" in cluster.job("hasty").reason
    assert cluster.state("patient") == "running"


def upgrade_qemu(host, _):
    machine = host.hypervisor.machine
    offered = replace(machine.capabilities, qemu_version="99")
    host.hypervisor.machine = replace(machine, capabilities=offered)


@pytest.mark.parametrize(
    ("harm", "event"),
    [
        (upgrade_qemu, "was made for another QEMU"),
        (lambda host, folder: host.files.put(folder / "memory", b"noise"), "is damaged"),
        (lambda host, folder: host.files.delete(folder / "base0.qcow2"), "is damaged"),
        (lambda host, folder: host.files.put(folder / "template.json", b"{"), "is damaged"),
        (lambda host, folder: host.files.delete(folder), "is gone"),
        (lambda host, _: host.fail("hypervisor.clone_paused"), "could not be restored"),
    ],
)
def test_a_template_that_cannot_be_used_is_built_again(cluster, harm, event):
    run(cluster, host="a")
    host, [old] = cluster.hosts["a"], listed(cluster)
    harm(host, host.settings.state_dir / "templates" / old.id)
    job = run(cluster, host="a")
    assert any(f"the template {event}" in each for each in cluster.events(job.id))
    cluster.advance(30)
    [new] = listed(cluster)
    assert (job.warm, builds(cluster), folders(host)) == (True, 2, [new.id])


def test_a_template_expires_but_not_under_a_clone(cluster):
    run(cluster, "x", host="a", quota="shared", keep=True)
    cluster.finish("x")
    cluster.advance(2 * WEEK_S, WEEK_S)
    assert len(listed(cluster)) == 1
    assert cluster.host("a").bookable.disk_mib < cluster.host("b").bookable.disk_mib
    cluster.act("x", "destroy")
    cluster.advance(4 * WEEK_S, WEEK_S)
    assert (listed(cluster), folders(cluster.hosts["a"])) == ([], [])


def test_a_removed_template_leaves_its_clones_running_and_is_built_again(cluster):
    run(cluster, "x", host="a")
    cluster.hosts["a"].ignores_queue = True
    remove(cluster, *listed(cluster))
    cluster.broker.messages.clear()
    cluster.hosts["a"].ignores_queue = False
    cluster.advance(30)
    assert (folders(cluster.hosts["a"]), cluster.state("x")) == ([], "running")
    run(cluster)
    assert builds(cluster) == 2


@pytest.mark.parametrize("is_live", [True, False])
def test_a_clone_that_moves_takes_along_the_disks_under_it(cluster, is_live):
    job = run(cluster, "x", host="a", data_disks_mib=(5,))

    def bases(host):
        folder = cluster.hosts[host].settings.state_dir / "vms" / job.vms[0].id
        return [cluster.hosts[host].files.get(folder / f"base{n}.qcow2") for n in (0, 1)]

    before = bases("a")
    if not is_live:
        cluster.act("x", "suspend")
        cluster.deliver()
    cluster.migrate("x", "b")
    cluster.deliver()
    assert (cluster.disks_on("x"), bases("b")) == (["b"], before)
    assert before[0].endswith(b"."), "the template has run on it"
    assert folders(cluster.hosts["b"]) == []
