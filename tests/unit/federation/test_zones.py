"""Managing zones, and choosing among them."""

import socket
import threading

import httpx2
import pytest

from tests.lab.waiting import wait_for
from vmq.client import JobSpec, Quota
from vmq.federation import polling
from vmq.federation.link import Link
from vmq.model.errors import Forbidden, Invalid, NotFound, Refused, Unreachable
from vmq.model.views.zones import Range, ZoneChange
from vmq.store.tables import Zone


def test_a_summary_spans_the_enabled_hosts_that_have_reported_recently(east, parent):
    east.add_host("big", cpus=8, memory="4G")
    east.add_host("closed", cpus=64)
    east.drain("closed")
    east.run(host="big", cpus=3)
    parent.sync()
    summary = parent.admin.zones.list()[0].summary
    assert (summary.hosts, summary.free.cpus) == (2, 7)
    assert summary.capabilities["memory_mib"] == Range(1024, 4096)
    assert summary.capabilities["free_cpus"] == Range(2, 5)

    east.hosts["big"].cut_off()
    east.advance(31)
    assert east.host("big").state == "up"
    assert east.admin.zones.summary().capabilities["cpus"] == Range(2, 2)


def test_three_failures_in_a_row_make_a_zone_offline_and_one_success_online(east, parent):
    east.stop_api()
    parent.sync(polls=2)
    assert parent.admin.zones.list()[0].state == "online"
    parent.sync()
    (zone,) = parent.admin.zones.list()
    assert (zone.state, zone.summary) == ("offline", None)
    assert "cannot reach" in zone.last_error
    with pytest.raises(Refused, match="zone east is offline"):
        parent.send()

    east.start_api()
    parent.sync()
    (again,) = parent.admin.zones.list()
    assert (again.state, again.failures, again.last_error_at) == ("online", 0, zone.last_error_at)


def test_a_zone_that_hangs_holds_up_neither_placement_nor_another_zone(site, east):
    parent, west = site(settings={"zones": {"timeout": "5m"}}), site()
    parent.add_zone("east", east)
    seen_at = parent.add_zone("west", west).seen_at
    with socket.create_server(("127.0.0.1", 0)) as silent:
        with parent.plane.write() as tx:
            zone = tx.session.query(Zone).filter_by(name="east").one()
            zone.url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        parent.clock.now += 2
        poll = threading.Thread(target=polling.poll_due, args=[parent.plane])
        poll.start()
        with silent.accept()[0]:
            parent.run("local")
            wait_for(lambda: parent.admin.zones.list()[1].seen_at > seen_at, "the poll of west")
            assert poll.is_alive()
    poll.join()


def test_a_loop_is_refused_when_a_zone_is_added(site, east, parent):
    east.add_zone("far", far := site())
    for cluster in (parent, east, far):
        with pytest.raises(Refused, match="would make a loop"):
            cluster.add_zone("up", parent)
    with pytest.raises(Refused, match="there is a zone east"):
        parent.add_zone("again", east)


def test_a_job_never_returns_to_a_cluster_that_passed_it_on(east, parent):
    ids = {cluster: cluster.admin.zones.summary().cluster_id for cluster in (east, parent)}
    for zone in (None, "any"):
        with pytest.raises(Refused, match="form a loop"):
            parent.send(zone=zone, via=(ids[parent],))
    parent.run(cpus=2)
    assert parent.send(zone="any", via=(ids[east],)).zone is None


def test_a_token_is_checked_and_never_shown(east, parent, caplog):
    token = east.add_user("other", "default")
    with pytest.raises(Unreachable, match="refuses the token"):
        parent.admin.zones.change("east", ZoneChange(token="wrong"))
    with pytest.raises(Invalid, match="no login"):
        ZoneChange(url=f"http://user:{token}@127.0.0.1")
    with pytest.raises(Invalid, match="one word"):
        ZoneChange(token=f"{token}\n")
    caplog.set_level("INFO")
    changed = parent.admin.zones.change("east", ZoneChange(token=token))
    assert changed.summary.user == "other"
    assert token not in f"{changed} {parent.admin.zones.list()} {parent.events()} {caplog.text}"


def test_a_zone_keeps_its_cluster_and_while_it_has_jobs_its_user(site, east, parent):
    parent.send()
    with pytest.raises(Refused, match="give a token of that user"):
        parent.admin.zones.change("east", ZoneChange(token=east.tokens["admin"]))
    other = site()
    with pytest.raises(Refused, match="another cluster"):
        parent.admin.zones.change("east", ZoneChange(url=other.url, token=other.tokens["admin"]))


def test_a_zone_with_jobs_is_removed_only_by_force(parent):
    job = parent.send()
    parent.add_user("ada", "default")
    with pytest.raises(Forbidden):
        parent.client("ada").zones.remove("east")
    with pytest.raises(Refused, match="1 of this cluster's jobs"):
        parent.admin.zones.remove("east")
    parent.admin.zones.remove("east", force=True)
    assert "may still run there" in parent.admin.jobs.get(job.id).reason
    with pytest.raises(NotFound, match="no zone 'east'"):
        parent.send()


def test_any_goes_to_the_lowest_offset_plus_scale_times_cost(site, east, parent):
    parent.add_zone("west", west := site(cpus=2), weight_offset=0.01)
    assert parent.send(zone="any").zone is None, "a tie goes to the cluster's own hosts"
    parent.deliver()
    assert parent.send(zone="any").zone == "east"
    east.deliver()
    assert "zone west" in parent.admin.jobs.dry_run(JobSpec(image="tick", zone="any")).reason
    assert west.admin.jobs.list() == []

    parent.admin.zones.change("east", ZoneChange(weight_scale=0))
    assert parent.send(zone="any").zone == "east"
    parent.admin.zones.change("west", ZoneChange(weight_offset=-1))
    assert parent.send(zone="any").zone == "west"


def test_among_full_clusters_the_earliest_start_wins(east, parent):
    parent.run(cpus=2, time_s=7200)
    east.run(cpus=2, time_s=600)
    assert parent.send(zone="any").zone == "east"


def test_any_needs_the_image_only_where_the_job_runs_however_deep(site, east, parent):
    east.add_zone("far", far := site())
    far.add_image("rare")
    parent.send("deep", zone="any", image="rare")
    east.sync(far)
    parent.sync()
    assert parent.job("deep").vms[0].host == "east/far/a"
    with pytest.raises(Refused, match=r"no zone takes the job.*zone east.*no image 'nothing'"):
        parent.send(zone="any", image="nothing")


def test_a_job_under_a_private_quota_stays_here(parent):
    parent.add_project("own", private_cpus=1, private_memory_mib=128)
    parent.admin.zones.change("east", ZoneChange(weight_offset=-1))
    with pytest.raises(Refused, match="private quota"):
        parent.send(project="own", quota=Quota.PRIVATE)
    assert parent.send(zone="any", project="own", quota=Quota.PRIVATE).zone is None


@pytest.mark.parametrize(
    ("cause", "ending"),
    [("refused", "(refused)"), ("CERTIFICATE_VERIFY_FAILED", "`vmq zone set`")],
)
def test_a_zone_out_of_reach_gets_no_advice_that_is_meant_for_a_client(monkeypatch, cause, ending):
    def fail(*_, **__):
        raise httpx2.ConnectError(cause)

    monkeypatch.setattr(httpx2.Client, "request", fail)
    link = Link(
        name="east",
        cluster_id="",
        url="https://127.0.0.1",
        token="vmq_1",
        ca_file=None,
        timeout_s=1,
    )
    with pytest.raises(Unreachable) as raised, link.client() as client:
        client.about()
    assert str(raised.value).endswith(ending)


def test_a_zone_with_two_addresses_stays_online_without_the_first(site):
    parent, child = site(0), site(1)
    first = child.add_api()
    parent.add_zone("east", child)
    parent.admin.zones.change("east", ZoneChange(url=f"{first.url},{child.url}"))
    first.stop()
    job = parent.send("web")
    parent.sync(child, polls=2)
    (zone,) = parent.admin.zones.list()
    assert (zone.failures, parent.state(job.id)) == (0, "running")
