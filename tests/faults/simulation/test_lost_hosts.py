"""Hosts that fall silent, die, are fenced and come back."""

from tests.faults.simulation.scenario_steps import (
    deliver_up_to,
    disk_of,
    kill_and_fence,
    write_to_disk,
)
from tests.lab.memory_cluster import MemoryCluster
from vmq.messaging.orders import Action


def test_the_jobs_of_a_host_that_is_cut_off_are_unknown_and_start_nowhere_else(cluster):
    (host,) = cluster.running_on(cluster.run("web", requeue=True).name)
    cluster.hosts[host].cut_off()
    cluster.advance(600, step_s=30)
    assert (cluster.state("web"), cluster.running_on("web")) == ("unknown", [host])

    cluster.hosts[host].reconnect()
    cluster.advance(1)
    assert (cluster.state("web"), cluster.running_on("web")) == ("running", [host])


def test_a_fenced_host_that_returns_clears_its_stale_copies_before_it_takes_work(cluster):
    cluster.drain("b")
    cluster.run("again", requeue=True)
    cluster.run("once")
    cluster.run("kept", keep=True)
    write_to_disk(cluster, "kept", b"a thesis")
    cluster.undrain("b")

    kill_and_fence(cluster, "a")
    assert cluster.running_on("again") == ["b"]
    assert (cluster.state("once"), cluster.state("kept")) == ("failed", "stopped")
    assert cluster.job("once").reason == "its host a was fenced"
    cluster.act("kept", "start")
    cluster.advance(1)
    assert cluster.state("kept") == "queued"

    cluster.hosts["a"].power_on()
    cluster.hosts["a"].ignores_queue = True
    cluster.advance(2)
    assert (cluster.host("a").state, cluster.state("kept")) == ("fenced", "queued")

    cluster.hosts["a"].ignores_queue = False
    cluster.advance(2)
    assert (cluster.host("a").state, cluster.disks_on("again")) == ("up", ["b"])
    assert cluster.state("kept") == "running"
    assert b"a thesis" in disk_of(cluster, "kept")


def test_a_host_that_was_fenced_by_mistake_stops_its_stale_guest(cluster):
    (host,) = cluster.running_on(cluster.run("web", requeue=True).name)
    cluster.hosts[host].cut_off()
    cluster.advance(100, step_s=25)
    cluster.fence(host)
    cluster.deliver()
    cluster.hosts[host].reconnect()
    cluster.advance(2)

    assert cluster.running_on("web") == [cluster.job("web").vms[0].host] != [host]


def test_a_kept_job_whose_host_died_before_making_its_disk_can_still_start(cluster):
    cluster.drain("b")
    cluster.submit("web", keep=True, requeue=True)
    deliver_up_to(cluster, "make_disks")
    kill_and_fence(cluster, "a")
    cluster.drain("a")
    cluster.undrain("b")
    cluster.hosts["a"].power_on()
    cluster.advance(3)

    assert (cluster.state("web"), cluster.running_on("web")) == ("running", ["b"])


def test_a_kept_job_whose_disk_is_gone_never_starts_on_a_blank_one(cluster):
    vm = cluster.run("web", keep=True, requeue=True, host="a").vms[0].id
    kill_and_fence(cluster, "a")
    cluster.hosts["a"].files.remove(cluster.hosts["a"].settings.state_dir / "vms" / vm)
    cluster.hosts["a"].power_on()
    cluster.advance(3)

    assert (cluster.state("web"), cluster.disks_on("web")) == ("stopped", [])
    assert "is missing" in cluster.job("web").reason


def test_a_vm_is_not_left_running_on_a_host_that_was_fenced_as_it_arrived(cluster):
    cluster.run("web", host="a")
    cluster.migrate("web")
    deliver_up_to(cluster, "remove_domain")
    cluster.hosts["a"].ignores_queue = True
    kill_and_fence(cluster, "b")
    cluster.hosts["a"].ignores_queue = False
    cluster.advance(1)

    assert (cluster.state("web"), cluster.job("web").reason) == ("failed", "its host b was fenced")


def test_a_group_that_loses_a_host_keeps_the_newer_disk_of_a_vm_that_was_migrating():
    with MemoryCluster(2) as cluster:
        job = cluster.run("pair", count=2, apart=True, keep=True)
        home, failing = (vm.host for vm in job.vms)
        cluster.add_host("c")
        cluster.migrate("pair-0", "c")
        deliver_up_to(cluster, "confirm_migration")
        cluster.hosts["c"].ignores_queue = True
        write_to_disk(cluster, "pair-0", b"since it arrived")
        kill_and_fence(cluster, failing)
        cluster.hosts["c"].ignores_queue = False
        cluster.advance(3)

        assert cluster.state("pair") == "stopped"
        assert home not in cluster.disks_on("pair-0")
        assert b"since it arrived" in disk_of(cluster, "pair-0")


def test_a_late_sweep_spares_the_shared_disk_of_a_job_that_was_queued_again(shared_cluster):
    cluster = shared_cluster
    cluster.drain("b")
    cluster.run("web", requeue=True)
    kill_and_fence(cluster, "a")
    cluster.hosts["a"].power_on()
    cluster.hosts["a"].ignores_queue = True
    cluster.advance(1)
    cluster.undrain("b")
    cluster.advance(1)
    cluster.hosts["a"].ignores_queue = False
    cluster.advance(2)

    assert cluster.state("web") == "running"
    assert disk_of(cluster, "web")


def test_two_fenced_hosts_that_return_together_both_clear_the_same_vm(shared_cluster):
    cluster = shared_cluster
    cluster.run("web", requeue=True)
    for _ in range(2):
        kill_and_fence(cluster, *cluster.running_on("web"))
    cluster.act("web", "destroy")
    for host in cluster.hosts.values():
        host.power_on()
    cluster.advance(3)

    cluster.assert_empty()


def test_a_job_destroyed_just_as_its_fenced_host_returns_leaves_no_shared_disk(shared_cluster):
    cluster = shared_cluster
    cluster.run("web", keep=True, host="a")
    kill_and_fence(cluster, "a")
    cluster.hosts["a"].power_on()
    cluster.hosts["a"].beat()
    cluster.act("web", "destroy")
    cluster.advance(3)

    cluster.assert_empty()


def test_a_job_is_queued_again_though_the_first_heartbeat_after_a_reboot_is_lost(cluster):
    cluster.run("web", requeue=True, host="a")
    cluster.hosts["a"].cut_power()
    cluster.hosts["a"].power_on()
    cluster.hosts["a"].beat()
    cluster.broker.wipe()
    cluster.deliver()
    cluster.advance(2)

    assert cluster.state("web") == "running"
    assert [order.action for order in cluster.broker.sent].count(Action.START) == 2


def test_the_clocks_of_hosts_may_disagree_by_a_day(cluster):
    cluster.hosts["a"].clock.skew_s, cluster.hosts["b"].clock.skew_s = 43_200, -43_200
    cluster.run("web", host="a", time_s=100)
    cluster.migrate("web")
    cluster.advance(80, step_s=20)
    assert (cluster.state("web"), cluster.running_on("web")) == ("running", ["b"])

    cluster.advance(40, step_s=20)
    assert cluster.state("web") == "done"
