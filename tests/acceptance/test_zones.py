"""Three clusters on loopback: a parent, a zone with real guests, and one on the test driver."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.lab.cluster import Cluster
from tests.lab.waiting import wait_for
from vmq.model.views.accounts import UserView
from vmq.model.views.zones import ZoneChange

pytestmark = pytest.mark.slow

TICK = ("submit", "--image", "tick")
SETTINGS = {"zones": {"poll": "1s", "timeout": "30s"}}


@pytest.fixture(scope="module")
def clusters(tmp_path_factory):
    drivers = {"parent": "test", "east": "qemu", "west": "test"}

    def start(name):
        clusters[name].configure(control=SETTINGS)
        clusters[name].up(driver=drivers[name], host_cpus=2, host_memory="512M")

    with ExitStack() as stack:
        clusters = {n: stack.enter_context(Cluster(tmp_path_factory.mktemp(n))) for n in drivers}
        with ThreadPoolExecutor() as threads:
            list(threads.map(start, clusters))
        yield clusters


@pytest.fixture(scope="module")
def east(clusters):
    return clusters["east"]


@pytest.fixture(scope="module")
def west(clusters):
    return clusters["west"]


@pytest.fixture(scope="module")
def tokens(east, west):
    user = [UserView(name="parent", projects=("default",))]
    return {zone: zone.client.users.add(user)[0].token for zone in (east, west)}


@pytest.fixture(scope="module")
def parent(clusters, east, west, tokens):
    parent = clusters["parent"]
    parent.vmq("zone", "add", "east", east.client.url, "--token", tokens[east])
    parent.client.zones.add("west", ZoneChange(url=west.client.url, token=tokens[west]))
    return parent


def test_zones_are_listed_without_their_tokens_and_form_no_loop(parent, east, tokens):
    listed = parent.vmq("zone", "list")
    assert [line.split()[:2] for line in listed.splitlines()[1:]] == [
        ["east", "online"],
        ["west", "online"],
    ]
    assert "512 MiB" in listed
    logs = "".join(log.read_text() for log in parent.home.glob("logs/*.log"))
    shown = f"{listed} {parent.client.zones.list()} {parent.client.reports.events()} {logs}"
    assert not any(token in shown for token in tokens.values())

    token = parent.client.users.issue_token("admin").token
    assert "loop" in east.refused("zone", "add", "up", parent.client.url, "--token", token)


def test_any_follows_the_weights_as_soon_as_they_change(parent, west):
    assert parent.submit("home", zone="any").zone is None
    parent.vmq("zone", "set", "west", "--weight-offset", "-1")
    job = parent.json(*TICK, "--zone", "any", "--wait")
    assert (job["state"], job["zone"], job["vms"][0]["host"]) == ("running", "west", "west/host1")
    assert [each.state for each in west.client.jobs.list()] == ["running"]
    parent.clear()
    assert west.client.jobs.list() == []


def test_a_guest_in_a_zone_is_run_from_the_parent_and_outlasts_an_outage(parent, east):
    parent.vmq(*TICK, "--zone", "east", "--name", "web", "--wait")
    parent.wait_for_more_counts("web")
    parent.vmq("suspend", "web", "--wait")
    assert (parent.client.jobs.list()[0].state, east.guest_pids()) == ("suspended", [])
    parent.vmq("resume", "web", "--wait")
    (guest,) = east.guest_pids()

    east.vmq("down", "--leave-running")
    parent.wait_for_state("web", "unknown")
    zone = parent.client.zones.list()[0]
    assert (zone.state, "cannot reach" in zone.last_error) == ("offline", True)
    assert parent.client.jobs.why("web").reason == "zone east is offline"
    parent.wait_for_state(parent.submit("local").id, "running")

    east.up()
    parent.wait_for_state("web", "running")
    assert (len(east.client.jobs.list(ended=True)), east.guest_pids()) == (1, [guest])
    parent.assert_count_goes_on("web")

    parent.clear()
    wait_for(lambda: not east.guest_pids(), "the guest to end")
    parent.vmq("zone", "remove", "east")
    assert [zone.name for zone in parent.client.zones.list()] == ["west"]
