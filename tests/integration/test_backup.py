"""`vmq backup` and `vmq restore`, on files, on PostgreSQL and under real guests."""

import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from tests.lab.cluster import local_cluster
from tests.lab.memory_cluster import MemoryCluster
from tests.lab.postgres import postgres_server
from tests.lab.waiting import wait_for
from vmq.control.recovery.backups import back_up, restore
from vmq.model.errors import Refused
from vmq.store import migrations
from vmq.store.database import Database

_LATER_MIGRATION = """
from alembic import op

revision, down_revision = "9999", "{present}"

def upgrade():
    op.execute("UPDATE jobs SET name = name || ', migrated'")
"""


@pytest.fixture
def cluster(tmp_path):
    with MemoryCluster(2, database_url=f"sqlite:///{tmp_path}/vmq.db") as cluster:
        cluster.run("web", keep=True)
        yield cluster


@pytest.fixture
def backup(cluster, tmp_path):
    back_up(cluster.plane.settings, tmp_path / "backup")
    return tmp_path / "backup"


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


def elsewhere(settings, url):
    return type(settings)(database_url=url, broker_url="redis://")


def test_a_backup_is_one_private_file_with_every_row(backup, tmp_path):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert [path.name for path in tmp_path.glob("*backup*")] == ["backup"]
    rows = [
        sorted(line for line in dump(path) if line.startswith("INSERT"))
        for path in (backup, tmp_path / "vmq.db")
    ]
    assert rows[0] == rows[1]


def test_a_backup_replaces_only_another_backup(cluster, backup, tmp_path):
    back_up(cluster.plane.settings, backup)
    with pytest.raises(Refused, match="exists and is not a backup"):
        back_up(cluster.plane.settings, tmp_path / "vmq.db")


def test_an_empty_database_gives_no_backup(cluster, tmp_path):
    with pytest.raises(Refused, match="holds no cluster"):
        back_up(elsewhere(cluster.plane.settings, f"sqlite:///{tmp_path}/new.db"), tmp_path / "x")
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        pytest.param(lambda data: data[: len(data) // 2], "is damaged", id="cut short"),
        pytest.param(lambda data: data.replace(b"web", b"wet"), "is damaged", id="a letter"),
        pytest.param(lambda data: b"", "is not a backup", id="empty"),
        pytest.param(lambda data: b"a shopping list\n" * 100, "is not a backup", id="text"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(cluster, backup, tmp_path, damage, message):
    backup.write_bytes(damage(backup.read_bytes()))
    before = dump(tmp_path / "vmq.db")
    with pytest.raises(Refused, match=message):
        restore(cluster.plane.settings, backup, replace=True)
    assert dump(tmp_path / "vmq.db") == before


def test_a_backup_from_a_newer_vmq_is_refused(cluster, backup):
    with closing(sqlite3.connect(backup)) as connection:
        content = connection.serialize()  # without the checksum, which the change would break
    backup.write_bytes(content)
    with closing(sqlite3.connect(backup)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Refused, match="from a newer vmq"):
        restore(cluster.plane.settings, backup, replace=True)


def test_an_older_backup_is_migrated(cluster, backup, tmp_path, monkeypatch):
    """A later vmq is played by a copy of the migrations with one more."""
    scripts = shutil.copytree(migrations.__path__[0], tmp_path / "migrations")
    monkeypatch.setattr(migrations, "__file__", str(scripts / "__init__.py"))
    with cluster.plane.database.locked() as connection:
        present = migrations.revision_of(connection)
    (scripts / "versions" / "9999_later.py").write_text(_LATER_MIGRATION.format(present=present))

    url = f"sqlite:///{tmp_path}/new.db"
    restore(elsewhere(cluster.plane.settings, url), backup, replace=False)

    with closing(Database(url)) as database, database.locked() as connection:
        assert migrations.revision_of(connection) == "9999"
        assert connection.exec_driver_sql("SELECT name FROM jobs").all() == [("web, migrated",)]


def test_jobs_are_given_up_only_when_that_is_asked_for(cluster, backup):
    cluster.submit("newer")
    with pytest.raises(Refused, match="add --replace"):
        restore(cluster.plane.settings, backup, replace=False)
    assert cluster.state("newer") == "queued"


def test_a_ruined_database_is_named_with_the_way_out(cluster, backup, tmp_path):
    (tmp_path / "ruined.db").write_bytes(b"not a database any more" * 100)
    settings = elsewhere(cluster.plane.settings, f"sqlite:///{tmp_path}/ruined.db")
    with pytest.raises(Refused, match="move its files away"):
        restore(settings, backup, replace=True)


def test_a_cluster_is_restored_on_postgresql_and_moves_to_sqlite_and_back(tmp_path):
    with (
        postgres_server() as server,
        MemoryCluster(2, database_url=server.new_database()) as cluster,
    ):
        settings = cluster.plane.settings
        sqlite = elsewhere(settings, f"sqlite:///{tmp_path}/vmq.db")
        cluster.run("web", keep=True, host="a")
        cluster.submit("late")
        back_up(settings, tmp_path / "first")
        cluster.migrate("web", "b")
        cluster.deliver()

        restore(sqlite, tmp_path / "first", replace=False)
        back_up(sqlite, tmp_path / "second")
        with cluster.plane.database.locked() as connection:
            connection.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        cluster.plane.database.close()
        restore(settings, tmp_path / "second", replace=False)
        cluster.advance(5)

        assert (cluster.state("web"), cluster.job("web").vms[0].host) == ("running", "b")
        assert cluster.state("late") == "running"
        assert len(cluster.running_on("late")) == 1
        cluster.add_user("ann", "default")
        cluster.run("next", by="ann")


@pytest.mark.slow
def test_real_guests_that_started_and_moved_since_the_backup_are_adopted(tmp_path):
    backup = tmp_path / "backup"
    with local_cluster(tmp_path / "home", hosts=2, host_memory="384M") as cluster:
        first, second = (host.name for host in cluster.client.hosts.list())
        cluster.submit("mover", host=first)
        cluster.wait_for_state("mover", "running")
        cluster.client.hosts.drain(second)
        cluster.submit("late", host=second)
        cluster.vmq("backup", backup)

        cluster.client.hosts.undrain(second)
        cluster.wait_for_state("late", "running")
        cluster.vmq("migrate", "mover", "--to", second, "--wait")
        stray = cluster.submit("unknown", host=first).vms[0].id
        cluster.wait_for_state("unknown", "running")
        guests = cluster.guest_pids()

        assert "is in use" in cluster.refused("restore", "--replace", backup)
        cluster.vmq("down", "--leave-running")
        cluster.vmq("restore", "--replace", backup)
        cluster.up()

        wait_for(lambda: cluster.client.hosts.get(first).strays == (stray,), "the stray's report")
        jobs = {job.name: (job.state, job.vms[0].host) for job in cluster.client.jobs.list()}
        assert jobs == {"mover": ("running", second), "late": ("running", second)}
        assert cluster.guest_pids() == guests
        cluster.vmq("destroy", "mover", "late", "--wait")
        assert (len(cluster.domains(first)), cluster.domains(second)) == (1, [])
