"""Every spelling of a broker's URL reaches the validating transport, or is refused in one line."""

from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest

from tests.lab.redis import RedisServer
from vmq.control.core.broker import UserChanges
from vmq.control.runtime.broker import CeleryBroker
from vmq.messaging.backlog import backlog
from vmq.messaging.celery_app import make_publisher
from vmq.messaging.celery_internals import transport
from vmq.messaging.queues import host_queue
from vmq.settings.control import ControlSettings
from vmq.settings.loading import BadSettings
from vmq.settings.worker import WorkerSettings

_REST = {
    ControlSettings: {"database_url": "sqlite://"},
    WorkerSettings: {"name": "a", "host_token": "token", "api_url": "http://control"},
}


def read(url, kind=ControlSettings):
    settings = kind.from_table(_REST[kind] | {"broker_url": url}, Path("settings.toml"))
    return settings.broker_url.get_secret_value()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("redis")
    with closing(RedisServer(folder, "--unixsocket", folder / "socket")) as server:
        server.places = {"tcp": server.url.split("/")[2], "file": folder / "socket"}
        server.client.execute_command("SELECT", 3)
        server.client.lpush(host_queue("a"), "an order")
        yield server


@pytest.mark.parametrize(
    "spelling",
    [
        *("redis://{tcp}/3", "valkey://{tcp}/3", " Valkey://{tcp}/3\n", "REDIS://{tcp}/3"),
        *("redis+socket://{file}?virtual_host=3", "valkey+socket://{file}?db=3"),
        "unix://{file}?db=3",
    ],
)
def test_a_host_reaches_its_queue_by_the_url_that_it_is_issued(server, spelling):
    url = read(spelling.format(**server.places))
    with make_publisher(url) as app:
        assert app.connection().get_transport_cls().__module__ == transport.__name__
        broker = CeleryBroker(app, url, confines_hosts=True)
        broker.change_users(UserChanges(write={"a": sha256(b"secret").hexdigest()}, delete=()))
        issued = broker.url_for("a", "secret")
    assert issued.startswith(("redis://", "redis+socket://")), "the first release takes no other"
    with make_publisher(read(issued, WorkerSettings)) as app:
        assert backlog(app, host_queue("a")) == 1


def test_valkey_with_tls_checks_the_certificate():
    with make_publisher(read("valkeys://control/0?ssl_ca_certs=/ca.pem")) as app:
        assert app.connection().ssl["ssl_cert_reqs"].name == "CERT_REQUIRED"


@pytest.mark.parametrize("kind", _REST)
@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("sentinel://:hunter2@a:26379;sentinel://b:26379", "HOST:26379,HOST:26379"),
        ("redis+sentinel://:hunter2@a:26379/main", "with Sentinel it must be like"),
        ("sentinel://:hunter2@a,b/0", "master_name=NAME"),
        ("sentinel://:hunter2@a,,b/0?master_name=m", "with Sentinel it must be like"),
        ("sentinel://:hunter2@a, b/0?master_name=m", "with Sentinel it must be like"),
        ("sentinel://:hunter2@a:port,b/0?master_name=m", "with Sentinel it must be like"),
        ("sentinel://a,b/0?master_name=m&ssl_ca_certs=/ca.pem", "only options"),
        ("redis://:hunter2@a:6379,b:6379/0", "one server"),
        ("redis://:hunter2@a/0;sentinel://b:26379", "one server"),
        ("amqp://guest:hunter2@a//", "must begin with"),
        ("rediscluster://a", "must begin with"),
        ("memory://", "must begin with"),
        ("control:6379", "must begin with"),
        ("", "must begin with"),
        ("redis://:hunter2/x@a/0", "percent-encoded"),
        ("redis://:x#hunter2@a/0", "percent-encoded"),
        ("redis://a:port/0", "must be like"),
        ("redis://a/vmq", "must be like"),
        ("unix://run/redis.sock", "must be like"),
        ("redis://a?db=1", "only options"),
        ("redis://a/0?password=hunter2", "only options"),
        ("rediss://a/0?ssl_cert_reqs=yes", "required, optional or none"),
    ],
)
def test_any_other_is_refused_in_one_line_without_its_password(kind, url, message):
    with pytest.raises(BadSettings, match=f"^settings.toml: broker_url: .*{message}.*$") as caught:
        read(url, kind)
    assert "hunter2" not in str(caught.value)
