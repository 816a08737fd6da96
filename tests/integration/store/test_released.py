"""Every database that a release has written opens whole, and goes on as the release would have.

The checks go through the API and the messages to hosts, so they hold whatever the tables become.
"""

import json
import time
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import select, text

from tests.integration.store.released import dumps
from tests.integration.store.released.opening import FOLDER, ZONE_URL, get, opened
from tests.integration.store.released.replay import Replay, Stage, key_of
from tests.lab.added_fields import only_the_fields_of
from tests.lab.served_cluster import ServedCluster
from vmq.federation import handover, polling
from vmq.store import backups
from vmq.store.columns import Table
from vmq.store.database import Database

RELEASED = sorted({"0001", "0003", *(path.stem for path in FOLDER.glob("*.sql"))})
REPLAYED = [revision for revision in RELEASED if revision != "0001"]
_ROUTES_OF_0001 = {"jobs": "/v1/jobs?ended=true", "events": "/v1/events?after=0&limit=1000"}


def read(name):
    return json.loads((FOLDER / name).read_text())


def assert_shows_all_that_it_did(api, shows):
    for name, old in shows.items():
        route = name if name.startswith("/") else _ROUTES_OF_0001.get(name, f"/v1/{name}")
        new = get(api, route)
        if route.startswith("/v1/events"):
            new = new[: len(old)]  # the lab's cluster adds one as it starts
        stored = [*map(_without_forecast, old)] if isinstance(old, list) else old
        shown = only_the_fields_of(stored, new)
        if route == "/v1/shares":  # sums, whose last digit depends on their order
            stored, shown = _rounded(stored), _rounded(shown)
        assert shown == stored, route


def _rounded(shown):
    return json.loads(json.dumps(shown), parse_float=lambda text: round(float(text), 12))


def _without_forecast(shown):
    """Estimates, and the reasons of waiting jobs and draining hosts, are worked out when asked."""
    is_explained = shown.get("in_queue") or shown.get("state") == "draining"
    derived = ("estimated_start", *["reason"] * bool(is_explained))
    return {name: value for name, value in shown.items() if name not in derived}


@pytest.fixture
def upgraded(database_url, tmp_path):
    """Opens a revision's database where it lies, as after an upgrade."""

    def upgraded(revision):
        dumps.load((FOLDER / f"{revision}.sql").read_text(), database_url)
        return opened(database_url, read(f"{revision}.json"), tmp_path / "data")

    return upgraded


@pytest.mark.parametrize("revision", RELEASED)
def test_a_released_database_shows_all_that_it_did(revision, upgraded):
    with upgraded(revision) as (cluster, api):
        assert_shows_all_that_it_did(api, read(f"{revision}.json")["shows"])
        with cluster.plane.read() as tx:
            for table in Table.metadata.sorted_tables:
                tx.session.execute(select(table)).all()  # which decodes every stored value


@pytest.mark.parametrize("revision", RELEASED)
def test_so_does_a_backup_of_it(revision, database_url, tmp_path):
    dumps.load((FOLDER / f"{revision}.sql").read_text(), f"sqlite:///{tmp_path}/backup.db")
    with (
        backups.opened(tmp_path / "backup.db") as migrated,
        closing(Database(database_url)) as database,
        database.locked() as connection,
    ):
        backups.replace_all(connection, migrated)
    record = read(f"{revision}.json")
    with opened(database_url, record, tmp_path / "data") as (_, api):
        assert_shows_all_that_it_did(api, record["shows"])


def test_the_first_schemas_pending_order_is_sent_again(upgraded):
    with upgraded("0001") as (cluster, _):
        cluster.clock.now += 60
        cluster.tick()
        assert [order.action for order in cluster.broker.sent] == ["prepare_migration"]


def test_jobs_that_were_over_before_the_upgrade_get_their_results(upgraded):
    with upgraded("0003") as (_, api):
        jobs = get(api, "/v1/jobs?ended=true")
    results = {job["name"]: job["result"] for job in jobs if job["result"]}
    assert results == {
        **dict.fromkeys(("done", "stopped", "image-to-upload", "image-uploaded"), "succeeded"),
        **dict.fromkeys(("crashed", "swept-and-kept"), "lost"),
        "timed-out": "timed_out",
        "cancelled": "cancelled",
    }
    assert all(job["first_started_at"] for job in jobs if job["started_at"])


def test_jobs_that_were_over_before_the_upgrade_lose_their_secrets(database_url, tmp_path):
    dumps.load((FOLDER / "0003.sql").read_text(), database_url)
    with closing(Database(database_url)) as database, database.locked() as connection:
        command = """'"command":{"argv":["make"],"env":{"TOKEN":"a secret"}}'"""
        for change, names in (
            (f"""spec = replace(spec, '"command":null', {command})""", "'done', 'crashed'"),
            ("user_data = 'a secret'", "'cancelled', 'stopped'"),
        ):
            connection.exec_driver_sql(f"UPDATE jobs SET {change} WHERE name IN ({names})")
    with opened(database_url, read("0003.json"), tmp_path / "data") as (cluster, _):
        cluster.tick()
        with cluster.plane.read() as tx:
            rows = tx.query(text("SELECT * FROM jobs"))
    assert {row.name for row in rows if "a secret" in str(tuple(row))} == {"crashed", "stopped"}
    assert {row.secrets_expire_at for row in rows} == {None}


@pytest.mark.parametrize("revision", REPLAYED)
def test_it_sends_the_orders_and_reaches_the_states_that_the_release_did(revision, upgraded):
    answers = read(f"{revision}.answers.json")
    with upgraded(revision) as (cluster, api):
        record = read(f"{revision}.json")
        replay = Replay(cluster, api, record, lambda order, _: answers.get(key_of(order)))
        for released in read(f"{revision}.stages.json"):
            stage = Stage(**released.pop("stage"))
            present = replay.play(stage)
            assert list(present["orders"]) == list(released["orders"]), stage.name
            for part, entries in released.items():
                for name, old in entries.items():
                    new = only_the_fields_of(old, present[part].get(name))
                    assert new == old, f"{stage.name}: {part}: {name}"


@contextmanager
def served_zone(revision, now, folder):
    url = f"sqlite:///{folder}/zone.db"
    dumps.load((FOLDER / f"zones/{revision}.zone.sql").read_text(), url)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: now)  # at which its clock begins
        zone = ServedCluster(folder, 0, database_url=url)
    with zone:
        yield zone


@pytest.mark.parametrize("revision", REPLAYED)
def test_delegated_jobs_are_still_tied_to_their_zone(revision, database_url, tmp_path):
    now = read(f"zones/{revision}.json")["now"]
    with served_zone(revision, now, tmp_path) as zone:
        record, sql = (
            (FOLDER / f"zones/{revision}.{ending}").read_text().replace(ZONE_URL, zone.url)
            for ending in ("json", "parent.sql")
        )
        dumps.load(sql, database_url)
        with opened(database_url, json.loads(record), tmp_path / "parent") as (parent, api):

            def states_in_the_zone():
                parent.clock.now += 5
                polling.poll_due(parent.plane)
                handover.run_due(parent.plane)
                return {job.name.split(".")[0]: job.state for job in zone.client().jobs.list()}

            assert_shows_all_that_it_did(api, json.loads(record)["shows"])
            assert states_in_the_zone() == {"delegated": "running"}
            api.patch("/v1/projects/default", json={"max_cpus": 2}).raise_for_status()
            api.post("/v1/jobs/delegated/suspend").raise_for_status()
            assert states_in_the_zone() == {"delegated": "suspending", "awaits-cap": "queued"}
            assert get(api, "/v1/jobs")[0]["state"] == "suspending"
