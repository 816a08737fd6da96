"""How vmq connects to PostgreSQL: directly, through PgBouncer, and to a server that vanishes."""

import ctypes
import socket
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg
import pytest
from sqlalchemy import text

from tests.lab.memory_cluster import MemoryCluster
from tests.lab.pgbouncer import pgbouncer
from vmq.control.recovery.backups import back_up, restore
from vmq.model.errors import Invalid
from vmq.store import migrations, postgresql
from vmq.store.database import Database, DatabaseAway
from vmq.store.tables import Cluster

IDLE_TIMEOUT = text("SHOW idle_in_transaction_session_timeout")
IMPATIENT = "?keepalives_idle=1&keepalives_interval=1&keepalives_count=1&tcp_user_timeout=1000"


@pytest.fixture(scope="module")
def pooled(postgres):
    with pgbouncer(postgres) as through_pooler:
        yield through_pooler


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def connect():
    with ExitStack() as stack:
        yield lambda url: stack.enter_context(closing(Database(url)))


def driver_of(session):
    return session.connection().connection.driver_connection


def socket_of(session):
    return socket.fromfd(driver_of(session).fileno(), socket.AF_INET, socket.SOCK_STREAM)


def lose_all_packets(connection):
    """Give the socket a filter of one instruction, `ret 0`, which accepts nothing."""
    attach_filter, program = 26, ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0))
    described = struct.pack("HP", 1, ctypes.addressof(program))
    connection.setsockopt(socket.SOL_SOCKET, attach_filter, described)


def test_a_cluster_runs_and_is_backed_up_and_restored_through_pgbouncer(url, pooled, tmp_path):
    with MemoryCluster(2, database_url=pooled(url)) as cluster:
        cluster.run("web", keep=True, host="a")
        cluster.plane.database.check_room()
        back_up(cluster.plane.settings, tmp_path / "backup")
        cluster.migrate("web", "b")
        cluster.deliver()
        restore(cluster.plane.settings, tmp_path / "backup", replace=True)
        cluster.advance(5)
        assert (cluster.state("web"), cluster.job("web").vms[0].host) == ("running", "b")
        cluster.run("next")


def test_more_writers_than_pgbouncer_has_sessions_lose_no_update(url, pooled, connect):
    def count_up(_):
        with database.writing() as session:
            session.get_one(Cluster, "one").last_job += 1

    database = connect(pooled(url))
    migrations.upgrade(database)
    with database.writing() as session:
        session.add(Cluster(id="one", last_mac=0))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count_up, range(100)))
    with database.reading() as session:
        assert session.get_one(Cluster, "one").last_job == 100


def test_nothing_is_left_in_a_pooled_session_for_the_next_client(url, pooled, connect):
    database = connect(pooled(url))
    for transaction in (database.reading, *[database.writing] * 10):
        with transaction() as session:
            assert session.scalar(IDLE_TIMEOUT) == "2min"
    with psycopg.connect(pooled(url), prepare_threshold=None) as other:
        assert other.execute(IDLE_TIMEOUT.text).fetchone() == ("0",)
        assert other.execute("SELECT * FROM pg_prepared_statements").fetchall() == []
        assert other.execute("SELECT * FROM pg_locks WHERE locktype = 'advisory'").fetchall() == []


def test_statements_are_still_prepared_on_a_direct_connection(url, connect):
    with connect(url).reading() as session:
        counts = [
            session.scalar(text("SELECT count(*) FROM pg_prepared_statements")) for _ in range(10)
        ]
    assert counts[-1] == 1


@pytest.mark.parametrize("kind", ["reading", "writing"])
def test_an_empty_transaction_takes_four_round_trips(url, connect, kind, tmp_path):
    """The pool's ping, BEGIN, the isolation level or the lock, and the end."""
    transaction = getattr(connect(url), kind)
    with transaction() as session:
        wire = driver_of(session).pgconn
    with (tmp_path / "trace").open("w") as trace:
        wire.trace(trace.fileno())
        with transaction():
            pass
        wire.untrace()
    assert (tmp_path / "trace").read_text().count("ReadyForQuery") == 4


def test_the_options_in_the_url_are_kept_and_win(url, connect):
    options = "-c%20search_path%3Dmine%20-c%20idle_in_transaction_session_timeout%3D7min"
    database = connect(f"{url}?options={options}&keepalives_idle=77&connect_timeout=9")
    for transaction in (database.reading, database.writing):
        with transaction() as session, socket_of(session) as connection:
            assert session.scalar(text("SHOW search_path")) == "mine"
            assert session.scalar(IDLE_TIMEOUT) == "7min"
            assert driver_of(session).info.get_parameters()["connect_timeout"] == "9"
            assert connection.getsockopt(socket.SOL_TCP, socket.TCP_KEEPIDLE) == 77
            assert connection.getsockopt(socket.SOL_TCP, socket.TCP_USER_TIMEOUT) == 10_000


def test_options_that_pgbouncer_refuses_are_named(url, pooled, connect):
    database = connect(f"{pooled(url)}?options=-c%20work_mem%3D1GB")
    with pytest.raises(DatabaseAway, match="unsupported startup parameter"), database.reading():
        pass


@pytest.mark.parametrize("parameter", ["pgbouncer=true", "connect_timeout=soon"])
def test_a_bad_parameter_is_named(url, connect, parameter):
    name, database = parameter.partition("=")[0], connect(f"{url}?{parameter}")
    with pytest.raises(Invalid, match=f"^database_url: .*{name}.*$"), database.reading():
        pass


@pytest.mark.parametrize("query", [IMPATIENT, pytest.param("", marks=pytest.mark.slow)])
@pytest.mark.parametrize("after_s", [0, 0.3], ids=["before the query", "during it"])
def test_a_query_to_a_server_that_has_vanished_ends(url, connect, query, after_s):
    def ask():
        with connect(url + query).reading() as session, socket_of(session) as connection:
            vanishing = threading.Timer(after_s, lose_all_packets, [connection])
            vanishing.start()
            if not after_s:
                vanishing.join()
            session.execute(text("SELECT pg_sleep(100)"))

    with pytest.raises(DatabaseAway, match="timed out"):
        ask()


@pytest.mark.slow
def test_a_writer_whose_machine_has_vanished_loses_the_lock(url, connect):
    """Without the idle timeout, so that only the server's keepalives can end the session."""
    url += "?options=-c%20idle_in_transaction_session_timeout%3D0&keepalives=0&tcp_user_timeout=0"
    gone = connect(url).engine.connect()
    gone.execute(text(postgresql.begin_writing(gone.engine.url)))
    driver = gone.connection.driver_connection
    with socket.fromfd(driver.fileno(), socket.AF_INET, socket.SOCK_STREAM) as connection:
        lose_all_packets(connection)
    with connect(url).writing() as session:
        assert (
            session.scalar(text("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'")) == 1
        )
    gone.invalidate()


def test_the_servers_keepalives_are_shortened_unless_the_site_has_set_them_for_vmq(url, connect):
    with connect(f"{url}?options=-c%20tcp_keepalives_idle%3D77").reading() as session:
        names = ("tcp_keepalives_idle", "tcp_user_timeout")
        assert [session.scalar(text(f"SHOW {name}")) for name in names] == ["77", "10000"]
