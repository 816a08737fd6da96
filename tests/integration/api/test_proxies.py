"""The API behind a real nginx. `tests/acceptance/test_run.py` has real guests behind it too."""

import re
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import pytest

from tests.lab.nginx import Nginx, guides_block
from tests.lab.served_cluster import ServedCluster
from vmq.client import Client
from vmq.model.errors import TooLarge, Unreachable
from vmq.model.units import MIB
from vmq.model.vms import GuestPort
from vmq_workers.layout import Layout
from vmq_workers.network.api import HttpApi
from vmq_workers.reporting.output import OutputShipper
from vmq_workers.storage.ledger import Ledger

DEFAULTS = re.sub(r"\n +(proxy_(?!pass)|client_).*", "", guides_block())
OUTPUT = bytes(range(256)) * 8192


@pytest.fixture
def cluster(tmp_path):
    with ServedCluster(tmp_path) as cluster:
        yield cluster


@pytest.fixture
def behind(cluster, tmp_path):
    """Start nginx with a block. Give it, the admin's client and the API as host a sees it."""

    def start(block):
        proxy = stack.enter_context(closing(Nginx(tmp_path, block, cluster.url)))
        client = Client(proxy.url, cluster.tokens["admin"], ca_file=str(proxy.ca_file))
        token = cluster.hosts["a"].settings.host_token.get_secret_value()
        api = HttpApi(proxy.url, token, proxy.ca_file)
        return proxy, stack.enter_context(client), stack.enter_context(closing(api))

    with ExitStack() as stack:
        yield start


def with_limit(size):
    return DEFAULTS.replace("location /", f"client_max_body_size {size}; location /")


@contextmanager
def shipper_of(cluster, api, *outputs):
    """Run a job that has written each output to a stream of its own."""
    cluster.run("web")
    host = cluster.hosts["a"]
    paths = host.hypervisor.guests[cluster.vm_id("web")].paths
    for number, output in enumerate(outputs):
        host.files.put(paths.log(f"stream{number}"), output)
    with closing(sqlite3.connect(":memory:")) as database:
        yield OutputShipper(replace(host.ports, api=api), Layout(host.settings), Ledger(database))


def stored(cluster, stream="stream0"):
    return cluster.server.output.read(cluster.vm_id("web"), stream, 0, len(OUTPUT))[0]


@pytest.mark.parametrize("outputs", [[OUTPUT], [OUTPUT[:1000]] * 750], ids=["long", "many"])
def test_batches_of_output_fit_the_default_limit(cluster, behind, outputs):
    proxy, _, api = behind(DEFAULTS)
    with shipper_of(cluster, api, *outputs) as shipper:
        shipper.ship()
    assert stored(cluster, f"stream{len(outputs) - 1}") == outputs[-1]
    assert set(proxy.requests().splitlines()) == {"200 POST /v1/host/output"}


def test_batches_shrink_to_a_lower_limit_and_stay_so(cluster, behind):
    proxy, _, api = behind(with_limit("200k"))
    with shipper_of(cluster, api, OUTPUT) as shipper:
        shipper.ship()
    assert stored(cluster) == OUTPUT
    assert proxy.requests().count("413") == 3


def test_output_that_no_batch_gets_through_is_not_sent_again_at_once(cluster, behind):
    proxy, _, api = behind(with_limit("1"))
    with shipper_of(cluster, api, OUTPUT) as shipper:
        for _ in range(20):
            shipper.ship()
    assert proxy.requests().count("413") <= 9


def test_an_upload_that_a_proxy_refuses_is_an_error_and_no_outage(behind, monkeypatch):
    _, client, api = behind(DEFAULTS)
    monkeypatch.setattr(api, "_begin", lambda *_: None)  # as a folder answers for a real order
    for upload in (
        lambda: client.images.upload("big", [bytes(MIB)] * 3),
        lambda: api.put_file(1, "memory", 3 * MIB, [bytes(MIB)] * 3),
    ):
        with pytest.raises(TooLarge, match=r"too large for a proxy.*client_max_body_size$"):
            upload()


def test_a_proxy_that_drops_the_upgrade_is_named(cluster, behind):
    _, client, _ = behind(DEFAULTS)
    cluster.run("web")
    with (
        pytest.raises(Unreachable, match="must pass on the Upgrade"),
        client.vms.tunnel("web", GuestPort.CONSOLE),
    ):
        pass


@pytest.mark.slow
def test_the_longest_poll_outlasts_no_timeout_of_the_guides_block(cluster, behind):
    proxy, client, _ = behind(guides_block())
    cluster.run("web")
    revision = client.jobs.get("web").revision
    with Client(proxy.url, cluster.tokens["admin"], ca_file=str(proxy.ca_file), timeout_s=90) as c:
        assert c.jobs.changed("web", revision, 60).revision == revision
