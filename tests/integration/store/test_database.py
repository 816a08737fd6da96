import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import func, select, text

from tests.lab.ports import free_port
from tests.lab.waiting import wait_for
from vmq.model.errors import Invalid, Unreachable
from vmq.model.projects import Right, Terms
from vmq.store import migrations
from vmq.store.database import Database
from vmq.store.fair_lock import requester
from vmq.store.tables import Cluster, Event, Project


@pytest.fixture
def database(database):
    migrations.upgrade(database)
    with database.writing() as session:
        session.add(Cluster(id="one", last_mac=0))
    return database


def test_writers_take_turns_so_that_no_update_is_lost(database):
    def count_up(_):
        with database.writing() as session:
            session.get_one(Cluster, "one").last_job += 1

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count_up, range(100)))
    with database.reading() as session:
        assert session.get_one(Cluster, "one").last_job == 100


def test_a_flood_of_writes_holds_up_another_user_for_one_write(database):
    order = []

    def write(user):
        requester.set(user)
        with database.writing():
            order.append(user)

    with ThreadPoolExecutor(42) as pool, database.writing():
        for waiting, user in enumerate(["eve"] * 40 + ["ada"] * 2, start=1):
            pool.submit(write, user)
            wait_for(lambda waiting=waiting: database.writers.waiting == waiting)
        assert database.engine.pool.checkedout() == 1
    assert order == ["eve", "ada"] * 2 + ["eve"] * 38


def test_a_process_that_writes_without_pause_lets_another_go_next(database, database_url):
    """Two `Database` objects share only what two processes would."""
    order = []

    def write(name, database):
        with database.writing():
            order.append(name)

    with closing(Database(database_url)) as other, ThreadPoolExecutor(1) as pool:
        for _ in range(20):
            with database.writing():
                written = pool.submit(write, "other", other)
                wait_for(lambda: has_waiter(database))
            write("first", database)
            written.result()
    assert order == ["other", "first"] * 20


def has_waiter(database):
    if database.is_sqlite:
        inode = (database.folder / "vmq.db-lock").stat().st_ino
        return re.search(rf"-> FLOCK .*:{inode} ", Path("/proc/locks").read_text())
    with database.reading() as session:
        return session.scalar(text("SELECT count(*) FROM pg_locks WHERE NOT granted"))


def test_a_writer_that_raises_leaves_nothing(database):
    def write_and_fail():
        with database.writing() as session:
            session.add(Project(name="half", terms=Terms()))
            session.flush()
            raise KeyError

    with pytest.raises(KeyError):
        write_and_fail()
    with database.reading() as session:
        assert session.get(Project, "half") is None


def test_a_reader_sees_one_moment_and_holds_up_no_writer(database):
    projects = select(func.count()).select_from(Project)
    with database.reading() as reader:
        assert reader.scalar(projects) == 0
        with database.writing() as writer:
            writer.add(Project(name="new", terms=Terms()))
        assert reader.scalar(projects) == 0
    with database.reading() as reader:
        assert reader.scalar(projects) == 1


def test_values_come_back_as_they_went_in(database):
    terms = Terms(share=2.5, max_cpus=8, rights=(Right.AT, Right.NO_PREEMPT))
    message = "naïve '; DROP TABLE events; -- \N{SNOWMAN}"
    with database.writing() as session:
        session.add(Project(name="lab", terms=terms))
        session.add(Event(at=1798188720.123456, kind="note", message=message + "\0", job_id=2**62))
    with database.reading() as session:
        event = session.scalars(select(Event)).one()
        assert session.get_one(Project, "lab").terms == terms
        assert (event.at, event.job_id) == (1798188720.123456, 2**62)
        assert event.message == message + "\N{REPLACEMENT CHARACTER}"


def test_what_sqlite_has_dropped_soon_leaves_its_files(tmp_path):
    def set_id(text):
        with database.writing() as session:
            session.scalars(select(Cluster)).one().id = text

    database = Database(f"sqlite:///{tmp_path}/vmq.db")
    migrations.upgrade(database)
    with database.writing() as session:
        session.add(Cluster(id="a secret" * 1_000_000, last_mac=0))
    for letter in "abcdefghijklmnopqrst":
        set_id(letter * 200_000)
    assert [file.name for file in tmp_path.iterdir() if b"a secret" in file.read_bytes()] == []
    database.close()


def test_a_database_that_is_away_is_told_in_one_line_without_its_password():
    database = Database(f"postgresql://vmq:hunter2@127.0.0.1:{free_port()}/vmq")
    with pytest.raises(Unreachable, match="cannot use the database") as caught, database.reading():
        pass
    assert "hunter2" not in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "url",
    [
        *("", "vmq.db", "mysql://db/vmq", "jdbc:postgresql://db/vmq", "cockroachdb://db/vmq"),
        *("postgresql://db:port/vmq", "postgresql:///vmq?host=a&host=b&port=1"),
        *("sqlite://vmq.db", "sqlite+pysqlcipher:///vmq.db", "sqlite:///vmq.db?timeout=long"),
    ],
)
def test_a_url_of_another_kind_is_refused(url):
    with pytest.raises(Invalid, match="database_url must be like"):
        Database(url)


@pytest.mark.parametrize(
    "scheme",
    [
        *("postgres", "PostgreSQL", " postgresql+psycopg2", "postgresql+asyncpg"),
        *("SQLite", "sqlite+pysqlite", "sqlite+aiosqlite"),
    ],
)
def test_a_url_as_other_programs_spell_it_works(scheme, request, tmp_path):
    url = f"sqlite:///{tmp_path}/vmq.db"
    if "postgres" in scheme.lower():
        url = request.getfixturevalue("postgres").new_database()
    with closing(Database(scheme + url[url.index("://") :])) as other, other.writing() as session:
        assert session.scalar(select(1)) == 1


def test_a_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("not a database\n" * 100)
    with pytest.raises(Unreachable, match="not a database"):
        migrations.upgrade(Database(f"sqlite:///{path}"))
    assert path.read_text() == "not a database\n" * 100
