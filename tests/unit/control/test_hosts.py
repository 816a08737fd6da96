"""What hosts report, and what admins say of them."""

import pytest

from vmq.control.catalog import networks
from vmq.control.core.access import find_host
from vmq.control.hosts import admin
from vmq.messaging import envelopes
from vmq.model.errors import Forbidden, Refused
from vmq.model.views.cluster import HostChange, NetworkView
from vmq.model.vms import NetworkKind


def change(cluster, host, **fields):
    with cluster.plane.write() as tx:
        admin.change(tx, find_host(tx, host), HostChange(**fields))


def remove(cluster, host):
    admin.remove(cluster.plane, None, host)


def test_a_silent_host_is_down_and_takes_no_work(cluster):
    cluster.hosts["a"].cut_off()
    cluster.advance(200)
    assert (cluster.host("a").state, cluster.host("b").state) == ("down", "up")
    cluster.run(count=2)
    cluster.submit("third")
    cluster.advance(10)
    assert cluster.state("third") == "queued"


def test_hosts_are_not_blamed_for_the_control_plane_being_away(cluster):
    cluster.clock.now += 3600
    cluster.tick()
    assert cluster.host("a").state == "up"


def test_hosts_are_not_blamed_while_their_reports_wait_to_be_read(cluster):
    cluster.hosts["a"].cut_off()
    cluster.tick()
    for _ in range(120):
        cluster.clock.now += 1
        for _ in range(2):
            cluster.hosts["b"].beat()
        cluster.tick()
    assert (cluster.host("a").state, cluster.host("b").state) == ("up", "up")

    cluster.advance(1)
    assert (cluster.host("a").state, cluster.host("b").state) == ("down", "up")


def test_no_order_is_sent_again_while_its_answer_may_be_among_those_reports(cluster):
    cluster.submit("web", host="a")
    cluster.tick()
    for _ in range(120):
        cluster.hosts["b"].beat()
    cluster.clock.now += 20
    cluster.tick()
    assert len(cluster.broker.sent) == 1

    cluster.broker.wipe()
    cluster.tick()
    assert len(cluster.broker.sent) == 2


def test_a_worker_of_another_protocol_takes_no_work_until_it_is_replaced(cluster, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(envelopes, "PROTOCOL", envelopes.PROTOCOL + 1)
        newer.setattr(envelopes, "__version__", "9.0")
        cluster.hosts["a"].beat()
    cluster.submit("web", host="a")
    cluster.deliver()
    host = cluster.host("a")
    assert (host.state, host.version, cluster.state("web")) == ("incompatible", "9.0", "queued")
    cluster.advance(2)
    assert cluster.state("web") == "running"


def test_overcommit_multiplies_what_may_be_booked(make_cluster):
    cluster = make_cluster(
        1, cpus=2, memory="256M", capacity={"cpu_overcommit": 2, "memory_overcommit": 1.5}
    )
    cluster.run(count=3)
    cluster.submit("fourth")
    cluster.deliver()
    assert (cluster.host("a").bookable.cpus, cluster.state("fourth")) == (4, "queued")


def test_labels_steer_and_a_host_set_aside_serves_only_its_projects(cluster):
    cluster.add_project("lab")
    change(cluster, "a", projects=("lab",), note="bought by the lab")
    change(cluster, "b", labels={"rack": "7"})
    assert {vm.host for vm in cluster.run(count=2).vms} == {"b"}
    cluster.submit("third")
    cluster.submit("racked", project="lab", where="rack >= 5")
    assert cluster.run(project="lab").vms[0].host == "a"
    assert (cluster.state("third"), cluster.state("racked")) == ("queued", "queued")


def test_a_network_needs_the_projects_right_and_a_host_that_has_it(cluster):
    cluster.add_project("lab")
    wanted = NetworkView(name="dmz", kind=NetworkKind.BRIDGE, source="br9", projects=("lab",))
    with cluster.plane.write() as tx:
        networks.add(tx, wanted)
    with pytest.raises(Forbidden, match="may not use network dmz"):
        cluster.submit(networks=("dmz",))
    with pytest.raises(Refused, match="bridge br9"):
        cluster.submit(project="lab", networks=("dmz",))


def test_an_evacuation_waits_for_room_and_says_so(cluster):
    cluster.run("web", host="a")
    cluster.run("full", host="b", count=2)
    cluster.drain("a", evacuate=True)
    cluster.advance(10)
    assert "web cannot move" in cluster.host("a").reason
    with pytest.raises(Refused, match="holds the guests or disks of 1 VMs"):
        remove(cluster, "a")

    cluster.act("full", "destroy")
    cluster.advance(10)
    assert (cluster.running_on("web"), cluster.host("a").evacuating) == (["b"], False)
    remove(cluster, "a")
    cluster.advance(10)
    assert cluster.state("web") == "running"


def test_both_hosts_are_booked_during_a_migration(cluster):
    cluster.run("web", host="a")
    cluster.migrate("web", "b")
    assert [cluster.host(name).booked.memory_mib for name in "ab"] == [128, 128]
    cluster.deliver()
    assert [cluster.host(name).booked.memory_mib for name in "ab"] == [0, 128]


def test_shared_storage_is_neither_copied_nor_deleted_by_a_move(make_cluster):
    cluster = make_cluster(2, shared=True)
    cluster.run("web", keep=True)
    cluster.migrate("web")
    cluster.deliver()
    cluster.act("web", "suspend")
    cluster.deliver()
    cluster.migrate("web")
    cluster.deliver()
    cluster.act("web", "resume")
    cluster.deliver()
    assert (cluster.state("web"), cluster.api_storage.files) == ("running", {})
    cluster.act("web", "destroy")
    cluster.deliver()
    cluster.assert_empty()
