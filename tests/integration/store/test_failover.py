"""A primary and a real standby: what is acknowledged, what outlives a failover, and `doctor`."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg
import pytest
from sqlalchemy import text

from tests.lab.memory_cluster import ADMIN, MemoryCluster
from tests.lab.postgres import postgres_server
from tests.lab.waiting import wait_for
from vmq.model.jobs import JobSpec
from vmq.store import postgresql
from vmq.store.database import Database, DatabaseAway
from vmq.store.durability import ServerState, check_durability, judge

WAITING = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
SAFE = {
    **dict.fromkeys(("fsync", "full_page_writes", "synchronous_commit"), "on"),
    "synchronous_standby_names": "ANY 1 (a, b, c)",
    "transaction_read_only": "off",
}


class Pair:
    """The standby is synchronous, and the URL names it first."""

    def __init__(self, original, stack):
        self._stack = stack
        self.primary = stack.enter_context(postgres_server(copy_of=original))
        self.primary.ask("SELECT pg_promote()")
        self.standby = stack.enter_context(postgres_server(copy_of=self.primary))
        self.primary.set(synchronous_standby_names="*")
        wait_for(
            lambda: self.primary.ask("SELECT FROM pg_stat_replication WHERE sync_priority > 0")
        )
        both = f"127.0.0.1:{self.standby.port},127.0.0.1:{self.primary.port}"
        self.url = f"postgresql://vmq@{both}/postgres"

    def cluster(self, hosts=1):
        return self._stack.enter_context(MemoryCluster(hosts, database_url=self.url))

    def waiting_commit(self):
        return wait_for(lambda: self.primary.ask(WAITING), "a commit to wait for the standby")[0][0]


@pytest.fixture(scope="module")
def original():
    """An empty server, which is quicker to copy than to make."""
    with postgres_server() as server:
        yield server


@pytest.fixture
def pair(original):
    with ExitStack() as stack:
        yield Pair(original, stack)


def until_it_works(action):
    def attempt():
        try:
            return action()
        except DatabaseAway:
            return None

    return wait_for(attempt)


def texts(findings):
    return [f"{finding.level}: {finding.text}" for finding in findings]


def test_a_cluster_carries_on_with_the_promoted_standby(pair):
    cluster = pair.cluster()
    cluster.run("before")
    pair.primary.stop()
    with pytest.raises(DatabaseAway, match=r"no server takes writes \((?=.*refused).*read-only"):
        cluster.submit("meanwhile")
    pair.standby.ask("SELECT pg_promote()")
    cluster.run("after")
    assert cluster.state("before") == "running"
    found = texts(check_durability(cluster.plane.database))
    assert f"warning: 127.0.0.1:{pair.primary.port} does not answer: Connection refused" in found


def test_a_job_is_acknowledged_and_ordered_only_once_the_standby_has_it(pair):
    def submit():
        spec = JobSpec(image="tick")
        return cluster.submitter.submit(cluster.callers[ADMIN], spec, "key").result()

    cluster = pair.cluster()
    pair.standby.stop()
    with ThreadPoolExecutor() as pool, ExitStack() as stack:
        stack.callback(pair.primary.stop)  # or a failure would leave the threads waiting
        first = pool.submit(submit)
        waiting = pair.waiting_commit()
        assert "problem: every write is waiting" in str(
            texts(check_durability(cluster.plane.database))
        )
        pair.primary.ask(f"SELECT pg_cancel_backend({waiting})")
        with pytest.raises(DatabaseAway, match="wait for a standby was cancelled"):
            first.result()
        assert cluster.state(1) == "queued", "the primary shows it, though no standby has it"
        repeated = pool.submit(submit)
        pair.waiting_commit()
        assert not repeated.done()
        pair.standby.start()
        assert repeated.result().id == 1


def test_no_cache_outlives_commits_that_a_failover_has_undone(pair):
    cluster = pair.cluster(hosts=0)
    cluster.add_host("a", cpus=1)
    cluster.run("first")
    pair.primary.set(synchronous_standby_names="")
    pair.standby.stop()
    for _ in range(10):
        cluster.submit()
    cluster.advance(30)  # the planner now knows of higher change numbers than the standby
    pair.primary.stop()
    pair.standby.start()
    pair.standby.ask("SELECT pg_promote()")
    until_it_works(lambda: cluster.act("first", "destroy"))
    cluster.deliver()
    assert cluster.run("next").id == 2


@pytest.mark.slow
def test_connections_to_a_server_that_has_turned_read_only_are_given_up(pair):
    def write():
        with database.writing() as session:
            session.execute(text("CREATE TEMPORARY TABLE t () ON COMMIT DROP"))
            return session.scalar(text("SELECT inet_server_port()"))

    with closing(Database(pair.url)) as database:
        assert write() == pair.primary.port
        pair.standby.ask("SELECT pg_promote()")
        assert "problem: more than one server takes writes" in str(
            texts(check_durability(database))
        )
        pair.primary.set(default_transaction_read_only="on")
        with pytest.raises(DatabaseAway, match="it is read-only"):
            write()
        assert write() == pair.standby.port


def test_a_server_that_works_is_tried_first_until_it_loses_a_connection(postgres, monkeypatch):
    url = postgres.new_database().replace("@", "@first:1,")
    attempts, connect = [], psycopg.connect

    def refuse_the_first(*url, **parameters):
        attempts.append(parameters.get("host"))
        if attempts[-1] == "first":
            raise psycopg.OperationalError("timeout")
        return connect(*url, **parameters)

    monkeypatch.setattr(psycopg, "connect", refuse_the_first)
    with closing(Database(url)) as database:
        with database.reading() as one, database.reading() as other:
            pids = [each.scalar(text("SELECT pg_backend_pid()")) for each in (one, other)]
        assert attempts == ["first", "127.0.0.1", "127.0.0.1"]
        for pid in pids:
            postgres.ask(f"SELECT pg_terminate_backend({pid}, 60000)")
        attempts.clear()
        with database.reading():
            assert attempts == ["first", "127.0.0.1"]


@pytest.mark.parametrize(
    ("url", "servers"),
    [
        ("postgresql://u:a,b@one:1,two:2/db?sslmode=require", ["one:1", "two:2"]),
        ("postgres://u:a/b@one, [::1]/db?port=7", ["one:7", "::1:7"]),
        ("postgresql://one,two/db", ["one", "two"]),
        ("postgresql:///db?host=one:1&host=two:2", ["one:1", "two:2"]),
        ("postgresql://u:a,b/c@one/db", ["one"]),
    ],
)
def test_servers_are_listed_as_for_libpq_or_for_sqlalchemy(url, servers):
    engine = Database(url).engine
    assert list(map(postgresql.name_of, postgresql.servers_of(engine))) == servers
    assert engine.url.database == "db"


def test_messages_name_the_servers_and_no_password():
    url = "postgresql://u:hunter2@one,two:2/db?sslpassword=hunter2"
    assert Database(url).name == "postgresql://u@one,two:2/db"


def test_doctor_reads_the_settings_that_hold_for_vmq(postgres):
    url = f"{postgres.new_database()}?options=-c%20synchronous_commit%3Doff"
    with closing(Database(url)) as database:
        assert texts(check_durability(database)) == [
            "warning: fsync is off on the server, so a power cut can damage the database",
            "warning: synchronous_commit is off on the server, so a crash can lose jobs",
        ]


@pytest.mark.parametrize(
    ("settings", "standbys", "finding"),
    [
        ({}, "bc", "ok: each commit is synced to the disks of the primary and a standby"),
        ({"synchronous_standby_names": ""}, "", "ok: each commit is synced to disk"),
        ({"synchronous_standby_names": '"B", c'}, "bC", "ok"),
        ({"synchronous_standby_names": "first 2 (*)"}, "xyz", "ok"),
        ({"synchronous_standby_names": ""}, "b", "warning: synchronous_standby_names is empty"),
        ({"synchronous_commit": "local"}, "", "ok"),
        ({"synchronous_commit": "local"}, "bc", "warning: synchronous_commit is local"),
        ({"synchronous_commit": "remote_write"}, "bc", "warning: synchronous_commit is remote"),
        ({"full_page_writes": "off"}, "bc", "warning: full_page_writes is off"),
        ({}, "bx", "warning: losing a standby would stop all writes: a needs 1"),
        ({"synchronous_standby_names": "2 (b, c)"}, "b", "problem: every write is waiting"),
        ({}, "", "problem: every write is waiting"),
    ],
)
def test_doctor_judges_a_primary(settings, standbys, finding):
    (found,) = texts(judge([ServerState("a", SAFE | settings, tuple(standbys))], {}))
    assert found.startswith(finding)


def test_doctor_judges_a_standby_by_what_it_would_do_as_the_primary():
    standby = SAFE | {"transaction_read_only": "on", "synchronous_standby_names": ""}
    found = judge([ServerState("a", SAFE, ("b", "c")), ServerState("b", standby)], {})
    assert texts(found) == [
        "warning: synchronous_standby_names is empty on b, so a failover can lose jobs"
    ]
