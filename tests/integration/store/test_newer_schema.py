"""A rolling upgrade: this code is the old, and a node with one more migration joins it."""

import shutil
import threading
from contextlib import closing
from pathlib import Path

import httpx2
import pytest
from sqlalchemy import text

from tests.lab.served_cluster import ServedCluster
from vmq.control.runtime import bootstrap
from vmq.control.runtime.presence import Presence
from vmq.messaging.processes import SILENT_AFTER_S
from vmq.model.errors import Refused
from vmq.store import migrations
from vmq.store.database import Database

NEXT = f"{int(migrations.latest_revision()) + 1:04}"
MIGRATION = f"""
import sqlalchemy as sa
from alembic import op

revision, down_revision = "{NEXT}", "{migrations.latest_revision()}"

def upgrade():
    for table in ("cluster", "hosts", "jobs", "vms", "operations", "bookings", "events"):
        op.add_column(table, sa.Column("added", sa.Text(), nullable=False, server_default=""))
    job = sa.Column("job", sa.BigInteger, sa.ForeignKey("jobs.id", ondelete="CASCADE"))
    op.create_table("added", job)
"""
NEEDS_NEW_CODE = "oldest_code = revision"


@pytest.fixture
def cluster(tmp_path, database_url):
    with ServedCluster(tmp_path, database_url=database_url) as cluster:
        yield cluster


@pytest.fixture
def start_newer_node(tmp_path, database_url):
    folder = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "migrations")

    def start(more=""):
        (folder / f"versions/{NEXT}_add.py").write_text(MIGRATION + more)
        with pytest.MonkeyPatch.context() as patch, closing(Database(database_url)) as database:
            patch.setattr(migrations, "__file__", str(folder / "__init__.py"))
            patch.setattr(migrations, "latest_revision", lambda: NEXT)
            migrations.upgrade(database)

    return start


def revision(cluster):
    with cluster.plane.database.reading() as session:
        return session.scalar(text("SELECT version_num FROM alembic_version"))


def is_ready(cluster):
    return httpx2.get(f"{cluster.url}/readyz/api", trust_env=False).is_success


def test_old_code_goes_on_beside_a_migration_that_only_adds(cluster, start_newer_node):
    client, presence = cluster.client(), Presence(cluster.plane, "api")
    cluster.run("before")
    for _ in range(10):  # so that PostgreSQL's connections hold prepared statements
        presence.renew()
        client.jobs.get("before")

    start_newer_node()

    assert (revision(cluster), is_ready(cluster)) == (NEXT, True)
    cluster.run("after")
    client.jobs.act("before", "suspend")
    cluster.advance(1)
    assert [client.jobs.get(name).state for name in ("before", "after")] == ["suspended", "running"]
    bootstrap.prepare(cluster.plane)  # as when it is restarted, or the upgrade is taken back
    assert revision(cluster) == NEXT


def test_a_migration_that_needs_new_code_waits_for_the_old_to_stop(cluster, start_newer_node):
    with Presence(cluster.plane, "control"):
        with pytest.raises(Refused, match="upgrade or stop `vmq control` on "):
            start_newer_node(NEEDS_NEW_CODE)
        assert revision(cluster) == migrations.latest_revision()
        cluster.run("meanwhile")

    start_newer_node(NEEDS_NEW_CODE)

    with pytest.raises(Refused, match=f"needs code of schema {NEXT} or later; upgrade this node"):
        bootstrap.prepare(cluster.plane)


def test_old_code_that_was_cut_off_meanwhile_stops_when_it_is_back(cluster, start_newer_node):
    stopped = threading.Event()
    presence = Presence(cluster.plane, "api", stop=stopped.set)
    cluster.clock.now -= SILENT_AFTER_S + 1
    presence.renew()

    start_newer_node(NEEDS_NEW_CODE)

    assert not is_ready(cluster)
    with pytest.raises(migrations.CodeTooOld):
        cluster.submit("late")
    presence.renew()
    assert (stopped.is_set(), presence.has_database()) == (True, False)


def test_what_old_code_would_misread_is_stored_only_once_none_runs(cluster):
    def store():
        with cluster.plane.write() as tx:
            migrations.require_code(tx.session.connection(), NEXT, "--new-option", tx.now)

    with Presence(cluster.plane, "api"), pytest.raises(Refused, match="--new-option needs every"):
        store()
    assert is_ready(cluster)
    store()
    assert not is_ready(cluster)
