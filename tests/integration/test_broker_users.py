"""The hosts' Redis users follow the table of hosts, on a real Redis."""

from contextlib import ExitStack, closing
from dataclasses import replace
from random import SystemRandom

import pytest
import redis
from sqlalchemy import event

from tests.lab.memory_cluster import MemoryCluster
from tests.lab.redis import RedisServer
from vmq.control.hosts import admin, broker_users
from vmq.control.runtime.broker import CeleryBroker
from vmq.messaging.celery_app import make_publisher
from vmq.model.errors import Refused, Unreachable


@pytest.fixture
def server(tmp_path):
    with closing(RedisServer(tmp_path)) as server:
        yield server


@pytest.fixture
def make_cluster(server):
    def make_cluster(url=server.url, **settings):
        cluster = stack.enter_context(MemoryCluster(0, settings=settings))
        app = stack.enter_context(make_publisher(url))
        broker = CeleryBroker(app, url, confines_hosts=cluster.plane.settings.confine_hosts)
        cluster.plane = replace(cluster.plane, broker=broker, random=SystemRandom())
        return cluster

    with ExitStack() as stack:
        yield make_cluster


@pytest.fixture
def cluster(make_cluster):
    return make_cluster()


@pytest.fixture
def plane(cluster):
    return cluster.plane


@pytest.fixture
def neighbour(server, make_cluster):
    """The control plane of another cluster, on another database of the same server."""
    return make_cluster(server.url.removesuffix("/0") + "/1").plane


def add(plane, host):
    return admin.add(plane, None, host).broker_url


def can_log_in(url):
    try:
        with redis.Redis.from_url(url) as client:
            return client.ping()
    except redis.AuthenticationError:
        return False


def acl(server, words):
    return server.client.execute_command("ACL", *words.split())


def connections_of(server, host):
    return [
        each["id"] for each in server.client.client_list() if each["user"] == f"vmq-host.{host}"
    ]


def unmark(server, host):
    """Leave the user as the first release wrote it."""
    acl(server, f"SETUSER vmq-host.{host} resetkeys")


def once_after(monkeypatch, broker, method, action):
    """Have `action` come between the broker's next answer and its caller's next step."""
    original = getattr(broker, method)

    def interrupted():
        answer = original()
        monkeypatch.setattr(broker, method, original)
        action()
        return answer

    monkeypatch.setattr(broker, method, interrupted)


def test_each_command_has_taken_effect_when_it_returns(plane):
    first = add(plane, "a")
    assert can_log_in(first)
    second = admin.renew(plane, None, "a").broker_url
    assert (can_log_in(first), can_log_in(second)) == (False, True)
    admin.remove(plane, None, "a")
    assert not can_log_in(second)


@pytest.mark.parametrize(
    ("command", "host"), [(admin.add, "b"), (admin.renew, "a"), (admin.remove, "a")]
)
def test_a_command_that_rolls_back_changes_no_user(server, plane, command, host):
    def fail(_connection):
        raise RuntimeError("the commit failed")

    add(plane, "a")
    before = acl(server, "LIST")
    event.listen(plane.database.engine, "commit", fail)
    try:
        with pytest.raises(RuntimeError):
            command(plane, None, host)
    finally:
        event.remove(plane.database.engine, "commit", fail)
    assert acl(server, "LIST") == before


@pytest.mark.parametrize(
    ("task", "look"),
    [(broker_users.add_missing, "host_user_names"), (broker_users.reconcile, "host_users")],
)
def test_a_task_that_races_with_commands_undoes_none(server, plane, monkeypatch, task, look):
    removed, old, new = add(plane, "a"), add(plane, "b"), []

    def commands():
        admin.remove(plane, None, "a")
        new.extend([admin.renew(plane, None, "b").broker_url, add(plane, "c")])

    acl(server, "DELUSER vmq-host.a vmq-host.b")
    once_after(monkeypatch, plane.broker, look, commands)
    task(plane)
    assert list(map(can_log_in, (removed, old, *new))) == [False, False, True, True]


@pytest.mark.parametrize(
    ("change", "keeps_connections"),
    [
        *((rule, False) for rule in ("resetpass >other", ">extra", "nopass", "reset")),
        *((rule, True) for rule in ("off", "+@all", "-ping", "allkeys", "resetkeys")),
        *((rule, True) for rule in ("allchannels", "clearselectors", "(+get ~*)")),
    ],
)
def test_a_changed_user_is_put_right(server, plane, change, keeps_connections):
    with redis.Redis.from_url(add(plane, "a")) as a, redis.Redis.from_url(add(plane, "b")) as b:
        assert a.ping() == b.ping() is True
        right, before = acl(server, "LIST"), {host: connections_of(server, host) for host in "ab"}
        acl(server, f"SETUSER vmq-host.a {change}")
        broker_users.reconcile(plane)
        assert acl(server, "LIST") == right
        assert connections_of(server, "a") == (before["a"] if keeps_connections else [])
        assert connections_of(server, "b") == before["b"]


def test_only_a_hosts_user_is_deleted_for_having_no_host(server, plane):
    acl(server, "SETUSER vmq-host.removed on >password")
    acl(server, "SETUSER monitoring on >password")
    broker_users.reconcile(plane)
    assert server.client.acl_users() == ["default", "monitoring"]


def test_users_that_are_right_cost_one_question_and_no_lock(server, plane, monkeypatch):
    with plane.write() as tx:
        for number in range(100):
            admin.add_row(tx, plane.broker, f"h{number}")
    broker_users.add_missing(plane)
    assert len(server.client.acl_users()) == 101

    monkeypatch.delattr(type(plane), "write")
    server.client.config_resetstat()
    broker_users.add_missing(plane)
    broker_users.reconcile(plane)
    calls = {name: each["calls"] for name, each in server.client.info("commandstats").items()}
    assert calls == {"cmdstat_acl|users": 1, "cmdstat_acl|list": 1, "cmdstat_config|resetstat": 1}


def test_clusters_that_share_a_server_leave_each_others_users_alone(plane, neighbour):
    ours, theirs = add(plane, "a"), add(neighbour, "b")
    with pytest.raises(Refused, match="another cluster on this Redis server has a host b"):
        add(plane, "b")
    for each in (plane, neighbour):
        broker_users.reconcile(each)
    assert (can_log_in(ours), can_log_in(theirs)) == (True, True)


def test_a_name_that_two_clusters_have_is_reported_and_not_fought_over(server, plane, neighbour):
    add(plane, "a")
    acl(server, "DELUSER vmq-host.a")
    theirs = add(neighbour, "a")
    with pytest.raises(Refused, match="another cluster"):
        broker_users.reconcile(plane)
    admin.remove(plane, None, "a")
    assert can_log_in(theirs)


def test_on_a_shared_server_only_our_own_released_users_are_taken_over(server, plane, neighbour):
    old, theirs = add(plane, "a"), add(neighbour, "b")
    neighbour.broker.wake_placement()
    for host in "ab":
        unmark(server, host)
    new = admin.renew(plane, None, "a").broker_url
    assert list(map(can_log_in, (old, new, theirs))) == [False, True, True]


def test_a_new_cluster_takes_over_from_the_last_one_on_its_database(plane, make_cluster):
    old = [add(plane, host) for host in "ab"]
    new = add(make_cluster().plane, "a")
    assert list(map(can_log_in, (*old, new))) == [False, False, True]


def test_after_a_restore_the_users_are_those_of_the_backup(cluster):
    kept, old = add(cluster.plane, "a"), add(cluster.plane, "b")
    backup = cluster.backup()
    renewed, added = admin.renew(cluster.plane, None, "b").broker_url, add(cluster.plane, "c")
    cluster.restore(backup)
    cluster.tick()
    assert list(map(can_log_in, (kept, old, renewed, added))) == [True, True, False, False]


@pytest.mark.parametrize("denied", ["-acl", "-acl|setuser", "-acl|deluser"])
def test_nothing_changes_if_redis_would_refuse(server, plane, cluster, denied):
    url = add(plane, "a")
    before = cluster.events()
    acl(server, f"SETUSER default {denied}")
    for command, host in ((admin.add, "b"), (admin.renew, "a"), (admin.remove, "a")):
        with pytest.raises(Refused, match="Redis will not confine hosts"):
            command(plane, None, host)
    assert (cluster.events(), can_log_in(url)) == (before, True)


def test_nothing_changes_while_redis_is_away(server, plane, cluster):
    before = cluster.events()
    server.kill()
    with pytest.raises(Unreachable):
        add(plane, "a")
    assert cluster.events() == before


def test_credentials_are_not_lost_if_redis_goes_away_during_the_commit(server, plane):
    event.listen(plane.database.engine, "commit", lambda _: server.kill(), once=True)
    url = add(plane, "a")
    server.start()
    broker_users.add_missing(plane)
    assert can_log_in(url)


def test_without_confinement_no_user_is_managed(server, make_cluster):
    acl(server, "SETUSER default -acl")
    cluster = make_cluster(confine_hosts=False)
    assert add(cluster.plane, "a") == server.url
    cluster.tick()
