"""Writes the databases of this version, what they show and how they go on, for `test_released.py`.

Run it once for each release that changes the schema:

    python -m tests.integration.store.released.make
"""

import json
import re
import sys
import tempfile
from itertools import count
from pathlib import Path

from fastapi.testclient import TestClient

from tests.integration.store.released import dumps, scenario
from tests.integration.store.released.opening import FOLDER, ZONE_URL, get, opened
from tests.integration.store.released.replay import Replay, key_of
from tests.lab.memory_broker import Reports
from tests.lab.served_cluster import ServedCluster
from vmq.api.app import make_app, open_server
from vmq.client import JobSpec
from vmq.federation import handover, polling
from vmq.messaging.orders import chain_of
from vmq.model.errors import VmqError
from vmq.model.views.zones import ZoneChange

_LISTS = ("jobs?ended=true", "events?after=0&limit=1000", "hosts", "maintenance", "images")
_LISTS += ("networks", "projects", "users", "usage", "shares", "zones", "overview")


class _Workers:
    """Carries out orders on the hosts of the scenario, and keeps each answer."""

    def __init__(self, cluster):
        self.answers = {}
        self._cluster, self._failures = cluster, dict(scenario.FAILURES)

    def __call__(self, order, sealed):
        if key_of(order) not in self.answers:
            self.answers[key_of(order)] = self._carry_out(order, sealed)
        return self.answers[key_of(order)]

    def _carry_out(self, order, sealed):
        host, files = self._cluster.hosts[order["host"]], self._cluster.api_storage.files
        if host.name == "silent":
            return None
        host.reconnect()
        if call := self._failures.pop((order["vm"]["name"], order["action"]), None):
            host.fail(call)
        stored = len(files)
        # A guest that obeys the power button is found off when the order comes again.
        outcome = self._run(host, order, sealed) or self._run(host, order, sealed)
        uploads = order["action"] == "save_image" and len(files) > stored
        return outcome and {"outcome": outcome} | ({"upload": "a saved disk"} if uploads else {})

    def _run(self, host, order, sealed):
        self._cluster.broker.messages.clear()
        try:
            all(
                host.worker.run_step(step, sealed).name == "CONTINUE"
                for step in chain_of(order["action"])
            )
        except VmqError as error:
            print(f"{key_of(order)}: {error}")
        host.flush()
        batches = [each for each in self._cluster.broker.messages if isinstance(each, Reports)]
        reports = [report for each in batches for report in json.loads(each.sealed)["body"]]
        wanted = {"type": "Outcome", "operation": order["operation"], "number": order["number"]}
        return next((report for report in reports if wanted.items() <= report.items()), None)


def _write_json(path, value, depth=3):
    """Below `depth`, each value has one line."""

    def text(value, depth):
        if not (depth and value and isinstance(value, dict | list)):
            return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        if isinstance(value, list):
            return "[\n" + ",\n".join(text(each, depth - 1) for each in value) + "\n]"
        lines = (f"{json.dumps(name)}:{text(each, depth - 1)}" for name, each in value.items())
        return "{\n" + ",\n".join(lines) + "\n}"

    path.write_text(text(value, depth) + "\n")


def _pending(api):
    for number in count(1):
        if not (answer := api.get(f"/v1/operations/{number}")).is_success:
            return
        if answer.json()["state"] == "pending":
            yield number


def _make_cluster(folder):
    settings = scenario.SETTINGS | {"data_dir": folder / "data"}
    url = f"sqlite:///{folder}/vmq.db"
    with scenario.HaltingCluster(0, settings=settings, database_url=url) as cluster:
        token = cluster.tokens["admin"]
        app = make_app(open_server(cluster.plane))
        with TestClient(app, headers={"Authorization": f"Bearer {token}"}) as api:
            scenario.build(cluster, api)
            pending = list(_pending(api))
            routes = [*_LISTS, *(f"operations/{number}" for number in pending)]
            shows = {f"/v1/{route}": get(api, f"/v1/{route}") for route in routes}
        sql = dumps.dump(folder / "vmq.db")
        (revision,) = re.findall(r"INSERT INTO \"alembic_version\" VALUES\('(\w+)'\)", sql)
        if (FOLDER / f"{revision}.sql").exists():
            sys.exit(f"the schema {revision} has its database already, and that never changes")
        tokens = {n: h.settings.host_token.get_secret_value() for n, h in cluster.hosts.items()}
        record = {"now": cluster.clock.now, "token": token, "host_tokens": tokens}
        record |= {"pending": pending, "shows": shows}

        workers = _Workers(cluster)
        dumps.load(sql, copy := f"sqlite:///{folder}/copy.db")
        with opened(copy, record, folder / "data") as (reopened, api):
            replay = Replay(reopened, api, record, workers)
            stages = [{"stage": vars(stage), **replay.play(stage)} for stage in scenario.STAGES]
    (FOLDER / f"{revision}.sql").write_text(sql)
    _write_json(FOLDER / f"{revision}.json", record)
    _write_json(FOLDER / f"{revision}.stages.json", stages)
    _write_json(FOLDER / f"{revision}.answers.json", workers.answers, depth=1)
    return revision


def _make_zones(folder, revision):
    """A job that runs in a zone, and one that waits on the parent for its project's cap."""
    for name in ("parent", "zone"):
        (folder / name).mkdir()
    with ServedCluster(folder / "parent", 0) as parent, ServedCluster(folder / "zone") as zone:
        with parent.plane.write() as tx:
            tx.cluster.id = tx.cluster.id[::-1]  # the two have the same seed
        client = parent.client()
        client.zones.add("east", ZoneChange(url=zone.url, token=zone.add_user("hq", "default")))
        client.projects.change("default", max_cpus=1)
        for name in ("delegated", "awaits-cap"):
            client.jobs.submit(JobSpec(image="tick", name=name, zone="east"))
        zone.deliver()
        zone.clock.now = parent.clock.now = zone.clock.now + 5
        handover.run_due(parent.plane)
        polling.poll_due(parent.plane)
        headers = {"Authorization": f"Bearer {parent.tokens['admin']}"}
        with TestClient(make_app(parent.server), headers=headers) as api:
            shows = {route: get(api, route) for route in ("/v1/jobs", "/v1/zones", "/v1/projects")}
        record = {"now": parent.clock.now, "token": parent.tokens["admin"], "shows": shows}
    _write_json(path := FOLDER / f"zones/{revision}.json", record)
    path.write_text(path.read_text().replace(zone.url, ZONE_URL))
    for name in ("parent", "zone"):
        sql = dumps.dump(folder / name / "vmq.db").replace(zone.url, ZONE_URL)
        (FOLDER / f"zones/{revision}.{name}.sql").write_text(sql)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _make_zones(Path(scratch), _make_cluster(Path(scratch)))
